"""Maths that combines the elements along an axis."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import axes_of, axis_in, one_int, sizes_in
from teachflow.dialects.tensorflow._tensor import Function, operand, operation, unwrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, int64
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, guarded, reductions, selecting
from teachflow.ops.dynamic import blank
from teachflow.ops.precision import in_float32
from teachflow_kernels.arrays import Axes

Reducer = Callable[[Tensor, Axes, bool], Tensor]


def _reduction(title: str, reducer: Reducer) -> Function:
    def along(input_tensor: Any, axis: Any = None, keepdims: bool = False) -> Tensor:
        """Combine the elements along `axis`, or all. With `keepdims` it stays, with size 1."""
        return reducer(unwrap(input_tensor), axes_of(axis), bool(keepdims))

    return operation(along, title)


def _mean(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    """The mean of integers is an integer, cut towards zero."""
    if x.dtype.kind == "f":
        return ops.mean(x, axis, keepdims)
    if x.dtype.kind not in "iu":
        raise invalid("reduce_mean needs numbers.", "Convert with tf.cast(x, tf.float32).")
    return ops.cast(ops.mean(ops.cast(x, "float64"), axis, keepdims), x.dtype)


def _extreme(reducer: Reducer, sign: int) -> Reducer:
    """The extreme of nothing is the opposite end of the dtype's range."""

    def extreme(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
        if 0 not in x.shape:
            return reducer(x, axis, keepdims)
        limits = np.iinfo(x.dtype) if x.dtype.kind in "iu" else None
        end = -sign * math.inf if limits is None else limits.min if sign > 0 else limits.max
        return ops.sum(x, axis, keepdims) + operand(end, x.dtype)

    return extreme


def _variance(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    if x.dtype.kind != "f":
        raise WrongTypeError(f"A variance needs floats, not {x.dtype}.", "Convert with tf.cast.")
    return composites.variance(x, axis, keepdims)


def _any(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    if x.dtype.kind != "b":
        raise invalid(f"It needs booleans, not {x.dtype}.", "Compare first, as in x > 0.")
    return x.any(axis, keepdims=keepdims)


reduce_sum = _reduction("reduce_sum", ops.sum)
reduce_prod = _reduction("reduce_prod", reductions.prod)
reduce_mean = _reduction("reduce_mean", _mean)
reduce_max = _reduction("reduce_max", _extreme(ops.max, 1))
reduce_min = _reduction("reduce_min", _extreme(ops.min, -1))
reduce_variance = _reduction("reduce_variance", _variance)
reduce_std = _reduction("reduce_std", in_float32(lambda *given: guarded.sqrt(_variance(*given))))
reduce_any = _reduction("reduce_any", _any)
reduce_all = _reduction("reduce_all", lambda x, *along: ~_any(~x, *along))


def _position(title: str, find: Callable[[Tensor, int], Tensor]) -> Function:
    def along(input: Any, axis: Any = None, output_type: Any = int64) -> Tensor:
        """The position of the extreme along `axis`, which is 0 unless given. The first wins."""
        found = find(unwrap(input), 0 if axis is None else one_int(axis))
        return found if output_type is int64 else ops.cast(found, core_dtype(output_type))

    return operation(along, title)


argmax, argmin = _position("argmax", ops.argmax), _position("argmin", ops.argmin)


@operation
def cumsum(x: Any, axis: Any = 0, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """The running total. With `exclusive`, an element's own value is not yet in it."""
    x = unwrap(x)
    running = composites.exclusive_cumsum if exclusive else reductions.cumsum
    return running(x, axis_in(axis, x.ndim), bool(reverse))


@operation
def confusion_matrix(labels: Any, predictions: Any, num_classes: Any = None) -> Tensor:
    """How often each class (a row) was taken for each (a column)."""
    pairs = ops.stack([unwrap(x).astype("int64").reshape(-1) for x in (labels, predictions)], 1)
    count = pairs.max() + 1 if num_classes is None else num_classes
    ones = ops.ones_like(pairs[:, 0]).astype("int32")
    return selecting.untake_nd(ones, pairs, blank(sizes_in([count, count])))


__all__ = [
    "argmax", "argmin", "confusion_matrix", "cumsum", "reduce_all", "reduce_any", "reduce_max",
    "reduce_mean", "reduce_min", "reduce_prod", "reduce_std", "reduce_sum", "reduce_variance",
]  # fmt: skip
