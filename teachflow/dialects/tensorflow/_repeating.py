"""How are a tensor's items repeated, padded, reversed and rolled along an axis?"""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._shaping import arange, axis_in, filled, moved
from teachflow.dialects.tensorflow._static import (
    all_sizes,
    known,
    one_int,
    settled,
    size_along,
    whole,
)
from teachflow.dialects.tensorflow._tensor import (
    operand,
    operation,
    unwrap,
)
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, selecting
from teachflow.ops.shapes import differ
from teachflow_kernels.arrays import TEXT


def _picked(x: Tensor, axis: int, indices: Tensor) -> Tensor:
    return moved(selecting.take_nd(moved(x, axis, 0), indices[:, None]), 0, axis)


@operation
def tile(input: Any, multiples: Any) -> Tensor:
    """So many copies along each axis."""
    x, counts = unwrap(input), whole(multiples, "multiples")
    if counts.shape != (x.ndim,):
        raise invalid(f"tile needs one multiple for each of the {x.ndim} axes of {x.shape}.")
    for axis, count in enumerate(known(counts)):
        if count is None:
            length = size_along(x, axis)
            x = _picked(x, axis, arange(ops.cast(counts[axis], "int32") * length) % length)
        elif count < 0:
            raise invalid(f"tile cannot make {count} copies.")
        else:
            x = composites.tile(x, axis, count)
    return x


@operation
def repeat(input: Any, repeats: Any, axis: Any = None) -> Tensor:
    """Each item several times in a row. Without an axis, the tensor is flattened first."""
    x, counts = unwrap(input), whole(repeats, "repeats")
    x, axis = (ops.reshape(x, [-1]), 0) if axis is None or not x.ndim else (x, axis)
    axis = axis_in(axis, x.ndim)
    length, numbers = size_along(x, axis), known(counts).ravel().tolist()
    if counts.ndim > 1 or (len(numbers) != 1 and differ(len(numbers), x.shape[axis])):
        raise invalid(f"repeat needs one count, or one for each of the {x.shape[axis]} items.")
    if any(number and number < 0 for number in numbers):
        raise invalid("repeat needs counts of 0 or more.")
    if None not in numbers and isinstance(length, int):
        return _picked(x, axis, unwrap(np.arange(length).repeat(numbers)))
    counts = filled([length], ops.cast(counts, "int32"))
    turns = arange(ops.max(ops.concat([counts, [0]])))
    return _picked(x, axis, selecting.positions(turns < counts[:, None])[:, 0])


@operation
def pad(tensor: Any, paddings: Any, mode: str = "CONSTANT", constant_values: Any = 0) -> Tensor:
    """With [before, after] more items along each axis: a constant, or a mirror image."""
    x, amounts, mode = unwrap(tensor), whole(paddings, "paddings"), str(mode).upper()
    if mode not in ("CONSTANT", "REFLECT", "SYMMETRIC"):
        raise UsageError(f"There is no mode {mode!r:.40}.", "Use CONSTANT, REFLECT or SYMMETRIC.")
    numbers = known(amounts)
    if amounts.shape != (x.ndim, 2) or any(n and n < 0 for n in numbers.flat):
        raise invalid(f"pad needs a [before, after], each 0 or more, for each axis of {x.shape}.")
    blank_text = x.dtype == TEXT and isinstance(constant_values, int)
    value = unwrap("") if blank_text else operand(constant_values, x.dtype)
    for axis in range(x.ndim):
        pair = [amounts[axis, end] if n is None else n for end, n in enumerate(numbers[axis])]
        if numbers[axis].tolist() == [0, 0]:
            continue
        if mode == "CONSTANT":
            sizes = all_sizes(x)
            edges = [filled([*sizes[:axis], n, *sizes[axis + 1 :]], value) for n in pair]
            x = ops.concat([edges[0], x, edges[1]], axis)
        else:
            x = _mirrored(x, axis, pair, repeat_edge=mode == "SYMMETRIC")
    return x


def _mirrored(x: Tensor, axis: int, pair: list[Any], repeat_edge: bool) -> Tensor:
    before, after = (one_int(n, "a mirror's width") for n in pair)
    length = x.shape[axis]
    if length is not None and max(before, after) > (length if repeat_edge else length - 1):
        raise invalid(f"An axis of size {length} is too short to mirror {max(before, after)}.")
    return composites.mirror_pad(x, axis, before, after, repeat_edge)


@operation
def reverse(tensor: Any, axis: Any) -> Tensor:
    """Backwards along each of these axes."""
    x, given = unwrap(tensor), settled(axis, "the axis")
    axes = [axis_in(number, x.ndim) for number in given] if isinstance(given, list) else None
    if axes is None or len(set(axes)) < len(axes):
        raise invalid("reverse needs a list of different axes.", "Write axis=[0].")
    return x[tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim))]


@operation
def roll(input: Any, shift: Any, axis: Any) -> Tensor:
    """Each item moved along an axis. Those that fall off its end come back at its start."""
    x, shifts = unwrap(input), ops.reshape(whole(shift, "shift"), [-1])
    axes = np.ravel(settled(axis, "the axis")).tolist()
    if shifts.shape != (len(axes),):
        raise invalid("roll needs one shift for each axis.")
    for number, steps in enumerate(known(shifts)):
        along = axis_in(axes[number], x.ndim)
        length = size_along(x, along)
        steps = ops.cast(shifts[number], "int32") if steps is None else steps
        x = _picked(x, along, (arange(length) - steps) % length)
    return x


__all__ = ["pad", "repeat", "reverse", "roll", "tile"]
