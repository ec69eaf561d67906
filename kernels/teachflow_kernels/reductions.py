"""Kernels that combine the elements along some axes, and the ones that go the other way."""

import math
from functools import lru_cache

from teachflow_kernels.arrays import Array, Axes, array_module, filled
from teachflow_kernels.precision import rounded, total, wide_sum, widened


def sum(x: Array, axis: Axes, keepdims: bool) -> Array:
    if x.dtype.kind == "f":
        return total(x, axis, keepdims)
    return _narrowed(x.sum(axis=axis, keepdims=keepdims), x)


def mean(x: Array, axis: Axes, keepdims: bool) -> Array:
    return rounded(wide_sum(x, axis, keepdims) / _count(x, axis), x)


def prod(x: Array, axis: Axes, keepdims: bool) -> Array:
    wide = x if x.dtype.itemsize == 8 else x.astype("float64")  # even int64 might wrap around
    return _narrowed(wide.prod(axis=axis, keepdims=keepdims), x)


def cumsum(x: Array, axis: int, reverse: bool) -> Array:
    xp, wide = array_module(x), widened(x, x.shape[axis])
    if reverse:
        return _narrowed(xp.flip(xp.flip(wide, axis).cumsum(axis=axis), axis), x)
    return _narrowed(wide.cumsum(axis=axis), x)


def _narrowed(wide: Array, like: Array) -> Array:
    """Integers are combined in 64 bits. A result that then does not fit must not wrap around."""
    result = rounded(wide, like)
    if like.dtype.kind != "f" and like.dtype != wide.dtype and (result != wide).any():
        raise OverflowError(f"the result does not fit in {like.dtype}. Cast to int64 first.")
    return result


def max(x: Array, axis: Axes, keepdims: bool) -> Array:
    return x.max(axis=axis, keepdims=keepdims)


def min(x: Array, axis: Axes, keepdims: bool) -> Array:
    return x.min(axis=axis, keepdims=keepdims)


def argmax(x: Array, axis: int | None, keepdims: bool) -> Array:
    return x.argmax(axis=axis, keepdims=keepdims)


def argmin(x: Array, axis: int | None, keepdims: bool) -> Array:
    return x.argmin(axis=axis, keepdims=keepdims)


def count(x: Array, axis: Axes) -> Array:
    """How many elements a reduction along `axis` combines into one."""
    return filled(array_module(x), (), _count(x, axis), x.dtype)


def _count(x: Array, axis: Axes) -> int:
    if axis is None:
        return int(x.size)
    return int(math.prod(x.shape[a] for a in (axis if isinstance(axis, tuple) else [axis])))


def spread(reduced: Array, like: Array, axis: Axes, keepdims: bool) -> Array:
    """Repeat the result of a reduction until it has the shape of the reduction's input."""
    xp = array_module(like)
    if axis is not None and not keepdims:
        reduced = xp.expand_dims(reduced, axis)
    result = xp.empty(like.shape, reduced.dtype)
    result[...] = reduced
    return result


def unbroadcast(x: Array, like: Array) -> Array:
    """Sum over the axes that broadcasting added to `like`, or stretched from size 1."""
    if x.shape == like.shape:
        return x
    return total(x, _broadcast_axes(like.shape, x.ndim), keepdims=True).reshape(like.shape)


@lru_cache(maxsize=1000)
def _broadcast_axes(shape: tuple[int, ...], ndim: int) -> tuple[int, ...]:
    added = ndim - len(shape)
    return *range(added), *(added + axis for axis, size in enumerate(shape) if size == 1)
