"""Resizes a picture: each new pixel is a weighted sum of old ones, down and then across.

>>> resample(np.float32([[[0], [8]]]), (1, 4), "linear").ravel()
array([0., 2., 6., 8.], dtype=float32)
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from teachflow import ops
from teachflow.core.literals import as_tensor
from teachflow.core.place import placed
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.dynamic import Size, size_along
from teachflow.ops.selecting import gather
from teachflow.ops.taps import call_python

# "nearest" takes the old pixel under a new one's corner, and "centre" that under its centre.
Method = Literal["nearest", "centre", "linear", "cubic", "area"]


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


def resized(x: Tensor, sizes: Sequence[Size], axes: Sequence[int], method: Method) -> Tensor:
    """The same for a tensor, along these axes. It has a gradient, and its sizes may be unknown."""

    def taps(old: Any, new: Any) -> list[Any]:
        sources, weights = _taps(int(old), int(new), method)
        return [placed(sources.clip(0, int(old) - 1)), placed(weights.astype(x.dtype))]

    for axis, new in zip((axis % x.ndim for axis in axes), sizes):
        shape = (None, new if isinstance(new, int) else None)
        specs = [Spec(shape, np.dtype("int64")), Spec(shape, x.dtype)]
        sides = [as_tensor(size_along(x, axis)), as_tensor(new)]
        sources, weights = call_python(taps, sides, specs, "resize")
        if method in ("nearest", "centre"):
            x = gather(x, sources[0], axis, 0)
        else:
            weights = weights[..., *[None] * (x.ndim - 1 - axis)]
            x = ops.sum(gather(x, sources, axis, 0) * weights, axis)
    return x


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
    if method in ("nearest", "centre"):
        halves = 2 * np.arange(new)[None] + (method == "centre")
        return halves * old // (2 * new), np.ones((1, new))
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
