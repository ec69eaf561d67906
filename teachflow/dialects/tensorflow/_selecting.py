"""How are some elements picked out, or put in? By positions, or by a mask."""

import builtins
from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import _operators
from teachflow.dialects.tensorflow._shaping import arange, axis_in, filled, moved
from teachflow.dialects.tensorflow._static import all_sizes, blank, known, whole
from teachflow.dialects.tensorflow._tensor import operation, unwrap, unwrap_alike, wrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, int32
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import reductions, selecting
from teachflow.ops.composites import bring_forward
from teachflow.ops.shapes import differ


@operation
def gather(
    params: Any, indices: Any, validate_indices: Any = None, axis: Any = None, batch_dims: int = 0
) -> Tensor:
    """The items at these positions along an axis. The first `batch_dims` axes go in step."""
    x, picks = unwrap(params), whole(indices, "The indices")
    batch = batch_dims + picks.ndim if batch_dims < 0 else batch_dims
    axis = axis_in(batch if axis is None else axis, x.ndim)
    if batch > axis:
        raise invalid(f"batch_dims is {batch}, so the axis must be {batch} or more.")
    front = moved(x, axis, batch)
    taken = _in_step(front, picks[..., None], batch) if batch else ops.take(front, picks)
    return bring_forward(taken, batch, picks.ndim, picks.ndim + axis - batch)


@operation
def gather_nd(params: Any, indices: Any, batch_dims: int = 0) -> Tensor:
    """The items whose coordinates lie along the last axis of `indices`."""
    x, coordinates = unwrap(params), whole(indices, "The indices")
    return _in_step(x, coordinates, batch_dims) if batch_dims else selecting.take_nd(x, coordinates)


def _in_step(x: Tensor, coordinates: Tensor, batch: int) -> Tensor:
    """Put each item's own position in the batch before its coordinates."""
    if not 0 <= batch < coordinates.ndim or any(map(differ, x.shape[:batch], coordinates.shape)):
        raise invalid(f"The tensor and the indices must have the same first {batch} sizes.")
    sizes = [*all_sizes(coordinates)[:-1], 1]
    counts = [arange(sizes[i])[(..., *[None] * (len(sizes) - i - 1))] for i in range(batch)]
    own = [filled(sizes, ops.cast(count, coordinates.dtype)) for count in counts]
    return selecting.take_nd(x, ops.concat([*own, coordinates], -1))


@operation
def boolean_mask(tensor: Any, mask: Any, axis: Any = None) -> Tensor:
    """The items at which the mask is true. It covers the axes from `axis` on."""
    x, keep = unwrap(tensor), unwrap(mask)
    axis = 0 if axis is None else axis_in(axis, x.ndim)
    front = bring_forward(x, 0, axis, min(axis + keep.ndim, x.ndim))
    return moved(_operators.masked(front, keep), 0, axis)


@operation
def where(condition: Any, x: Any = None, y: Any = None) -> Tensor:
    """`x` where the condition holds, and `y` elsewhere. Without them, where it holds."""
    if x is None and y is None:
        return selecting.positions(unwrap(condition))
    if x is None or y is None:
        raise UsageError("where needs both x and y, or neither.")
    return ops.where(unwrap(condition, "bool"), *unwrap_alike(x, y))


@operation
def slice(input_: Any, begin: Any, size: Any) -> Tensor:
    """The block of this size that starts at `begin`. A size of -1 takes the rest."""
    x, starts, sizes = unwrap(input_), whole(begin, "begin"), whole(size, "size")
    if not starts.shape == sizes.shape == (x.ndim,):
        raise invalid(f"slice needs a begin and a size for each of the {x.ndim} axes.")
    key = []
    for axis, (start, count, length) in enumerate(zip(known(starts), known(sizes), x.shape)):
        reach = (start or 0) + max(count or 0, 0)
        if (start or 0) < 0 or (count or 0) < -1 or (length is not None and reach > length):
            raise invalid(f"Axis {axis} has size {length}: it has no {count} items from {start}.")
        start = starts[axis] if start is None else start
        stop = None if count == -1 else start + (sizes[axis] if count is None else count)
        key.append(builtins.slice(start, stop))
    return x[*key]


@operation
def scatter_nd(indices: Any, updates: Any, shape: Any) -> Tensor:
    """The updates at their coordinates, among zeros. Those at one place add up."""
    return selecting.untake_nd(unwrap(updates), whole(indices, "The indices"), blank(shape))


@operation
def tensor_scatter_nd_update(tensor: Any, indices: Any, updates: Any) -> Tensor:
    """A copy in which the items at these coordinates are replaced."""
    x, items = unwrap_alike(tensor, updates)
    return selecting.put_nd(x, whole(indices, "The indices"), items)


class Unique(NamedTuple):
    y: Any
    idx: Any


@operation
def unique(x: Any, out_idx: Any = int32) -> Unique:
    """The different elements as they first appear, and which of them each element is."""
    x = unwrap(x)
    if x.ndim != 1:
        raise invalid(f"unique needs a vector, not shape {x.shape}.", "Use tf.reshape(x, [-1]).")
    places = selecting.first_places(x)
    is_first = ops.cast(places, "int32") == arange(all_sizes(x)[0])
    numbers = reductions.cumsum(ops.cast(is_first, core_dtype(out_idx))) - 1
    return Unique(wrap(_operators.masked(x, is_first)), wrap(ops.take(numbers, places)))


__all__ = [
    "boolean_mask", "gather", "gather_nd", "scatter_nd", "slice", "tensor_scatter_nd_update",
    "unique", "where",
]  # fmt: skip
