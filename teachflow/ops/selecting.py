"""Ops that pick elements by coordinates, or put them there.

Coordinates lie along the last axis: [[0, 2], [1, 1]] names the items x[0, 2] and x[1, 1].
"""

from teachflow.core.autodiff import each, flat
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.composites import bring_forward, move_axis
from teachflow.ops.creation import zeros_like
from teachflow.ops.dynamic import arange, broadcast_to, sizes_of
from teachflow.ops.indexing import take
from teachflow.ops.rearranging import concat
from teachflow.ops.shapes import INT64, Shaped, checked_axis, differ, identical, require, same
from teachflow_kernels import selecting as kernels


def gather(x: Tensor, indices: Tensor, axis: int, batch: int = 0) -> Tensor:
    """The items at these positions along an axis. The first `batch` axes go in step."""
    axis = checked_axis(axis, x.ndim)
    if not 0 <= batch <= axis:
        raise ShapeError(f"there is no room for {batch} batch axes before axis {axis}.")
    front = move_axis(x, axis, batch)
    taken = gather_nd(front, indices[..., None], batch) if batch else take(front, indices)
    return bring_forward(taken, batch, indices.ndim, indices.ndim + axis - batch)


def gather_nd(x: Tensor, coordinates: Tensor, batch: int = 0) -> Tensor:
    """`take_nd`, in which each item's own position in the batch goes before its coordinates."""
    if not batch:
        return take_nd(x, coordinates)
    if not 0 < batch < coordinates.ndim or any(map(differ, x.shape[:batch], coordinates.shape)):
        raise ShapeError(f"the tensor and the indices must have the same first {batch} sizes.")
    sizes = [*sizes_of(coordinates)[:-1], 1]
    counts = [arange(sizes[i])[..., *[None] * (len(sizes) - i - 1)] for i in range(batch)]
    own = [broadcast_to(count.astype(coordinates.dtype), sizes) for count in counts]
    return take_nd(x, concat([*own, coordinates], -1))


def numbered(x: Tensor) -> Tensor:
    """Each element's place in `x.flatten()`. Indexed as `x` would be, it tells which are meant."""
    return arange(x.size).reshape(x.shape)


def assigned(x: Tensor, places: Tensor, values: Tensor) -> Tensor:
    """A copy in which the elements at these places of `numbered(x)` have new values."""
    items = broadcast_to(values, sizes_of(places)).flatten()
    return put_nd(x.flatten(), places.reshape(-1, 1), items).reshape(x.shape)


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
