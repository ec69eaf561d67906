"""Wider dtypes for the inside of a sum, so that only its result is rounded.

float16 ends at 65,504 and has 11 bits, so adding 1 to 2,048 changes nothing. float32 goes the same
way later: five million times 0.1, added one by one, gives 478,275.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from teachflow_kernels.arrays import Array, Axes

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

LONG = 2048  # up to so many additions in a row, float32 keeps four digits
FLOAT16, FLOAT32, FLOAT64 = map(np.dtype, ["float16", "float32", "float64"])


def accumulator(dtype: Any, terms: int) -> Any:
    """The dtype in which to add up so many terms, one after another."""
    if terms > LONG and dtype.kind == "f":
        return FLOAT64
    return FLOAT32 if dtype == FLOAT16 else dtype


def widened(x: Array, terms: int) -> Array:
    return x.astype(accumulator(x.dtype, terms), copy=False)


def total(x: Array, axis: Axes, keepdims: bool = False) -> Array:
    """The sum of floats, rounded to the dtype of `x`."""
    return rounded(wide_sum(x, axis, keepdims), x)


def wide_sum(x: Array, axis: Axes, keepdims: bool = False) -> Array:
    """The sum of floats, which may have a wider dtype than `x`."""
    if x.size <= LONG and x.dtype != FLOAT16:
        return x.sum(axis=axis, keepdims=keepdims)
    terms = x.size if x.size <= LONG else _additions_in_a_row(x, axis)
    return x.sum(axis=axis, keepdims=keepdims, dtype=accumulator(x.dtype, terms))


def rounded(wide: Array, like: Array) -> Array:
    return wide if wide.dtype == like.dtype else wide.astype(like.dtype)


def _additions_in_a_row(x: Array, axis: Axes) -> int:
    """Along the axis whose elements are neighbours in memory NumPy adds in pairs, which is safe."""
    axes = range(x.ndim) if axis is None else axis if isinstance(axis, tuple) else [axis]
    nearest = min((abs(x.strides[a]), a) for a in range(x.ndim) if x.shape[a] > 1)[1]
    return math.prod(x.shape[a] for a in axes if a % x.ndim != nearest)


def in_float32(kernel: Kernel) -> Kernel:
    """If its first array is float16, the kernel computes in float32 and its results are rounded."""

    @functools.wraps(kernel)
    def call(*arrays: Array, **settings: Any) -> Any:
        if arrays[0].dtype != FLOAT16:
            return kernel(*arrays, **settings)
        results = kernel(*_converted(arrays, FLOAT16, FLOAT32), **settings)
        return _converted(results, FLOAT32, FLOAT16)

    return cast(Kernel, call)


def _converted(value: Any, old: Any, new: Any) -> Any:
    if type(value) is tuple:
        return tuple(_converted(item, old, new) for item in value)
    return value.astype(new) if hasattr(value, "dtype") and value.dtype == old else value
