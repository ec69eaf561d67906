"""Repeating, padding, reversing and rolling a tensor's items along an axis."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import axis_in, known, settled, sizes_in, whole
from teachflow.dialects.tensorflow._tensor import operand, operation, unwrap
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, padding, selecting
from teachflow.ops.dynamic import broadcast_to, size_along
from teachflow.ops.indexing import along
from teachflow.ops.shapes import differ
from teachflow_kernels.arrays import TEXT


@operation
def tile(input: Any, multiples: Any) -> Tensor:
    """So many copies along each axis."""
    x, counts = unwrap(input), sizes_in(multiples, "multiples")
    if len(counts) != x.ndim:
        raise invalid(f"tile needs one multiple for each of the {x.ndim} axes of {x.shape}.")
    return composites.tile(x, counts)


@operation
def repeat(input: Any, repeats: Any, axis: Any = None) -> Tensor:
    """Each item several times in a row. Without an axis, the tensor is flattened first."""
    x, counts = unwrap(input), whole(repeats, "repeats")
    x, axis = (x.flatten(), 0) if axis is None or not x.ndim else (x, axis_in(axis, x.ndim))
    length, numbers = size_along(x, axis), known(counts).ravel().tolist()
    if counts.ndim > 1 or (len(numbers) != 1 and differ(len(numbers), x.shape[axis])):
        raise invalid(f"repeat needs one count, or one for each of the {x.shape[axis]} items.")
    if any(number and number < 0 for number in numbers):
        raise invalid("repeat needs counts of 0 or more.")
    if None not in numbers and isinstance(length, int):
        return along(x, axis, np.arange(length).repeat(numbers))
    counts = broadcast_to(counts.astype("int64"), [length])
    copies = ops.arange(ops.concat([counts, [0]]).max())
    return along(x, axis, selecting.positions(copies < counts[:, None])[:, 0])


@operation
def pad(tensor: Any, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0) -> Tensor:
    """With [before, after] more items along each axis: a constant, or a mirror image."""
    mode = one_of("mode", mode, ["CONSTANT", "REFLECT", "SYMMETRIC"], any_case=True).lower()
    x, amounts = unwrap(tensor), whole(paddings, "paddings")
    numbers = known(amounts)
    if amounts.shape != (x.ndim, 2) or any(n and n < 0 for n in numbers.flat):
        raise invalid(f"pad needs a [before, after], each 0 or more, for each axis of {x.shape}.")
    for length, pair in zip(x.shape, numbers) if mode != "constant" else ():
        if length is not None and any(n and n > length - (mode == "reflect") for n in pair):
            raise invalid(f"An axis of size {length} is too short to mirror {pair.tolist()}.")
    blank_text = x.dtype == TEXT and isinstance(constant_values, int)
    value = unwrap("") if blank_text else operand(constant_values, x.dtype)
    widths = [amounts[axis] if None in pair else pair.tolist() for axis, pair in enumerate(numbers)]
    return padding.padded(x, list(map(sizes_in, widths)), mode, value)


@operation
def reverse(tensor: Any, axis: Any) -> Tensor:
    """Backwards along each of these axes."""
    x, given = unwrap(tensor), settled(axis, "the axis")
    if not isinstance(given, list):
        raise invalid("reverse needs a list of axes.", "Write axis=[0].")
    return composites.flip(x, tuple(given))


@operation
def roll(input: Any, shift: Any, axis: Any) -> Tensor:
    """Each item moved along an axis. Those that fall off its end come back at its start."""
    x, shifts, axes = unwrap(input), sizes_in(shift, "shift"), np.ravel(settled(axis, "the axis"))
    if len(shifts) != len(axes):
        raise invalid("roll needs one shift for each axis.")
    for number, steps in zip(axes.tolist(), shifts):
        length = size_along(x, number)
        x = along(x, number, (ops.arange(length) - steps) % length)
    return x


__all__ = ["pad", "repeat", "reverse", "roll", "tile"]
