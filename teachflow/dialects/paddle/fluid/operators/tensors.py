"""Fluid's operators that make tensors, convert them and move their elements about."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid.operators.arithmetic import as_matrix
from teachflow.dialects.paddle.fluid.operators.table import stream_for, translates
from teachflow.ops.creation import fill_along, shape_of
from teachflow.ops.shapes import checked_axis


@translates("fill_constant")
def _fill_constant(
    shape: Sequence[int], value: float = 0.0, dtype: int = VarType.FP32, str_value: str = ""
) -> Tensor:
    """`value` is a float32 in a file, so `str_value` repeats it in full."""
    kind = numpy_dtype(dtype)
    if str_value:
        value = int(str_value) if str_value.lstrip("-").isdecimal() else float(str_value)
    return ops.fill(shape, kind.type(value).item(), kind)


@translates("fill_constant_batch_size_like")
def _fill_constant_batch_size_like(
    Input: Tensor,
    shape: Sequence[int],
    value: float = 0.0,
    dtype: int = VarType.FP32,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
) -> Tensor:
    sizes = tuple(None if axis == output_dim_idx else size for axis, size in enumerate(shape))
    return fill_along(Input, shape=sizes, axis=input_dim_idx, value=value, dtype=numpy_dtype(dtype))


@translates("fill_zeros_like", row_wise=True)
def _fill_zeros_like(X: Tensor) -> Tensor:
    return ops.zeros_like(X)


@translates("fill_any_like", row_wise=True)
def _fill_any_like(X: Tensor, value: float = 0.0) -> Tensor:
    return ops.ones_like(X) if value == 1 else ops.ones_like(X) * X.dtype.type(value)


@translates("assign_value")
def _assign_value(
    shape: Sequence[int],
    dtype: int,
    fp32_values: Any = (),
    int32_values: Any = (),
    int64_values: Any = (),
    bool_values: Any = (),
) -> Tensor:
    values = max(fp32_values, int32_values, int64_values, bool_values, key=len)
    return Tensor(np.reshape(values, shape), numpy_dtype(dtype))


@translates("uniform_random")
def _uniform_random(
    shape: Sequence[int],
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    dtype: int = VarType.FP32,
) -> Tensor:
    return ops.uniform(shape, min, max, numpy_dtype(dtype), stream_for(seed))


@translates("gaussian_random")
def _gaussian_random(
    shape: Sequence[int],
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: int = VarType.FP32,
) -> Tensor:
    return ops.normal(shape, mean, std, numpy_dtype(dtype), stream_for(seed))


@translates("assign", row_wise=True)
def _assign(X: Tensor) -> Tensor:
    return ops.copy(X)


@translates("cast", row_wise=True)
def _cast(X: Tensor, out_dtype: int, in_dtype: int | None = None) -> Tensor:
    return ops.cast(X, numpy_dtype(out_dtype))


@translates("shape")
def _shape(Input: Tensor) -> Tensor:
    return ops.cast(shape_of(Input), "int32")


# Real Paddle notes the old shape in XShape, for its gradient, and its files must name that slot.
@translates("reshape2", row_wise=True)
def _reshape(X: Tensor, shape: Sequence[int]) -> dict[str, Any]:
    return {"Out": ops.reshape(X, [size or None for size in shape]), "XShape": None}


@translates("flatten2")
def _flatten(X: Tensor, axis: int = 1) -> dict[str, Any]:
    if not 0 <= axis <= X.ndim:
        raise UsageError(f"flatten needs an axis from 0 to {X.ndim}, not {axis}.")
    return {"Out": as_matrix(X, axis), "XShape": None}


@translates("transpose2")
def _transpose(X: Tensor, axis: Sequence[int]) -> dict[str, Any]:
    return {"Out": ops.transpose(X, axis), "XShape": None}


@translates("squeeze2", row_wise=True)
def _squeeze(X: Tensor, axes: Sequence[int] = ()) -> dict[str, Any]:
    """With no axes, all of size 1 go. One that is larger stays."""
    named = [checked_axis(axis, X.ndim) for axis in axes if X.shape[axis] in (1, None)]
    ones = named if axes else [axis for axis, size in enumerate(X.shape) if size == 1]
    return {"Out": ops.squeeze(X, tuple(ones)), "XShape": None}


@translates("unsqueeze2", row_wise=True)
def _unsqueeze(X: Tensor, axes: Sequence[int]) -> dict[str, Any]:
    for axis in axes:
        X = ops.expand_dims(X, axis)
    return {"Out": X, "XShape": None}


@translates("concat", lists=["X"], row_wise=True)
def _concat(X: list[Tensor], axis: int = 0) -> Tensor:
    return ops.concat(X, axis)


@translates("stack", lists=["X"])
def _stack(X: list[Tensor], axis: int = 0) -> dict[str, Any]:
    return {"Y": ops.concat([ops.expand_dims(x, axis) for x in X], axis)}


@translates("split", row_wise=True)
def _split(X: Tensor, axis: int = 0, num: int = 0, sections: Sequence[int] = ()) -> dict[str, Any]:
    """One section may be -1, for whatever the others leave."""
    whole = X.shape[checked_axis(axis, X.ndim)]
    if -1 in sections and whole is None:
        raise UsageError("split can work out a section of -1 only along an axis of known size.")
    sizes = [(whole or 0) - sum(sections) - 1 if size == -1 else size for size in sections]
    return {"Out": ops.split(X, num or sizes, axis)}


@translates("strided_slice")
def _strided_slice(
    Input: Tensor,
    axes: Sequence[int],
    starts: Sequence[int],
    ends: Sequence[int],
    strides: Sequence[int],
    decrease_axis: Sequence[int] = (),
    infer_flags: Sequence[int] = (),
) -> Tensor:
    key: list[Any] = [slice(None)] * Input.ndim
    for axis, start, end, stride in zip(axes, starts, ends, strides, strict=True):
        picked = start if axis in decrease_axis else slice(start, end, stride)
        key[checked_axis(axis, Input.ndim)] = picked
    return Input[tuple(key)]


@translates("slice")
def _slice(
    Input: Tensor,
    axes: Sequence[int],
    starts: Sequence[int],
    ends: Sequence[int],
    decrease_axis: Sequence[int] = (),
    infer_flags: Sequence[int] = (),
) -> Tensor:
    return _strided_slice(Input, axes, starts, ends, [1] * len(axes), decrease_axis)


@translates("gather")
def _gather(X: Tensor, Index: Tensor) -> Tensor:
    return ops.take(X, Index if Index.ndim == 1 else ops.squeeze(Index, 1))
