"""Kernels for NumPy's square brackets, and for putting what they picked back among zeros."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, array_module, check_indices
from teachflow_kernels.precision import widened

COMPUTED = "?"  # in a key, it stands for the next of the op's further inputs


def index(x: Array, *computed: Array, key: Any) -> Array:
    return x[checked_key(key, computed, x)] if computed else x[key]


def unindex(part: Array, *others: Array, key: Any) -> Array:
    """The gradient of `index`. The last of the others is the array that was indexed."""
    *computed, like = others
    xp, key = array_module(like), checked_key(key, computed, like) if computed else key
    if not any(indices.ndim for indices in computed):
        whole = xp.zeros_like(like)
        whole[key] = part
        return whole
    wide = widened(part, max(indices.size for indices in computed))
    whole = xp.zeros(like.shape, wide.dtype)
    xp.add.at(whole, key, wide)  # an array may name the same element many times
    return whole.astype(part.dtype, copy=False)


def spelled_out(key: Any, computed: Sequence[Any], rank: int) -> list[tuple[int, Any]]:
    """Each item of the key with the first axis that it covers, and a slice for each axis left out.

    A `...` stays, though it then covers nothing, since it separates the arrays on either side.
    """
    remaining = iter(computed)

    def filled(item: Any) -> Any:
        if type(item) is slice:
            return slice(filled(item.start), filled(item.stop), filled(item.step))
        return next(remaining) if type(item) is str else item

    items = list(key) if isinstance(key, tuple) else [key]
    items = list(map(filled, items)) if computed else items
    skipped = rank - sum(map(axes_covered, items))
    gap = next((place for place, item in enumerate(items) if item is ...), len(items))
    items[gap:gap] = [slice(None)] * skipped
    pairs, axis = [], 0
    for item in items:
        pairs.append((axis, item))
        axis += axes_covered(item)
    return pairs


def axes_covered(item: Any) -> int:
    if item is None or item is ...:
        return 0
    return len(item.shape) if is_mask(item) else 1


def is_mask(item: Any) -> bool:
    return hasattr(item, "dtype") and item.dtype.kind == "b"


def checked_key(key: Any, computed: Sequence[Array], x: Array) -> tuple[Any, ...]:
    """Single numbers become Python's, which give a view. CuPy would wrap a large index around."""
    values = [int(v) if not v.ndim and not is_mask(v) else v for v in computed]
    pairs = spelled_out(key, values, x.ndim)
    for axis, item in pairs if array_module(x) is not np else ():
        if getattr(item, "ndim", 0) and not is_mask(item):
            check_indices(item.astype("int64"), x.shape[axis], from_end=True)
    return tuple(item for _, item in pairs)
