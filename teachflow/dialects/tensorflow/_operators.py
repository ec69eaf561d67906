"""Where do TensorFlow's operators differ from the core's? Here, on core Tensors."""

from collections.abc import Sequence
from operator import add as join
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, functions, selecting, text
from teachflow_kernels.arrays import TEXT


def add(x: Tensor, y: Tensor) -> Tensor:
    if x.dtype.kind == "V" and y.dtype == TEXT:
        return text.each_string(x, y, function=join, dtype=TEXT)
    if x.dtype.kind == "b":
        raise invalid("add: booleans do not add up.", "Convert with tf.cast(x, tf.int32).")
    return ops.add.of_two(x, y)


def divide(x: Tensor, y: Tensor) -> Tensor:
    """Integers become floats that are wide enough to hold them exactly."""
    if x.dtype != y.dtype:
        raise WrongTypeError(
            f"divide: it cannot mix {x.dtype} with {y.dtype}.", "Convert one with tf.cast."
        )
    if x.dtype.kind in "iu":
        dtype = "float32" if x.dtype.itemsize <= 2 else "float64"
        x, y = ops.cast(x, dtype), ops.cast(y, dtype)
    return ops.divide(x, y)


def matmul(x: Tensor, y: Tensor) -> Tensor:
    if len(x.shape) < 2 or len(y.shape) < 2:
        raise invalid(
            f"matmul: it needs two matrices, but the shapes are {x.shape} and {y.shape}.",
            "Give a vector a second axis with tf.expand_dims, or use tf.tensordot(a, b, 1).",
        )
    return ops.matmul.of_two(x, y)


def rounded(x: Tensor) -> Tensor:
    return ops.identity(x) if x.dtype.kind in "iu" else functions.nearest(x)


def logical_xor(x: Tensor, y: Tensor) -> Tensor:
    return (x | y) & ~(x & y)


def compare(op: Op, x: Tensor, y: Tensor) -> Tensor:
    """With == and !=, tensors whose shapes do not broadcast are simply unequal."""
    try:
        return op(x, y)
    except ShapeError:
        return Tensor(op is ops.not_equal)


def stack(parts: Sequence[Tensor], axis: int) -> Tensor:
    try:
        return composites.stack(parts, axis)
    except ShapeError as error:
        raise invalid(error.problem, error.fix) from None


def masked(x: Tensor, mask: Tensor) -> Tensor:
    """The items of `x` at which the mask, which covers its first axes, is true."""
    if (
        not mask.ndim
        or mask.ndim > x.ndim
        or any(None not in p and p[0] != p[1] for p in zip(x.shape, mask.shape))
    ):
        raise ShapeError(
            f"A mask of shape {mask.shape} does not fit a tensor of shape {x.shape}.",
            "Give one true or false for each row, or for each element.",
        )
    return selecting.take_nd(x, selecting.positions(mask))


def sliced(x: Tensor, key: Any) -> Tensor:
    """`x[key]`."""
    if isinstance(key, Tensor) and key.dtype.kind == "b":
        return masked(x, key)
    items = key if isinstance(key, tuple) else (key,)
    for item in items:
        for part in (item.start, item.stop, item.step) if isinstance(item, slice) else (item,):
            whole = isinstance(part, Tensor) and part.dtype.kind in "iu" and not part.shape
            if not (whole or part is None or part is ... or isinstance(part, int | np.integer)):
                raise WrongTypeError(
                    "Square brackets take whole numbers, slices, ..., tf.newaxis or one mask.",
                    "To pick rows by a list or a tensor of positions, use tf.gather.",
                )
    return x[items]
