"""Ops that pick elements by coordinates, or put them there.

Coordinates lie along the last axis: [[0, 2], [1, 1]] names the items x[0, 2] and x[1, 1].
"""

from teachflow.core.autodiff import each, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec
from teachflow.ops.creation import zeros_like
from teachflow.ops.shapes import INT64, Shaped, identical, require, same
from teachflow_kernels import selecting as kernels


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
