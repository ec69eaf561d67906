"""Picking elements out or putting them in: by positions, by a mask or by their order."""

import builtins
from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import axis_in, one_int, sizes_in, whole
from teachflow.dialects.tensorflow._tensor import masked, operation, unwrap, unwrap_alike
from teachflow.dialects.tensorflow.dtypes import core_dtype, int32
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import selecting
from teachflow.ops.dynamic import blank, size_along
from teachflow.ops.functions import as_dtype


@operation
def gather(
    params: Any, indices: Any, validate_indices: Any = None, axis: Any = None, batch_dims: int = 0
) -> Tensor:
    """The items at these positions along an axis. The first `batch_dims` axes go in step."""
    x, picks = unwrap(params), whole(indices, "The indices")
    batch = batch_dims + picks.ndim if batch_dims < 0 else batch_dims
    return selecting.gather(x, picks, one_int(batch if axis is None else axis), batch)


@operation
def gather_nd(params: Any, indices: Any, batch_dims: int = 0) -> Tensor:
    """The items whose coordinates lie along the last axis of `indices`."""
    return selecting.gather_nd(unwrap(params), whole(indices, "The indices"), batch_dims)


@operation
def boolean_mask(tensor: Any, mask: Any, axis: Any = None) -> Tensor:
    """The items at which the mask is true. It covers the axes from `axis` on."""
    x = unwrap(tensor)
    return masked(x, as_dtype(unwrap(mask), bool), 0 if axis is None else axis_in(axis, x.ndim))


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
    x, starts, sizes = unwrap(input_), sizes_in(begin, "begin"), sizes_in(size, "size")
    if not len(starts) == len(sizes) == x.ndim:
        raise invalid(f"slice needs a begin and a size for each of the {x.ndim} axes.")
    key = []
    for axis, (start, count, length) in enumerate(zip(starts, sizes, x.shape)):
        first, many = (0 if isinstance(n, Tensor) else n for n in (start, count))
        if first < 0 or many < -1 or (length is not None and first + max(many, 0) > length):
            raise invalid(f"Axis {axis} has size {length}: it has no {many} items from {first}.")
        key.append(builtins.slice(start, None if many == -1 else start + count))
    return x[*key]


@operation
def scatter_nd(indices: Any, updates: Any, shape: Any) -> Tensor:
    """The updates at their coordinates, among zeros. Those at one place add up."""
    coordinates = whole(indices, "The indices")
    return selecting.untake_nd(unwrap(updates), coordinates, blank(sizes_in(shape)))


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
    is_first = places == ops.arange(size_along(x, 0))
    numbers = ops.cumsum(is_first.astype(core_dtype(out_idx)), 0) - 1
    return Unique(x[is_first], numbers[places])


@operation
def sort(values: Any, axis: Any = -1, direction: str = "ASCENDING") -> Tensor:
    return ops.sort(unwrap(values), one_int(axis), _descends(direction))


@operation
def argsort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", stable: bool = False
) -> Tensor:
    """The positions that would sort the elements. Equal ones keep their order."""
    return ops.argsort(unwrap(values), one_int(axis), _descends(direction)).astype("int32")


def _descends(direction: str) -> bool:
    return bool(one_of("direction", direction, ["ASCENDING", "DESCENDING"]) == "DESCENDING")


class TopKV2(NamedTuple):
    values: Any
    indices: Any


@operation
def top_k(input: Any, k: Any = 1, sorted: bool = True, index_type: Any = int32) -> TopKV2:
    """The k largest elements of each row, largest first, and their positions."""
    x, count = unwrap(input), one_int(k, "k")
    if count < 0:
        raise invalid(f"k must be 0 or more, not {count}.")
    values, places = ops.top_k(x, count) if count else (x[..., :0], x[..., :0])
    return TopKV2(values, places.astype(core_dtype(index_type)))


__all__ = [
    "argsort", "boolean_mask", "gather", "gather_nd", "scatter_nd", "slice", "sort",
    "tensor_scatter_nd_update", "unique", "where",
]  # fmt: skip
