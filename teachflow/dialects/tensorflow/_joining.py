"""Cutting tensors apart and joining them."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import axis_in, one_int, settled
from teachflow.dialects.tensorflow._tensor import is_tensor, operation, unwrap, unwrap_alike
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites
from teachflow.ops.dynamic import size_along
from teachflow.ops.indexing import along
from teachflow.ops.shapes import differ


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
    return ops.stack(_parts(list(values), "stack"), one_int(axis))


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
        start, after = sum(sizes[:gap]), sizes[gap + 1 :]
        stop = size_along(x, axis) - sum(after)
        head = ops.split(along(x, axis, slice(start)), [*sizes[:gap], 0], axis)[:-1]
        tail = ops.split(along(x, axis, slice(stop, None)), [0, *after], axis)[1:]
        return [*head, along(x, axis, slice(start, stop)), *tail]
    elif sizes.count(-1) == 1:
        sizes[sizes.index(-1)] = length - sum(sizes, 1)
    return ops.split(x, sizes, axis)


@operation
def add_n(inputs: Any) -> Tensor:
    """The sum of tensors of one shape."""
    return composites.add_n(_parts(inputs, "add_n"))


__all__ = ["concat", "split", "stack", "unstack"]
