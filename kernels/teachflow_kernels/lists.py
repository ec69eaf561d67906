"""Kernels on lists of arrays. Writing makes a new list, so an old one never changes.

A loop writes once a turn, and copying the whole list each time would take quadratic time. So a list
is a tree of dicts, in which a position's digits lead to its item. A write copies only that path.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, ArrayModule, Opaque, array_module

_DIGITS = 6
_Tree = dict[str, Any]


class ArrayList(Opaque):
    """None marks a place that was never written. In a gradient, that counts as zeros."""

    def __init__(self, tree: _Tree | None = None, length: int = 0) -> None:
        self._tree, self._length = tree or {}, length

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Array]:
        return map(self.at, range(self._length))

    def __add__(self, other: ArrayList) -> ArrayList:
        return ArrayList(_added(self._tree, other._tree), max(self._length, other._length))

    def at(self, position: int) -> Array:
        tree, digits = self._tree, _digits(position)
        for digit in digits[:-1]:
            tree = tree.get(digit, {})
        return tree.get(digits[-1])

    def with_item(self, position: int, x: Array) -> ArrayList:
        return ArrayList(_put(self._tree, _digits(position), x), max(self._length, position + 1))


def _digits(position: int) -> str:
    return str(position).zfill(_DIGITS)


def _put(tree: _Tree, digits: str, x: Array) -> _Tree:
    first, rest = digits[0], digits[1:]
    return tree | {first: _put(tree.get(first, {}), rest, x) if rest else x}


def _added(a: Any, b: Any) -> Any:
    """Two trees, or two items. A branch that only one of them has is shared, and not visited."""
    if a is None or b is None:
        return b if a is None else a
    if isinstance(a, dict):
        return {digit: _added(a.get(digit), b.get(digit)) for digit in a | b}
    return a + b


def empty() -> ArrayList:
    return ArrayList()


def length(items: ArrayList, xp: ArrayModule) -> Array:
    return xp.full((), len(items), np.int64)


def write(items: ArrayList, position: Array, x: Array = None) -> ArrayList:
    """Without an `x`, it empties that place."""
    return items.with_item(_checked(position), x)


def read(items: ArrayList, position: Array, item: object) -> Array:
    return _written(items, _checked(position))


def read_or_zeros(items: ArrayList, position: Array, like: Array) -> Array:
    found = items.at(_checked(position))
    return array_module(like).zeros_like(like) if found is None else found


def stack(items: ArrayList, count: Array, item: Any) -> Array:
    """The first `count` items, along a new first axis."""
    xp, n = array_module(count), int(count.item())
    if n <= 0:
        return xp.zeros((0, *(size or 0 for size in item.shape)), item.dtype)
    return xp.stack([_written(items, i) for i in range(n)])


def unstack(rows: Iterable[Array]) -> ArrayList:
    items = ArrayList()
    for position, row in enumerate(rows):
        items = items.with_item(position, row)
    return items


def _written(items: ArrayList, position: int) -> Array:
    found = items.at(position)
    if found is None:
        raise IndexError(f"nothing was written at position {position} of the list")
    return found


def _checked(position: Array) -> int:
    i = int(position.item())
    if not 0 <= i < 10**_DIGITS:
        raise IndexError(f"a list has positions from 0 to 999,999, not {i}")
    return i
