"""Kernels that move elements about and compute nothing."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from teachflow_kernels.arrays import Array, array_module, check_indices
from teachflow_kernels.precision import LONG, widened


def reshape(x: Array, shape: Sequence[int | None]) -> Array:
    """In `shape`, None keeps the size of that axis and -1 stands for whatever is left."""
    if None in shape:
        shape = [x.shape[axis] if n is None else n for axis, n in enumerate(shape)]
    result = x.reshape(shape)
    return x if result.shape == x.shape else result  # which lets the stepper leave it out


def reshape_like(x: Array, like: Array) -> Array:
    return x.reshape(like.shape)


def expand_dims(x: Array, axis: int | tuple[int, ...]) -> Array:
    return array_module(x).expand_dims(x, axis)


def squeeze(x: Array, axis: int | tuple[int, ...]) -> Array:
    return x.squeeze(axis)


def transpose(x: Array, axes: Sequence[int]) -> Array:
    return x.transpose(axes)


def concat(*parts: Array, axis: int) -> Array:
    return array_module(*parts).concatenate(parts, axis)


def split(x: Array, sizes: int | Sequence[int], axis: int) -> tuple[Array, ...]:
    cuts = sizes if isinstance(sizes, int) else list(accumulate(sizes[:-1]))
    return tuple(array_module(x).split(x, cuts, axis))


def split_like(x: Array, *parts: Array, axis: int) -> tuple[Array, ...]:
    return split(x, [part.shape[axis] for part in parts], axis)


def take(table: Array, indices: Array) -> Array:
    check_indices(indices, len(table))
    return table[indices]


def untake(rows: Array, indices: Array, like: Array) -> Array:
    """Add each row to the place that it was taken from, which may be the same for several."""
    indices, repeats = indices.astype("int64").ravel(), indices.size
    if repeats > LONG and isinstance(indices, np.ndarray):  # to count, a GPU must be waited for
        repeats = np.bincount(indices).max()
    return scatter_add(rows, indices, like.shape, repeats).astype(like.dtype, copy=False)


def scatter_add(rows: Array, indices: Array, shape: tuple[int, ...], repeats: int) -> Array:
    """The total of the rows for each index, in a dtype wide enough for so many repeats of one."""
    xp, width, rows = array_module(rows), math.prod(shape[1:]), widened(rows, repeats)
    table = xp.zeros(shape, rows.dtype)
    # `add.at` is five times as fast on single elements as on whole rows.
    elements = indices.reshape(-1, 1) * width + xp.arange(width)
    xp.add.at(table.ravel(), elements.ravel(), rows.ravel())
    return table
