"""How are tensors cut apart, joined and repeated?"""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import _operators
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
    is_tensor,
    operand,
    operation,
    unwrap,
    unwrap_alike,
)
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, selecting
from teachflow.ops.shapes import differ
from teachflow_kernels.arrays import TEXT


def _section(x: Tensor, axis: int, part: Any) -> Tensor:
    return selecting.index(x, (*[slice(None)] * axis, part))


def _picked(x: Tensor, axis: int, indices: Tensor) -> Tensor:
    return moved(selecting.take_nd(moved(x, axis, 0), indices[:, None]), 0, axis)


def _parts(values: Any, verb: str) -> list[Tensor]:
    if not isinstance(values, list | tuple) or not values:
        raise UsageError(f"{verb} needs a list of tensors.", f"Write tf.{verb}([a, b], axis=0).")
    return unwrap_alike(*values)


def _refuse_loose_parts(axis: Any, verb: str) -> None:
    """In `tf.concat(a, b)`, the second tensor lands in `axis`."""
    number = unwrap(axis)
    if number.shape or number.dtype.kind not in "iu":
        raise UsageError(
            f"{verb} takes one list of tensors, and then an axis.",
            f"Write tf.{verb}([a, b], axis=0).",
        )


@operation
def concat(values: Any, axis: Any) -> Tensor:
    """The tensors end to end along an axis that they have."""
    if is_tensor(values):
        _refuse_loose_parts(axis, "concat")
        return unwrap(values)
    return ops.concat(_parts(values, "concat"), one_int(axis))


@operation
def stack(values: Any, axis: Any = 0) -> Tensor:
    """Tensors of one shape side by side along a new axis."""
    if is_tensor(values):
        _refuse_loose_parts(axis, "stack")
    has_tensors = isinstance(values, list | tuple) and any(map(is_tensor, values))
    if one_int(axis) == 0 and not has_tensors:
        return unwrap(values)
    return _operators.stack(_parts(list(values), "stack"), one_int(axis))


@operation
def unstack(value: Any, num: int | None = None, axis: Any = 0) -> list[Tensor]:
    """The opposite of `stack`."""
    x = unwrap(value)
    if not -x.ndim <= one_int(axis) < x.ndim:
        raise UsageError(f"There is no axis {axis} among {x.ndim}.", "Axes count from 0.")
    axis = axis_in(axis, x.ndim)
    count = x.shape[axis] if num is None else num
    if count is None:
        raise UsageError(f"The size of axis {axis} is not known yet.", "Give it as num.")
    if differ(count, x.shape[axis]):
        raise invalid(f"num is {count}, but axis {axis} has size {x.shape[axis]}.")
    return [ops.squeeze(part, axis) for part in ops.split(x, count, axis)] if count else []


@operation
def split(value: Any, num_or_size_splits: Any, axis: Any = 0, num: Any = None) -> list[Tensor]:
    """So many equal parts, or parts of these sizes, of which one may be -1."""
    x, sizes = unwrap(value), settled(num_or_size_splits, "the sizes of the parts")
    axis = axis_in(axis, x.ndim)
    length = x.shape[axis]
    if isinstance(sizes, int):
        if sizes < 1 or (length or 0) % sizes:
            raise invalid(
                f"split: axis {axis} has size {length}, which makes no {sizes} equal parts.",
                "Choose a number that divides it, or give a list of sizes.",
            )
    elif sizes.count(-1) == 1 and length is None:
        gap = sizes.index(-1)
        before, after = sum(sizes[:gap]), sum(sizes[gap + 1 :])
        head, tail = slice(before), slice(-after, None) if after else slice(0)
        return [
            *(ops.split(_section(x, axis, head), sizes[:gap], axis) if gap else []),
            _section(x, axis, slice(before, -after or None)),
            *(
                ops.split(_section(x, axis, tail), sizes[gap + 1 :], axis)
                if sizes[gap + 1 :]
                else []
            ),
        ]
    elif sizes.count(-1) == 1:
        sizes[sizes.index(-1)] = length - sum(sizes, 1)
    return ops.split(x, sizes, axis)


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
        else:
            edges = _mirrored(x, axis, pair, skip=int(mode == "REFLECT"))
        x = ops.concat([edges[0], x, edges[1]], axis)
    return x


def _mirrored(x: Tensor, axis: int, pair: list[Any], skip: int) -> list[Tensor]:
    before, after = (one_int(n, "a mirror's width") for n in pair)
    length, backwards = x.shape[axis], slice(None, None, -1)
    if length is not None and max(before, after) + skip > length:
        raise invalid(f"An axis of size {length} is too short to mirror {max(before, after)}.")
    return [
        _section(_section(x, axis, slice(skip, skip + before)), axis, backwards),
        _section(_section(x, axis, backwards), axis, slice(skip, skip + after)),
    ]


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


@operation
def add_n(inputs: Any) -> Tensor:
    """The sum of tensors of one shape."""
    total, *others = _parts(inputs, "add_n")
    for x in others:
        if x.ndim != total.ndim or any(map(differ, x.shape, total.shape)):
            raise invalid(f"add_n: shapes {total.shape} and {x.shape} must be the same.")
        total = total + x
    return total


__all__ = ["concat", "pad", "repeat", "reverse", "roll", "split", "stack", "tile", "unstack"]
