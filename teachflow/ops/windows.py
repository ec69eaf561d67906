"""The settings of a sliding window, and what it does to a picture's size, for conv and pool.

Pictures are (batch, channels, height, width). A setting is one number, or (down, across).
"""

from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.ops.shapes import Shaped, require
from teachflow_kernels.windows import Padding, Pair, Slide, slide


def pair(name: str, value: Any) -> Pair:
    values = value if isinstance(value, list | tuple) else [value, value]
    if len(values) != 2:
        raise UsageError(f"{name} is {value!r:.40}.", "Give one number, or two: [down, across].")
    return whole_number(name, values[0]), whole_number(name, values[1])


def to_padding(padding: Any) -> Padding:
    """From "SAME", "VALID", one number, (down, across), or ((top, bottom), (left, right))."""
    if isinstance(padding, str) and padding.upper() in ("SAME", "VALID"):
        return "SAME" if padding.upper() == "SAME" else ((0, 0), (0, 0))
    axes = padding if isinstance(padding, list | tuple) else [padding] * 2
    sides = [axis if isinstance(axis, list | tuple) else [axis] * 2 for axis in axes]
    amounts = [amount for axis in sides for amount in axis]
    whole = all(isinstance(amount, int | np.integer) and amount >= 0 for amount in amounts)
    if not whole or [len(axis) for axis in sides] != [2, 2]:
        raise UsageError(
            f"{padding!r:.60} is no padding.",
            "Give 'SAME', 'VALID', a number of pixels from 0 up, or one for each axis.",
        )
    top, bottom, left, right = map(int, amounts)
    return (top, bottom), (left, right)


def check_pictures(x: Shaped) -> None:
    require("f", x)
    if len(x.shape) != 4:
        raise ShapeError(
            f"it needs a batch of pictures, with 4 axes, but got {shape_text(x.shape)}.",
            "Reshape it to [batch, channels, height, width]. A grey picture has 1 channel.",
        )


def checked_slide(x: Shaped, axis: int, size: int | None, **sliding: Any) -> Slide | None:
    """How the window moves down (0) or across (1), or None while a size is unknown."""
    length = x.shape[2 + axis]
    if length is None or size is None:
        return None
    along = slide(axis, length, size, **sliding)
    if along.stops < 1:
        raise ShapeError(
            f"a window of {along.reach} pixels does not fit a {('height', 'width')[axis]} of "
            f"{length}.",
            "Add padding or use a smaller window. Earlier layers may have shrunk the picture.",
            [(0, 2 + axis)],
        )
    return along
