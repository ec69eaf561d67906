"""Kernels for a gradient that is zero outside a few parts, and is kept as only those parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from teachflow_kernels.arrays import Array, Opaque, array_module
from teachflow_kernels.indexing import COMPUTED, checked_key
from teachflow_kernels.precision import accumulator


class Patch(NamedTuple):
    values: Array
    key: tuple[Any, ...]


class Patches(Opaque):
    """A tree of them, so that two are joined without copying either."""

    def __init__(self, *items: Patch | Patches, elements: int = 0, like: Array = None) -> None:
        self.items, self.elements, self.like = items, elements, like

    def leaves(self) -> Iterator[Patch]:
        pending = list(self.items)
        while pending:
            if isinstance(item := pending.pop(), Patches):
                pending += item.items
            else:
                yield item


def patch(values: Array, *others: Array, key: Any = COMPUTED) -> Patches:
    """The last of the others is the array that was indexed."""
    *computed, like = others
    return Patches(Patch(values, checked_key(key, computed, like)), elements=values.size, like=like)


def join(*parts: Patches) -> Patches:
    """Once they take more memory than two whole arrays, they are added up into one."""
    like = next((part.like for part in parts if part.like is not None), None)
    joined = Patches(*parts, elements=sum(part.elements for part in parts), like=like)
    if like is None or joined.elements <= 2 * like.size:
        return joined
    return patch(_wide_total(joined, like), like, key=...)


def total(patches: Patches, like: Array) -> Array:
    return _wide_total(patches, like).astype(like.dtype, copy=False)


def _wide_total(patches: Patches, like: Array) -> Array:
    xp, leaves = array_module(like), list(patches.leaves())
    picks = [max([getattr(item, "size", 0) for item in key], default=0) for _, key in leaves]
    whole = xp.zeros(like.shape, accumulator(like.dtype, len(leaves) + sum(picks)))
    for (values, key), count in zip(leaves, picks):
        if count > 1:  # an array may name the same element many times
            xp.add.at(whole, key, values.astype(whole.dtype, copy=False))
        else:
            whole[key] += values
    return whole
