"""Making tensors: from Python values, or from nothing but a shape."""

import math
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._static import filled, known, one_int, settled, sizes_in, whole
from teachflow.dialects.tensorflow._tensor import (
    convert_to_tensor,
    is_tensor,
    operand,
    operation,
    unwrap,
    unwrap_alike,
)
from teachflow.dialects.tensorflow.dtypes import as_dtype, core_dtype, float32
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import creation
from teachflow.ops.composites import move_axis
from teachflow.ops.dynamic import broadcast_to, size_along, sizes_of
from teachflow_kernels.arrays import TEXT
from teachflow_kernels.creation import range_length


@operation
def constant(value: Any, dtype: Any = None, shape: Any = None) -> Tensor:
    """A tensor from numbers, strings, lists or an array. One value fills the whole `shape`."""
    x = unwrap(value, dtype)
    if dtype is not None and x.dtype != core_dtype(dtype):
        raise WrongTypeError(
            f"This tensor is {as_dtype(x.dtype).name}, not {as_dtype(dtype).name}.",
            "Convert it with tf.cast.",
        )
    if shape is None:
        return x
    sizes, count = np.ravel(settled(shape, "the shape")).tolist(), math.prod(sizes_of(x))
    if count == math.prod(sizes):
        return ops.reshape(x, sizes)
    if count == 1:
        return filled(sizes, ops.reshape(x, ()))
    raise WrongTypeError(
        f"{count} values do not fill the shape {tuple(sizes)}, which has {math.prod(sizes)}.",
        "Give one value, or one for each element.",
    )


@operation
def cast(x: Any, dtype: Any) -> Tensor:
    """The same numbers as another dtype. A float becomes an integer by losing its fraction."""
    x, dtype = unwrap(x), core_dtype(dtype)
    if x.dtype != dtype and TEXT in (x.dtype, dtype):
        raise invalid("cast converts no strings.", "Read numbers with tf.strings.to_number.")
    return x if x.dtype == dtype else ops.cast(x, dtype)


@operation
def identity(input: Any) -> Tensor:
    """A new tensor with the same value."""
    return ops.identity(unwrap(input))


@operation
def ensure_shape(x: Any, shape: Any) -> Tensor:
    """The same value, checked against a shape. A trace learns the sizes that were unknown."""
    tensor = convert_to_tensor(x)
    if not tensor.shape.is_compatible_with(shape):
        raise invalid(f"This tensor has shape {tensor.shape}, and not {TensorShape(shape)}.")
    return ops.reshape(tensor._core, tensor.shape.merge_with(shape).as_list())


@operation
def stop_gradient(input: Any) -> Tensor:
    """The same value, through which no gradient flows."""
    return ops.stop_gradient(unwrap(input))


@operation
def fill(dims: Any, value: Any) -> Tensor:
    """A tensor with the same value everywhere."""
    one = unwrap(value)
    if one.shape:
        raise invalid("fill needs a single value.", "To repeat several, use tf.broadcast_to.")
    return filled(dims, operand(value, one.dtype))


@operation
def zeros(shape: Any, dtype: Any = float32) -> Tensor:
    return filled(shape, _number(0, dtype))


@operation
def ones(shape: Any, dtype: Any = float32) -> Tensor:
    return filled(shape, _number(1, dtype))


@operation
def zeros_like(input: Any, dtype: Any = None) -> Tensor:
    x = unwrap(input)
    return broadcast_to(_number(0, x.dtype if dtype is None else dtype), sizes_of(x))


@operation
def ones_like(input: Any, dtype: Any = None) -> Tensor:
    x = unwrap(input)
    return broadcast_to(_number(1, x.dtype if dtype is None else dtype), sizes_of(x))


def _number(number: int, dtype: Any) -> Tensor:
    dtype = core_dtype(dtype)
    return unwrap("") if dtype == TEXT and not number else operand(number, dtype)


@operation
def eye(
    num_rows: Any, num_columns: Any = None, batch_shape: Any = None, dtype: Any = float32
) -> Tensor:
    """Ones on the diagonal, and zeros elsewhere."""
    sizes = sizes_in([num_rows, num_rows if num_columns is None else num_columns], "A size")
    matrix = (ops.arange(sizes[0])[:, None] == ops.arange(sizes[1])).astype(core_dtype(dtype))
    return broadcast_to(matrix, ([] if batch_shape is None else sizes_in(batch_shape)) + sizes)


@operation
def range(start: Any, limit: Any = None, delta: Any = 1, dtype: Any = None) -> Tensor:
    """From `start` up to, but without, `limit`. Given one number, from 0 up to that."""
    given = (0, start, delta) if limit is None else (start, limit, delta)
    if dtype is None:
        widest = ["int32", "int64", "float16", "float32", "float64"]
        names = [unwrap(x).dtype.name for x in given]
        if not set(names) <= set(widest):
            raise WrongTypeError(f"range needs int32, int64 or floats, but got {', '.join(names)}.")
        dtype = max(names, key=widest.index)
    dtype = core_dtype(dtype)
    bounds = [cast(x, dtype)._core if is_tensor(x) else operand(x, dtype) for x in given]
    numbers = [known(x).tolist() for x in bounds]
    if None in numbers or any(x.shape for x in bounds):
        return creation.arange(*bounds, length=None)
    first, last, step = numbers
    if not step or (last - first) * step < 0:
        raise invalid(
            f"Steps of {step:g} never lead from {first:g} to {last:g}.",
            "Use a positive delta to count up, and a negative one to count down.",
        )
    return creation.arange(*bounds, length=range_length(*map(dtype.type, numbers)))


@operation
def linspace(start: Any, stop: Any, num: Any, axis: Any = 0) -> Tensor:
    """`num` evenly spaced numbers, from `start` to `stop` itself."""
    first, last = unwrap_alike(start, stop)
    if first.dtype.kind in "iu":
        first, last = ops.cast(first, "float64"), ops.cast(last, "float64")
    count = one_int(num, "num")
    if count < 0:
        raise invalid(f"linspace cannot make {count} numbers.")
    step = ((last - first) / max(count - 1, 1))[..., None]
    steps = ops.arange(count)
    values = first[..., None] + step * steps.astype(first.dtype)
    exact = ops.where(steps == max(count - 1, 1), last[..., None], values)
    return move_axis(exact, -1, one_int(axis))


@operation
def one_hot(
    indices: Any,
    depth: Any,
    on_value: Any = None,
    off_value: Any = None,
    axis: Any = None,
    dtype: Any = None,
) -> Tensor:
    """For each index a row of `depth` zeros with a one at the index, if it is in range."""
    given = [convert_to_tensor(x, dtype) for x in (on_value, off_value) if x is not None]
    if len({x.dtype for x in given}) > 1:
        raise WrongTypeError("on_value and off_value must have the same dtype.")
    dtype = core_dtype(given[0].dtype if given else dtype or float32)
    labels, count = whole(indices, "The indices"), one_int(depth, "depth")
    if count < 1:
        raise UsageError(f"one_hot needs a depth of 1 or more, not {count}.")
    rows = ops.one_hot(labels, count, "bool" if given else dtype, allow_out_of_range=True)
    if given:
        on, off = (n if x is None else x for x, n in ((on_value, 1), (off_value, 0)))
        rows = ops.where(rows, operand(on, dtype), operand(off, dtype))
    return move_axis(rows, -1, -1 if axis is None else one_int(axis))


@operation
def meshgrid(*args: Any, indexing: str = "xy") -> list[Tensor]:
    """For each vector, its coordinate at every point of the grid that they span."""
    one_of("indexing", indexing, ["xy", "ij"])
    vectors = [ops.reshape(unwrap(x), [-1]) for x in args]
    order = np.arange(len(args)).tolist()
    if indexing == "xy":
        order[:2] = reversed(order[:2])
    grid = [size_along(vectors[number], 0) for number in order]
    return [
        broadcast_to(x.reshape([-1 if n == number else 1 for n in order]), grid)
        for number, x in enumerate(vectors)
    ]


__all__ = [
    "cast", "constant", "ensure_shape", "eye", "fill", "identity", "linspace", "meshgrid",
    "one_hot", "ones", "ones_like", "range", "stop_gradient", "zeros", "zeros_like",
]  # fmt: skip
