"""Square brackets, which are the core's, and assigning to items, which makes a new core Tensor."""

import functools
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.dialects.mindspore._tensor import Function, Tensor, operation, unwrap, wrap
from teachflow.graphs.nests import leaves
from teachflow.ops.selecting import assigned, numbered


def _unwrapped(key: Any) -> tuple[Any, ...]:
    """The key, with a core Tensor for each tensor, list or array in it."""

    def converted(part: Any) -> Any:
        if isinstance(part, slice):
            return slice(*map(converted, (part.start, part.stop, part.step)))
        if isinstance(part, list | tuple | np.ndarray):
            return Tensor(part, None if len(leaves(part)) else "int64")._core
        return unwrap(part) if isinstance(part, Tensor | bool) else part

    return tuple(map(converted, key if isinstance(key, tuple) else (key,)))


def _is_array(part: Any) -> bool:
    return isinstance(part, core.Tensor) and bool(part.shape or part.dtype.kind not in "iu")


def getitem(x: Tensor, key: Any) -> Tensor:
    parts = _unwrapped(key)
    view: Tensor = _getitem(x, parts)
    return x._share_with(view, lambda base: base[parts], follows=not any(map(_is_array, parts)))


_getitem = operation(lambda x, parts: x._core[parts], "getitem")


def viewing(rearrange: Function, needs_contiguous: bool = False) -> Function:
    """The method whose result shares its elements with the tensor that it rearranges."""

    @functools.wraps(rearrange)
    def method(x: Tensor, *args: Any, **kwargs: Any) -> Any:
        def take(base: core.Tensor) -> core.Tensor:
            return unwrap(rearrange(wrap(base), *args, **kwargs))

        view = rearrange(x, *args, **kwargs)
        array = x._core.array if needs_contiguous and x._origin else None
        is_copy = isinstance(array, np.ndarray) and not array.flags.c_contiguous
        return view if is_copy else x._share_with(view, take)

    return method


@operation
def setitem(x: Tensor, key: Any, value: Any) -> None:
    old, new = x._core, Tensor(value, x.dtype)._core
    is_mask = isinstance(key, Tensor) and key._core.dtype.kind == "b" and key.shape == old.shape
    if is_mask and not new.shape and not x._origin:
        x._assign(ops.where(key._core, new, old))
        return x._refresh_views()
    places = numbered(old)[_unwrapped(key)]
    while new.ndim > places.ndim and new.shape[0] == 1:
        new = new[0]
    while True:  # the same write, in each tensor that this one shares its elements with
        x._assign(assigned(x._core, places, new))
        if not x._origin or (base := x._origin.base()) is None:
            return x._refresh_views()
        if not x._origin.follows:
            x._refresh_views()
        x, places = base, x._origin.take(numbered(base._core)).flatten()[places]
