"""How are elements picked by positions that are themselves computed? By these ops.

Coordinates lie along the last axis: [[0, 2], [1, 1]] names the items x[0, 2] and x[1, 1].
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.autodiff import each, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops import indexing
from teachflow.ops.creation import zeros_like
from teachflow.ops.shapes import INT64, Shaped, identical, like_last, require, same
from teachflow_kernels import rearranging
from teachflow_kernels import selecting as kernels
from teachflow_kernels.arrays import Array, move


def index(x: Tensor, key: Sequence[Any]) -> Tensor:
    """`x[key]`, where any number in the key may be an integer tensor."""
    computed: list[Tensor] = []

    def settled(part: Any) -> Any:
        if isinstance(part, slice):
            return slice(settled(part.start), settled(part.stop), settled(part.step))
        if not isinstance(part, Tensor):
            return part
        if part.array is not None:
            return part.item()
        computed.append(part)
        return _COMPUTED

    key = tuple(map(settled, key))
    return _index(x, *computed, key=key) if computed else indexing.index(x, key=key)


_COMPUTED = "?"  # in a key, it stands for the next of the op's integer inputs


def _filled(key: tuple[Any, ...], numbers: Sequence[Array]) -> tuple[Any, ...]:
    remaining = (int(move(number, np)) for number in numbers)

    def fill(part: Any) -> Any:
        if isinstance(part, slice):
            return slice(fill(part.start), fill(part.stop), fill(part.step))
        return next(remaining) if part == _COMPUTED else part

    return tuple(map(fill, key))


def _indexed_shape(x: Shaped, *numbers: Shaped, key: tuple[Any, ...]) -> Spec:
    """Any size that depends on a computed bound is unknown."""
    loose = [isinstance(p, slice) and _COMPUTED in (p.start, p.stop, p.step) for p in key]
    plain = [slice(None) if vague else 0 if p == _COMPUTED else p for p, vague in zip(key, loose)]
    indexing.index.shape_rule(x, key=tuple(plain))
    sizes, axis = list(x.shape), 0
    for part, vague in zip(key, loose):
        if vague:
            sizes[axis] = None
        axis += (
            len(sizes) - sum(p not in (None, ...) for p in key) if part is ... else part is not None
        )
    spec = indexing.index.shape_rule(Spec(tuple(sizes), x.dtype), key=tuple(plain))
    assert isinstance(spec, Spec)
    return spec


def _taken_shape(x: Shaped, coordinates: Shaped) -> Spec:
    require("iu", coordinates)
    depth = coordinates.shape[-1] if coordinates.shape else None
    if not depth or depth > len(x.shape):
        raise ShapeError(
            f"{shape_text(coordinates.shape)} holds no positions in {shape_text(x.shape)}.",
            f"The last axis of the indices holds one position, of 1 to {len(x.shape)} numbers.",
        )
    return Spec((*coordinates.shape[:-1], *x.shape[depth:]), x.dtype)


def _put_shape(x: Shaped, coordinates: Shaped, items: Shaped) -> Spec:
    identical(_taken_shape(x, coordinates), items)
    return same(x)


_index: Op = Op(
    "dynamic_index",
    lambda x, *numbers, key: x[_filled(key, numbers)],
    _indexed_shape,
    each(lambda g, out, x, *numbers, key: _unindex(g, *numbers, x, key=key)),
)
_unindex: Op = Op(
    "dynamic_unindex",
    lambda part, *rest, key: rearranging.unindex(part, rest[-1], _filled(key, rest[:-1])),
    like_last,
    each(lambda g, out, part, *rest, key: _index(g, *rest[:-1], key=key)),
    shapes_from=-1,
)
positions = Op(
    "positions", kernels.positions, lambda mask: Spec((None, len(mask.shape)), INT64), flat
)
first_places = Op("first_places", kernels.first_places, lambda x: Spec(x.shape, INT64), flat)
take_nd: Op = Op(
    "take_nd",
    kernels.take_nd,
    _taken_shape,
    each(lambda g, out, x, coordinates: untake_nd(g, coordinates, x)),
    "{0}[{1}]",
)
untake_nd: Op = Op(
    "untake_nd",
    kernels.untake_nd,
    lambda items, coordinates, like: _put_shape(Spec(like.shape, items.dtype), coordinates, items),
    each(lambda g, out, items, coordinates, like: take_nd(g, coordinates)),
    shapes_from=2,
)
put_nd: Op = Op(
    "put_nd",
    kernels.put_nd,
    _put_shape,
    each(
        lambda g, out, x, coordinates, items: put_nd(g, coordinates, zeros_like(items)),
        None,
        lambda g, out, x, coordinates, items: take_nd(g, coordinates),
    ),
)
