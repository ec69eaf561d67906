"""What shape has a tensor, and how does it get another?

The helpers at the top work on core Tensors, with sizes that may be ints or tensors.
"""

import math
from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import (
    all_sizes,
    axes_of,
    blank,
    known,
    one_int,
    settled,
    sizes_of,
    whole,
)
from teachflow.dialects.tensorflow._tensor import operand, operation, unwrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, int32
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, creation, dynamic, reductions
from teachflow.ops.shapes import differ


def axis_in(axis: Any, rank: int) -> int:
    """The axis, counted from the start."""
    number = one_int(axis)
    if not -rank <= number < rank:
        raise invalid(f"There is no axis {number} among {rank}.", "Axes count from 0.")
    return number % rank


def moved(x: Tensor, source: int, destination: int) -> Tensor:
    """With one axis in another position."""
    return composites.move_axis(x, source, axis_in(destination, x.ndim))


def reshaped(x: Tensor, shape: Any) -> Tensor:
    sizes, tensor = sizes_of(shape)
    if None not in sizes:
        return ops.reshape(x, sizes)
    return dynamic.reshape(x, tensor, known=tuple(None if n == -1 else n for n in sizes))


def filled(shape: Any, x: Tensor) -> Tensor:
    """`x`, stretched to this shape."""
    like = blank(shape)
    pairs = zip(reversed(x.shape), reversed(like.shape))
    if x.ndim > like.ndim or any(mine != 1 and differ(mine, theirs) for mine, theirs in pairs):
        raise invalid(
            f"A tensor of shape {x.shape} does not broadcast to {like.shape}.",
            "Counted from the right, each of its sizes must be the new one, or 1.",
        )
    return reductions.broadcast_like(x, like)


def arange(count: Any) -> Tensor:
    """0, 1, 2... as int32."""
    limit = whole(count, "A size")
    limit = limit if limit.dtype == int32._core else ops.cast(limit, "int32")
    length = None if limit.shape else known(limit).item()
    if length is not None and length < 0:
        raise invalid(f"A size cannot be {length}.")
    return creation.arange(operand(0, limit.dtype), limit, operand(1, limit.dtype), length=length)


@operation
def shape(input: Any, out_type: Any = None) -> Tensor:
    """The sizes as a tensor, which has them even where `x.shape` has None."""
    return ops.cast(creation.shape_of(unwrap(input)), core_dtype(out_type or int32))


@operation
def rank(input: Any) -> Tensor:
    """The number of axes."""
    return unwrap(unwrap(input).ndim)


@operation
def size(input: Any, out_type: Any = None) -> Tensor:
    """The number of elements."""
    return ops.cast(unwrap(math.prod(all_sizes(unwrap(input)))), core_dtype(out_type or int32))


@operation
def reshape(tensor: Any, shape: Any) -> Tensor:
    """The elements, in order, in a new shape. One size may be -1: whatever is left."""
    return reshaped(unwrap(tensor), shape)


@operation
def transpose(a: Any, perm: Any = None, conjugate: bool = False) -> Tensor:
    """The axes in the order `perm`, or reversed."""
    x = unwrap(a)
    return x.T if perm is None else ops.transpose(x, settled(list(perm), "perm"))


@operation
def squeeze(input: Any, axis: Any = None) -> Tensor:
    """Without these axes of size 1, or without all of them."""
    x, axes = unwrap(input), axes_of(axis)
    if axes in (None, ()):
        axes = tuple(axis for axis, size in enumerate(x.shape) if size == 1)
    return ops.squeeze(x, axes)


@operation
def expand_dims(input: Any, axis: Any) -> Tensor:
    """With a new axis of size 1."""
    return ops.expand_dims(unwrap(input), one_int(axis))


@operation
def broadcast_to(input: Any, shape: Any) -> Tensor:
    """Stretched to a shape, as arithmetic stretches the smaller of two operands."""
    return filled(shape, unwrap(input))


__all__ = [
    "broadcast_to",
    "expand_dims",
    "rank",
    "reshape",
    "shape",
    "size",
    "squeeze",
    "transpose",
]
