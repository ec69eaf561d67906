"""Fluid's operators that make tensors, convert them and move their elements about."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid.operators.arithmetic import as_matrix
from teachflow.dialects.paddle.fluid.operators.table import stream_for, translates
from teachflow.ops import dynamic
from teachflow.ops.creation import fill_along, shape_of
from teachflow.ops.shapes import checked_axis
from teachflow_kernels.dropout import RepeatingStream


def _computed(whole: Tensor | None, items: Sequence[Tensor]) -> Tensor | None:
    """Sizes that come from the Program itself: as one tensor, or as a list of single numbers."""
    return ops.concat([ops.cast(item, "int64") for item in items]) if items else whole


def _known(shape: Sequence[int], sizes: Tensor) -> tuple[int | None, ...]:
    return tuple(size if size > 0 else None for size in shape) or (None,) * len(sizes)


def _in_full(value: float, str_value: str) -> float:
    """`value` is a float32 in a file, so `str_value` repeats it in full."""
    if not str_value:
        return value
    return int(str_value) if str_value.lstrip("-").isdecimal() else float(str_value)


@translates("fill_constant", lists=["ShapeTensorList"])
def _fill_constant(
    shape: Sequence[int] = (),
    value: float = 0.0,
    dtype: int = VarType.FP32,
    str_value: str = "",
    ShapeTensor: Tensor | None = None,
    ShapeTensorList: Sequence[Tensor] = (),
) -> Tensor:
    kind, sizes = numpy_dtype(dtype), _computed(ShapeTensor, ShapeTensorList)
    value = kind.type(_in_full(value, str_value)).item()
    if sizes is None:
        return ops.fill(shape, value, kind)
    return dynamic.fill(sizes, known=_known(shape, sizes), value=value, dtype=kind)


@translates("fill_constant_batch_size_like")
def _fill_constant_batch_size_like(
    Input: Tensor,
    shape: Sequence[int],
    value: float = 0.0,
    dtype: int = VarType.FP32,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    str_value: str = "",
) -> Tensor:
    value = _in_full(value, str_value)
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


def _random(
    plain: Callable[..., Tensor],
    computed: Op,
    shape: Sequence[int],
    sizes: Tensor | None,
    dtype: int,
    seed: int,
    **numbers: float,
) -> Tensor:
    attrs = {**numbers, "dtype": numpy_dtype(dtype), "stream": stream_for(seed, RepeatingStream)}
    return (
        plain(shape, **attrs)
        if sizes is None
        else computed(sizes, known=_known(shape, sizes), **attrs)
    )


@translates("uniform_random", lists=["ShapeTensorList"])
def _uniform_random(
    shape: Sequence[int] = (),
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
    dtype: int = VarType.FP32,
    ShapeTensor: Tensor | None = None,
    ShapeTensorList: Sequence[Tensor] = (),
) -> Tensor:
    sizes = _computed(ShapeTensor, ShapeTensorList)
    return _random(ops.uniform, dynamic.uniform, shape, sizes, dtype, seed, low=min, high=max)


@translates("gaussian_random", lists=["ShapeTensorList"])
def _gaussian_random(
    shape: Sequence[int] = (),
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: int = VarType.FP32,
    ShapeTensor: Tensor | None = None,
    ShapeTensorList: Sequence[Tensor] = (),
) -> Tensor:
    sizes = _computed(ShapeTensor, ShapeTensorList)
    return _random(ops.normal, dynamic.normal, shape, sizes, dtype, seed, mean=mean, std=std)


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
@translates("reshape2", lists=["ShapeTensor"], row_wise=True)
def _reshape(
    X: Tensor,
    shape: Sequence[int] = (),
    Shape: Tensor | None = None,
    ShapeTensor: Sequence[Tensor] = (),
) -> dict[str, Any]:
    sizes = _computed(Shape, ShapeTensor)
    if sizes is None:
        return {"Out": ops.reshape(X, [size or None for size in shape]), "XShape": None}
    own = ops.concat([shape_of(X), ops.fill([len(sizes)], 0, "int64")])[: len(sizes)]
    sizes = ops.where(sizes == 0, own, ops.cast(sizes, "int64"))
    return {"Out": dynamic.reshape(X, sizes, known=_known(shape, sizes)), "XShape": None}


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
def _concat(X: list[Tensor], axis: int = 0) -> dict[str, Any]:
    out = ops.concat(X, axis)
    return {"Out": out} if axis % out.ndim else {"Out": out, "lod": None}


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


@translates("slice", lists=["StartsTensorList", "EndsTensorList"])
def _slice(
    Input: Tensor,
    axes: Sequence[int],
    starts: Sequence[int],
    ends: Sequence[int],
    decrease_axis: Sequence[int] = (),
    infer_flags: Sequence[int] = (),
    StartsTensor: Tensor | None = None,
    EndsTensor: Tensor | None = None,
    StartsTensorList: Sequence[Tensor] = (),
    EndsTensorList: Sequence[Tensor] = (),
) -> Tensor:
    computed = _computed(StartsTensor, StartsTensorList), _computed(EndsTensor, EndsTensorList)
    if all(bounds is None for bounds in computed):
        return _strided_slice(Input, axes, starts, ends, [1] * len(axes), decrease_axis)
    first, last = (
        ops.cast(list(plain) if bounds is None else bounds, "int64")
        for plain, bounds in zip((starts, ends), computed)
    )
    for i, axis in enumerate(axes):
        pair = ops.concat([first[i : i + 1], last[i : i + 1]])
        Input = dynamic.section(Input, pair, axis=checked_axis(axis, Input.ndim))
    return ops.squeeze(Input, tuple(decrease_axis)) if decrease_axis else Input


@translates("reverse")
def _reverse(X: Tensor, axis: Sequence[int]) -> Tensor:
    """What `x[::-1]` is in a model that real Paddle saved."""
    flipped = [checked_axis(a, X.ndim) for a in axis]
    return X[tuple(slice(None, None, -1 if a in flipped else 1) for a in range(X.ndim))]


@translates("gather")
def _gather(X: Tensor, Index: Tensor) -> Tensor:
    return ops.take(X, Index if Index.ndim == 1 else ops.squeeze(Index, 1))
