"""What do square brackets do? What NumPy's do. To assign to items makes a new core Tensor.

Numbers and slices are one op. For any other key, each element's number in the flattened tensor
goes through that key, and so tells which elements are meant.
"""

import functools
import math
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import OutOfRangeError, UsageError
from teachflow.dialects.mindspore._tensor import Function, Tensor, as_type, operation, unwrap, wrap
from teachflow.dialects.mindspore.ops._arrays import stretched
from teachflow.graphs.nests import leaves
from teachflow.ops import composites, selecting


def _parts(key: Any) -> list[Any]:
    """The key, with a core Tensor for each tensor, list or array in it."""

    def converted(part: Any) -> Any:
        if isinstance(part, slice):
            return slice(*map(converted, (part.start, part.stop, part.step)))
        if isinstance(part, list | tuple | np.ndarray):
            return Tensor(part, None if len(leaves(part)) else "int64")._core
        return unwrap(part) if isinstance(part, Tensor | bool) else part

    return list(map(converted, key if isinstance(key, tuple) else (key,)))


def _is_array(part: Any) -> bool:
    return isinstance(part, core.Tensor) and bool(part.shape or part.dtype.kind not in "iu")


def _pick(x: core.Tensor, parts: list[Any]) -> core.Tensor:
    if not any(map(_is_array, parts)):
        return x[*parts]
    if None in x.shape or any(isinstance(p, core.Tensor) and p.array is None for p in parts):
        return _pick_in_graph(x, parts)
    key = tuple(part.numpy() if isinstance(part, core.Tensor) else part for part in parts)
    try:
        places = _numbers(x)[key]
    except IndexError as error:
        raise OutOfRangeError(f"{error}.".capitalize(), "Positions count from 0.") from None
    return ops.take(ops.reshape(x, [-1]), core.Tensor(places))


def _numbers(x: core.Tensor) -> Any:
    shape: Any = x.shape
    return np.arange(math.prod(shape)).reshape(shape)


def _pick_in_graph(x: core.Tensor, parts: list[Any]) -> core.Tensor:
    """The positions are computed too, so NumPy cannot be asked."""
    whole: list[Any] = [slice(None)] * (x.ndim - len(parts) + 1)
    parts = [each for part in parts for each in (whole if part is ... else [part])]
    axes = [i for i, part in enumerate(parts) if not isinstance(part, slice)]
    axis, (first, *others) = axes[0], parts[axes[0] : axes[-1] + 1]
    if isinstance(first, core.Tensor) and first.dtype.kind == "b" and len(parts) == 1:
        return selecting.take_nd(x, selecting.positions(first))
    picks = [core.Tensor(part) if isinstance(part, int) else part for part in (first, *others)]
    if not all(isinstance(part, core.Tensor) and part.dtype.kind in "iu" for part in picks):
        raise UsageError(
            "In a graph, computed positions must stand side by side.",
            "Index in two steps, or use ops.gather or ops.where.",
        )
    x = x[*[part if isinstance(part, slice) else slice(None) for part in parts]]
    picks = [as_type(part, "int64") for part in picks]
    picks = [ops.where(part < 0, part + size, part) for part, size in zip(picks, x.shape[axis:])]
    blank = sum(map(ops.zeros_like, picks))  # of the shape that they all broadcast to
    coordinates = composites.stack([part + blank for part in picks], -1)
    x = composites.bring_forward(x, 0, axis, axis + len(picks))
    taken = selecting.take_nd(x, coordinates)  # (*positions, *sliced axes, *the rest)
    return composites.bring_forward(taken, 0, coordinates.ndim - 1, coordinates.ndim - 1 + axis)


def getitem(x: Tensor, key: Any) -> Tensor:
    parts = _parts(key)
    view: Tensor = _getitem(x, parts)
    follows = not any(map(_is_array, parts))
    return x._share_with(view, lambda base: _pick(base, parts), follows)


_getitem = operation(lambda x, parts: _pick(x._core, parts), "getitem")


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
    old, parts = x._core, _parts(key)
    new = Tensor(value, x.dtype)._core
    is_mask = isinstance(key, Tensor) and key._core.dtype.kind == "b" and key.shape == old.shape
    if is_mask and not new.shape and not x._origin:
        x._assign(ops.where(key._core, new, old))
        return x._refresh_views()
    places = _pick(core.Tensor(_numbers(old)), parts)
    while new.ndim > places.ndim and new.shape[0] == 1:
        new = new[0]
    _put(x, ops.reshape(places, [-1]), ops.reshape(stretched(new, places.shape), [-1]))


def _put(x: Tensor, places: core.Tensor, items: core.Tensor) -> None:
    """Write at these places of the flattened tensor, and in all that shares them."""
    while True:
        flat = selecting.put_nd(ops.reshape(x._core, [-1]), ops.reshape(places, [-1, 1]), items)
        x._assign(ops.reshape(flat, x.shape))
        if not x._origin or (base := x._origin.base()) is None:
            return x._refresh_views()
        if not x._origin.follows:
            x._refresh_views()
        in_base = x._origin.take(core.Tensor(_numbers(base._core)))
        x, places = base, ops.take(ops.reshape(in_base, [-1]), places)
