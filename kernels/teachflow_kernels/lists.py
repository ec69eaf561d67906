"""Kernels on lists of arrays. Writing makes a new list, so an old one never changes."""

from __future__ import annotations

from itertools import zip_longest

import numpy as np

from teachflow_kernels.arrays import Array, ArrayModule, Opaque, array_module


class ArrayList(Opaque, tuple[Array, ...]):
    """None marks a place that was never written. In a gradient, that counts as zeros."""

    def __add__(self, other: ArrayList) -> ArrayList:  # type: ignore[override]
        pairs = zip_longest(self, other)
        return ArrayList(b if a is None else a if b is None else a + b for a, b in pairs)

    def at(self, position: int) -> Array:
        return self[position] if position < len(self) else None


def empty() -> ArrayList:
    return ArrayList()


def length(items: ArrayList, xp: ArrayModule) -> Array:
    return xp.full((), len(items), np.int64)


def write(items: ArrayList, position: Array, x: Array = None) -> ArrayList:
    """Without an `x`, it empties that place."""
    i = _checked(position)
    return ArrayList((*items[:i], *[None] * (i - len(items)), x, *items[i + 1 :]))


def read(items: ArrayList, position: Array, item: object) -> Array:
    found = items.at(_checked(position))
    if found is None:
        raise IndexError(f"nothing was written at position {position.item()} of the list")
    return found


def read_or_zeros(items: ArrayList, position: Array, like: Array) -> Array:
    found = items.at(_checked(position))
    return array_module(like).zeros_like(like) if found is None else found


def _checked(position: Array) -> int:
    i = int(position.item())
    if not 0 <= i < 1_000_000:
        raise IndexError(f"a list has positions from 0 to 999,999, not {i}")
    return i
