"""Kernels that pick elements by positions which are themselves arrays."""

import math

import numpy as np

from teachflow_kernels.arrays import Array, array_module, check_indices
from teachflow_kernels.precision import widened


def positions(mask: Array) -> Array:
    """A row of coordinates for each element that is not zero."""
    return array_module(mask).argwhere(mask)


def first_places(x: Array) -> Array:
    """For each element of a vector, the position of the first that equals it."""
    seen: dict[object, int] = {}
    places = [seen.setdefault(item, place) for place, item in enumerate(x.tolist())]
    return array_module(x).asarray(places, dtype="int64")


def take_nd(x: Array, coordinates: Array) -> Array:
    return x[_as_key(coordinates, x)]


def untake_nd(items: Array, coordinates: Array, like: Array) -> Array:
    """Add each item to the place that it was taken from, among zeros."""
    xp, wide = array_module(like), widened(items, math.prod(coordinates.shape[:-1]))
    whole = xp.zeros(like.shape, wide.dtype)
    xp.add.at(whole, _as_key(coordinates, like), wide)
    return whole.astype(items.dtype, copy=False)


def put_nd(x: Array, coordinates: Array, items: Array) -> Array:
    """Of several items for one place, the last is kept."""
    xp, key, result = array_module(x), _as_key(coordinates, x), x.copy()
    if xp is not np and key and key[0].ndim:  # a GPU writes in no order, so all write the last
        last, order = xp.zeros(x.shape[: len(key)], "int32"), xp.arange(key[0].size, dtype="int32")
        xp.maximum.at(last, key, order.reshape(key[0].shape))
        items = items.reshape(len(order), *x.shape[len(key) :])[last[key]]
    result[key] = items
    return result


def _as_key(coordinates: Array, x: Array) -> tuple[Array, ...]:
    key = tuple(coordinates[..., axis] for axis in range(coordinates.shape[-1]))
    for indices, size in zip(key, x.shape):
        check_indices(indices, size)
    return key
