"""Asking for a tensor's shape, and giving it another."""

import math
from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import axes_of, filled, one_int, settled, sizes_in
from teachflow.dialects.tensorflow._tensor import operation, unwrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, int32
from teachflow.ops import dynamic


@operation
def shape(input: Any, out_type: Any = None) -> Tensor:
    """The sizes as a tensor, which has them even where `x.shape` has None."""
    return ops.shape_of(unwrap(input)).astype(core_dtype(out_type or int32))


@operation
def rank(input: Any) -> Tensor:
    """The number of axes."""
    return unwrap(unwrap(input).ndim)


@operation
def size(input: Any, out_type: Any = None) -> Tensor:
    """The number of elements."""
    return unwrap(math.prod(dynamic.sizes_of(unwrap(input)))).astype(core_dtype(out_type or int32))


@operation
def reshape(tensor: Any, shape: Any) -> Tensor:
    """The elements, in order, in a new shape. One size may be -1: whatever is left."""
    return dynamic.reshaped(unwrap(tensor), sizes_in(shape))


@operation
def transpose(a: Any, perm: Any = None, conjugate: bool = False) -> Tensor:
    """The axes in the order `perm`, or reversed."""
    return ops.transpose(unwrap(a), None if perm is None else settled(list(perm), "perm"))


@operation
def squeeze(input: Any, axis: Any = None) -> Tensor:
    """Without these axes of size 1, or without all of them."""
    axes = axes_of(axis)
    return ops.squeeze(unwrap(input), None if axes == () else axes)


@operation
def expand_dims(input: Any, axis: Any) -> Tensor:
    """With a new axis of size 1."""
    return ops.expand_dims(unwrap(input), one_int(axis))


@operation
def broadcast_to(input: Any, shape: Any) -> Tensor:
    """Stretched to a shape, as arithmetic stretches the smaller of two operands."""
    return filled(shape, unwrap(input))


__all__ = [
    "broadcast_to", "expand_dims", "rank", "reshape", "shape", "size", "squeeze", "transpose",
]  # fmt: skip
