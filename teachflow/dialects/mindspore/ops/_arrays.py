"""Making, reshaping, joining and picking from tensors."""

import math
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.conversions import carries_gradient
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import as_type, operation, promoted, stored_as, unwrap
from teachflow.dialects.mindspore.common.dtype import Type, float32, int64, pytype_to_dtype
from teachflow.dialects.mindspore.ops._maths import plain, tensors_in
from teachflow.ops import composites, dynamic, selecting
from teachflow.ops.shapes import checked_axis


def sizes(given: Any) -> tuple[int, ...]:
    """A shape, from `3`, from `(2, 3)`, or from the arguments of `f(2, 3)` or `f((2, 3))`."""
    shape = plain(given)
    shape = shape if isinstance(shape, tuple) else (shape,)
    return sizes(shape[0]) if len(shape) == 1 and isinstance(shape[0], tuple) else shape


def numpy_dtype(dtype: Any) -> Any:
    return pytype_to_dtype(dtype or float32).dtype


@operation
def full(size: Any, fill_value: Any, *, dtype: Any = None) -> Tensor:
    """Without a `dtype` it is int64, whatever the value."""
    if carries_gradient(fill_value):
        return stretched(as_type(unwrap(fill_value), dtype or int64), sizes(size))
    return ops.fill(sizes(size), plain(fill_value), numpy_dtype(dtype or int64))


@operation
def fill(type: Any, shape: Any, value: Any) -> Any:
    return full(shape, value, dtype=type)


@operation
def scalar_to_tensor(input_x: float, dtype: Any = float32) -> Any:
    return full((), input_x, dtype=dtype)


@operation
def zeros(size: Any, dtype: Any = None) -> Tensor:
    return ops.fill(sizes(size), 0, numpy_dtype(dtype))


@operation
def ones(shape: Any, dtype: Any = None) -> Tensor:
    return ops.fill(sizes(shape), 1, numpy_dtype(dtype))


@operation
def zeros_like(input: Any, *, dtype: Any = None) -> Tensor:
    return as_type(ops.zeros_like(x := unwrap(input)), dtype or x.dtype)


@operation
def ones_like(input: Any, *, dtype: Any = None) -> Tensor:
    return as_type(ops.ones_like(x := unwrap(input)), dtype or x.dtype)


@operation
def full_like(input: Any, fill_value: Any, *, dtype: Any = None) -> Any:
    return full(input.shape, fill_value, dtype=dtype or input.dtype)


@operation
def eye(n: int, m: int | None = None, dtype: Any = None) -> Tensor:
    return Tensor(np.eye(n, m), numpy_dtype(dtype))


@operation
def arange(start: Any = 0, end: Any = None, step: Any = 1, *, dtype: Any = None) -> Tensor:
    """From `start` up to `end`, or from 0 up to the only number given."""
    return ops.arange(plain(start), plain(end), plain(step), dtype and numpy_dtype(dtype))


@operation
def linspace(start: Any, end: Any, steps: int) -> Tensor:
    return Tensor(np.linspace(*plain((start, end, steps))), "float32")


def shape(input_x: Any) -> Any:
    return unwrap(input_x).shape


def rank(input_x: Any) -> int:
    return unwrap(input_x).ndim


def size(input_x: Any) -> int:
    return int(math.prod(shape(input_x)))


def dtype(input_x: Any) -> Type:
    return pytype_to_dtype(unwrap(input_x).dtype)


@operation
def cast(input: Any, dtype: Any) -> Tensor:
    return ops.cast(unwrap(input), pytype_to_dtype(dtype).dtype)


@operation
def reshape(input: Any, shape: Any) -> Tensor:
    return ops.reshape(unwrap(input), sizes(shape))


@operation
def flatten(input: Any, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """The axes from `start_dim` to `end_dim` as one. The first, the batch, is kept by default."""
    x = unwrap(input)
    one_of("order", order, ["C", "F"])
    if x.ndim < 2:
        return ops.reshape(x, [-1])
    first, last = checked_axis(start_dim, x.ndim), checked_axis(end_dim, x.ndim)
    if first > last:
        raise UsageError(f"start_dim is {start_dim}, which comes after end_dim, {end_dim}.")
    x = x.T if order == "F" else x
    return ops.reshape(x, [*x.shape[:first], -1, *x.shape[last + 1 :]])


@operation
def expand_dims(input_x: Any, axis: int) -> Tensor:
    return ops.expand_dims(unwrap(input_x), plain(axis))


@operation
def unsqueeze(input: Any, dim: int) -> Any:
    return expand_dims(input, dim)


@operation
def squeeze(input: Any, axis: Any = None) -> Tensor:
    """Without these axes of size 1, or without all of them."""
    axes = plain(axis)
    return ops.squeeze(unwrap(input), None if axes == () else axes)


@operation
def transpose(input: Any, input_perm: Any = None) -> Tensor:
    return ops.transpose(unwrap(input), plain(input_perm) or None)


@operation
def swapaxes(input: Any, axis0: int, axis1: int) -> Tensor:
    return ops.swapaxes(unwrap(input), axis0, axis1)


def stretched(x: Tensor, shape: Any) -> Tensor:
    return x if x.shape == shape else dynamic.broadcast_to(x, shape)


@operation
def broadcast_to(input: Any, shape: Any) -> Tensor:
    """Stretched to a shape, in which -1 keeps a size."""
    x, wanted = unwrap(input), sizes(shape)
    own = (*[-1] * len(wanted), *x.shape)[x.ndim :]
    return stretched(x, tuple(mine if n == -1 else n for n, mine in zip(wanted, own)))


@operation
def tile(input: Any, dims: Any) -> Tensor:
    """So many copies along each axis, counted from the last."""
    x, counts = unwrap(input), sizes(dims)
    if len(counts) > x.ndim:
        x = x[(None,) * (len(counts) - x.ndim)]
    return composites.tile(x, counts)


@operation
def concat(tensors: Any, axis: int = 0) -> Tensor:
    return ops.concat(tensors_in(tensors, "concat"), axis)


@operation
def stack(tensors: Any, axis: int = 0) -> Tensor:
    return ops.stack(tensors_in(tensors, "stack"), axis)


@operation
def unstack(input_x: Any, axis: int = 0) -> tuple[Any, ...]:
    return tuple(squeeze(part, axis) for part in split(input_x, 1, axis))


@operation
def split(tensor: Any, split_size_or_sections: Any, axis: int = 0) -> tuple[Tensor, ...]:
    """Parts of these sizes, or of this one size, in which case the last may be smaller."""
    x, parts = unwrap(tensor), plain(split_size_or_sections)
    if not isinstance(parts, tuple):
        if parts < 1:
            raise UsageError(f"split cannot make parts of size {parts}.")
        length = x.shape[checked_axis(axis, x.ndim)] or 0
        parts = [min(parts, length - start) for start in range(0, length, parts)]
    return tuple(ops.split(x, list(parts), axis))


@operation
def select(condition: Any, input: Any, other: Any) -> Tensor:
    """`input` where the condition holds, and `other` elsewhere."""
    return ops.where(unwrap(condition), *promoted(input, other))


@operation
def masked_fill(input_x: Any, mask: Any, value: Any) -> Tensor:
    x = unwrap(input_x)
    return ops.where(unwrap(mask), stored_as(unwrap(value), x.dtype), x)


@operation
def gather(input_params: Any, input_indices: Any, axis: int, batch_dims: int = 0) -> Tensor:
    """The items at these positions along an axis. The first `batch_dims` axes go in step."""
    return selecting.gather(unwrap(input_params), unwrap(input_indices), plain(axis), batch_dims)


@operation
def gather_nd(input_x: Any, indices: Any) -> Tensor:
    """The items whose coordinates lie along the last axis of `indices`."""
    return selecting.take_nd(unwrap(input_x), unwrap(indices))


@operation
def scatter_nd(indices: Any, updates: Any, shape: Any) -> Tensor:
    """The updates at their coordinates, among zeros. Those at one place add up."""
    return selecting.untake_nd(unwrap(updates), unwrap(indices), dynamic.blank(sizes(shape)))


@operation
def strided_slice(
    input_x: Any,
    begin: Any,
    end: Any,
    strides: Any,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """`x[begin:end:strides]` on each axis. Bit i of a mask changes what stands in position i."""
    begin, end, strides = sizes(begin), sizes(end), sizes(strides)
    if not len(begin) == len(end) == len(strides) or 0 in strides:
        raise UsageError("begin, end and strides must be equally long, and no stride may be 0.")
    key: list[Any] = []
    for position, (start, stop, step) in enumerate(zip(begin, end, strides)):
        bit = 1 << position
        if bit & (ellipsis_mask | new_axis_mask):
            key.append(... if bit & ellipsis_mask else None)
        elif bit & shrink_axis_mask:
            key.append(start)
        else:
            start, stop = None if bit & begin_mask else start, None if bit & end_mask else stop
            key.append(slice(start, stop, step))
    return unwrap(input_x)[tuple(key)]


@operation
def one_hot(
    indices: Any, depth: int, on_value: Any = 1, off_value: Any = 0, axis: int = -1
) -> Tensor:
    """For each label, `depth` times `off_value`, with `on_value` at the label."""
    labels = unwrap(indices)
    if labels.dtype.kind not in "iu":
        raise WrongTypeError("one_hot needs whole numbers.", "Use labels.astype(mindspore.int32).")
    hot = ops.one_hot(labels, plain(depth), "int32", allow_out_of_range=True) == 1
    return composites.move_axis(ops.where(hot, *promoted(on_value, off_value)), -1, axis)


@operation
def topk(
    input: Any, k: int, dim: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, ...]:
    """The k largest elements along an axis, largest first, and their positions."""
    axis = -1 if dim is None else dim
    x = composites.move_axis(unwrap(input), axis, -1)
    values, places = ops.top_k(x if largest else -x, plain(k))
    found = values if largest else -values, ops.cast(places, "int32")
    return tuple(composites.move_axis(part, -1, axis) for part in found)


cat, permute, where = concat, transpose, operation(vars(select)["__wrapped__"], "where")

__all__ = [
    "arange", "broadcast_to", "cast", "cat", "concat", "dtype", "expand_dims", "eye", "fill",
    "flatten", "full", "full_like", "gather", "gather_nd", "linspace", "masked_fill", "one_hot",
    "ones", "ones_like", "permute", "rank", "reshape", "scalar_to_tensor", "scatter_nd", "select",
    "shape", "size", "split", "squeeze", "stack", "strided_slice", "swapaxes", "tile", "topk",
    "transpose", "unsqueeze", "unstack", "where", "zeros", "zeros_like",
]  # fmt: skip
