"""Random tensors. All draw from one stream, which `set_seed` starts."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import as_float, as_type, operation, unwrap
from teachflow.dialects.mindspore.common.dtype import float32, int64
from teachflow.dialects.mindspore.ops._arrays import numpy_dtype, sizes
from teachflow.dialects.mindspore.ops._maths import plain
from teachflow.ops.shapes import broadcast_shapes


@operation
def randn(*size: Any, dtype: Any = None) -> Tensor:
    """Random numbers from a normal distribution."""
    return ops.normal(sizes(size), dtype=numpy_dtype(dtype))


@operation
def rand(*size: Any, dtype: Any = None) -> Tensor:
    """Random numbers from 0 up to 1."""
    return ops.uniform(sizes(size), dtype=numpy_dtype(dtype))


@operation
def randn_like(input: Any, *, dtype: Any = None) -> Any:
    return randn(input.shape, dtype=dtype or input.dtype)


@operation
def rand_like(input: Any, *, dtype: Any = None) -> Any:
    return rand(input.shape, dtype=dtype or input.dtype)


@operation
def standard_normal(shape: Any) -> Any:
    return randn(shape)


@operation
def normal(shape: Any, mean: Any, stddev: Any) -> Tensor:
    centre, spread = (as_type(unwrap(number), float32) for number in (mean, stddev))
    whole = broadcast_shapes(sizes(shape), broadcast_shapes(centre.shape, spread.shape))
    return ops.normal(sizes(whole)) * spread + centre


@operation
def uniform(shape: Any, minval: Any, maxval: Any, *, dtype: Any = float32) -> Tensor:
    """Random numbers from `minval` up to `maxval`."""
    is_whole = numpy_dtype(dtype).kind != "f"
    low, high = (unwrap(x).astype("float64" if is_whole else "float32") for x in (minval, maxval))
    values = low + (high - low) * ops.uniform(sizes(shape), dtype=low.dtype)
    return as_type(ops.floor(values) if is_whole else values, dtype)


@operation
def randint(low: int, high: int, size: Any, *, dtype: Any = None) -> Any:
    if low >= high:
        raise UsageError(f"randint needs low < high, not {low} and {high}.")
    return uniform(size, low, high, dtype=dtype or int64)


@operation
def randperm(n: Any, *, dtype: Any = int64) -> Tensor:
    return as_type(ops.argsort(ops.uniform(sizes(n), dtype="float64")), dtype)


@operation
def multinomial(input: Any, num_samples: int, replacement: bool = True) -> Tensor:
    """Positions along the last axis, with chances in proportion to the elements there."""
    weights, count = as_float(unwrap(input)), plain(num_samples)
    if replacement:
        weights = weights[..., None, :]
    # Each position waits an exponential time, at its weight's rate, and the earliest win.
    shape = (*weights.shape[:-2], count, weights.shape[-1]) if replacement else weights.shape
    speeds = weights / -ops.log(ops.uniform(sizes(shape), dtype=weights.dtype))
    return (ops.argmax(speeds, -1) if replacement else ops.top_k(speeds, count)[1]).astype("int32")


__all__ = [
    "multinomial", "normal", "rand", "rand_like", "randint", "randn", "randn_like", "randperm",
    "standard_normal", "uniform",
]  # fmt: skip
