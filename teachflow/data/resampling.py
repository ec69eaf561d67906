"""Resizes a picture: each new pixel is a weighted sum of old ones, down and then across.

>>> resample(np.float32([[[0], [8]]]), (1, 4), "linear").ravel()
array([0., 2., 6., 8.], dtype=float32)
"""

import math
from functools import lru_cache
from typing import Any, Literal

import numpy as np

Method = Literal["nearest", "linear", "cubic", "area"]


def resample(array: Any, size: tuple[int, int], method: Method) -> Any:
    """`array` is [..., height, width, channels]. Mixing whole numbers gives floats."""
    if method == "nearest":
        rows, columns = (np.arange(new) * old // new for old, new in zip(array.shape[-3:-1], size))
        return array.take(rows, -3).take(columns, -2)
    values, exact = array, np.result_type(array.dtype, np.float32)
    for axis, new in zip((-3, -2), size):
        sources, weights = _taps(values.shape[axis], new, method)
        weights = weights.astype(exact).reshape(*weights.shape, *[1] * (-1 - axis))
        values = sum(values.take(s, axis, mode="clip") * w for s, w in zip(sources, weights))
    return values


def as_dtype(values: Any, dtype: Any) -> Any:
    """Back to a picture's own dtype, rounding and saturating if that holds whole numbers."""
    if dtype.kind in "iu" and values.dtype != dtype:
        limits = np.iinfo(dtype)
        values = np.minimum(np.maximum(np.floor(values + 0.5), limits.min), limits.max)
    return values.astype(dtype, copy=False)


@lru_cache(256)
def _taps(old: int, new: int, method: Method) -> tuple[Any, Any]:
    """Which old pixels make each new one, and their weights. Both are [taps, new]."""
    step = old / new
    start = np.arange(new) * step
    if method == "area":
        sources = start.astype(int) + np.arange(math.ceil(step) + 1)[:, None]
        overlap = np.minimum(sources + 1, start + step) - np.maximum(sources, start)
        return sources, overlap.clip(0) / step
    middle = start + step / 2 - 0.5
    nearby = [[0], [1]] if method == "linear" else [[-1], [0], [1], [2]]
    sources = np.floor(middle).astype(int) + nearby
    far = abs(sources - middle)
    if method == "linear":
        return sources, 1 - far
    inner, outer = (1.25 * far - 2.25) * far**2 + 1, -0.75 * (far - 1) * (far - 2) ** 2
    return sources, np.where(far <= 1, inner, outer)
