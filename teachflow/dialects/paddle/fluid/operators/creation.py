"""Fluid's operators that make tensors: filled, given or random."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor, to_array
from teachflow.dialects.paddle.fluid._dtypes import VarType, numpy_dtype
from teachflow.dialects.paddle.fluid.operators.table import Lod, stream_for, translates
from teachflow.ops import dynamic
from teachflow.ops.creation import fill_along, truncated_normal
from teachflow.ops.offsets import sequence_lengths
from teachflow_kernels.dropout import RepeatingStream


def computed_sizes(whole: Tensor | None, items: Sequence[Tensor]) -> Tensor | None:
    """Sizes that come from the Program itself: as one tensor, or as a list of single numbers."""
    return ops.concat([ops.cast(item, "int64") for item in items]) if items else whole


def known_sizes(shape: Sequence[int], sizes: Tensor) -> tuple[int | None, ...]:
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
    kind, sizes = numpy_dtype(dtype), computed_sizes(ShapeTensor, ShapeTensorList)
    value = to_array(_in_full(value, str_value), kind).item()
    if sizes is None:
        return ops.fill(shape, value, kind)
    return dynamic.fill(sizes, known=known_sizes(shape, sizes), value=value, dtype=kind)


@translates("fill_constant_batch_size_like", reads_lod=True)
def _fill_constant_batch_size_like(
    Input: Tensor,
    lod: Lod | None,
    shape: Sequence[int],
    value: float = 0.0,
    dtype: int = VarType.FP32,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    str_value: str = "",
) -> Tensor:
    value = _in_full(value, str_value)
    if lod and input_dim_idx == 0:  # a batch of sequences counts those, and not their tokens
        Input = sequence_lengths(lod.offsets, Input)
    sizes = tuple(None if axis == output_dim_idx else size for axis, size in enumerate(shape))
    return fill_along(Input, shape=sizes, axis=input_dim_idx, value=value, dtype=numpy_dtype(dtype))


@translates("fill_zeros_like", row_wise=True)
def _fill_zeros_like(X: Tensor) -> Tensor:
    return ops.zeros_like(X)


@translates("fill_any_like", row_wise=True)
def _fill_any_like(X: Tensor, value: float = 0.0) -> Tensor:
    return ops.ones_like(X) if value == 1 else ops.ones_like(X) * to_array(value, X.dtype).item()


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
        else computed(sizes, known=known_sizes(shape, sizes), **attrs)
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
    sizes = computed_sizes(ShapeTensor, ShapeTensorList)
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
    sizes = computed_sizes(ShapeTensor, ShapeTensorList)
    return _random(ops.normal, dynamic.normal, shape, sizes, dtype, seed, mean=mean, std=std)


@translates("truncated_gaussian_random")
def _truncated_gaussian_random(
    shape: Sequence[int], mean: float = 0.0, std: float = 1.0, seed: int = 0,
    dtype: int = VarType.FP32,
) -> Tensor:  # fmt: skip
    kind, stream = numpy_dtype(dtype), stream_for(seed, RepeatingStream)
    return truncated_normal(shape=tuple(shape), mean=mean, std=std, dtype=kind, stream=stream)


@translates("range")
def _range(Start: Tensor, End: Tensor, Step: Tensor) -> Tensor:
    return ops.arange(Start[0], End[0], Step[0])
