"""Padding a tensor's edges, and blanking one triangle of a matrix."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import brief, one_of, whole_number
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.literals import as_tensor, is_tensor, literal
from teachflow.core.tensor import Tensor
from teachflow.ops.arithmetic import clip, maximum, where
from teachflow.ops.composing import composite
from teachflow.ops.dynamic import Size, arange, broadcast_to, size_along, sizes_of
from teachflow.ops.indexing import along
from teachflow.ops.rearranging import concat


@composite
def pad(x: Any, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Tensor:
    """Longer by (before, after) along each axis. One pair, or one number, serves all axes.

    `abc` becomes `00 abc 00` in the mode "constant", `aa abc cc` in "edge", `cb abc ba` in
    "reflect", `ba abc cb` in "symmetric" and `bc abc ab` in "wrap".

    out[before + i] = x[i]
    gradient of x = g, added up over the places that each element went to
    """
    x = as_tensor(x)
    one_of("mode", mode, ["constant", "edge", "reflect", "symmetric", "wrap"])
    try:
        widths = np.broadcast_to(np.array(pad_width, object), (x.ndim, 2))
    except ValueError:
        raise ShapeError(
            f"pad: {brief(pad_width)} is not a (before, after) for each of {x.ndim} axes.",
            "To pad only the columns of a matrix, write [(0, 0), (1, 1)].",
        ) from None
    pairs = [[whole_number("A width", width, 0) for width in pair] for pair in widths]
    value = constant_values if is_tensor(constant_values) else literal(constant_values, x.dtype)
    if value.shape:
        raise UsageError("pad takes one number as constant_values.")
    return padded(x, pairs, mode, value)


def padded(x: Tensor, widths: Sequence[Sequence[Size]], mode: str, value: Tensor) -> Tensor:
    """`pad`, whose widths may be computed."""
    for axis, pair in enumerate(widths):
        if not any(isinstance(width, Tensor) or width for width in pair):
            continue
        if mode == "constant":
            sizes = sizes_of(x)
            before, after = (
                broadcast_to(value, [*sizes[:axis], width, *sizes[axis + 1 :]]) for width in pair
            )
            x = concat([before, x, after], axis)
        else:
            length = size_along(x, axis)
            x = along(x, axis, folded(arange(-pair[0], length + pair[1]), length, mode))
    return x


def folded(positions: Tensor, length: Size, mode: str) -> Tensor:
    """For positions that may lie outside an axis, the ones inside that they copy."""
    if mode == "edge":
        return clip(positions, 0, length - 1)
    if mode == "wrap":
        return positions % length
    period = 2 * length if mode == "symmetric" else maximum(2 * length - 2, 1)
    phase = positions % period
    return where(phase < length, phase, period - phase - int(mode == "symmetric"))


@composite
def tril(x: Any, k: int = 0) -> Tensor:
    """The lower triangle of each matrix, up to the diagonal that is `k` above the main one.

    out[i, j] = x[i, j] if j ≤ i + k, else 0
    gradient of x = tril(g, k)
    """
    x = as_tensor(x)
    return where(_diagonals(x) <= k, x, literal(0, x.dtype))


@composite
def triu(x: Any, k: int = 0) -> Tensor:
    """The upper triangle of each matrix, from the diagonal that is `k` above the main one.

    out[i, j] = x[i, j] if j ≥ i + k, else 0
    gradient of x = triu(g, k)
    """
    x = as_tensor(x)
    return where(_diagonals(x) >= k, x, literal(0, x.dtype))


def _diagonals(x: Tensor) -> Tensor:
    """For each element of a matrix, how far above the main diagonal it lies."""
    if x.ndim < 2:
        raise ShapeError(f"{shape_text(x.shape)} is no matrix.", "Give it two axes or more.")
    return arange(size_along(x, -1)) - arange(size_along(x, -2))[:, None]
