"""Sorting, repeating, padding and picking elements."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import operation, unwrap
from teachflow.dialects.mindspore.ops._arrays import gather, sizes, split, stretched
from teachflow.dialects.mindspore.ops._maths import plain
from teachflow.ops import composites, dynamic, selecting
from teachflow.ops.indexing import along
from teachflow.ops.shapes import broadcast_shapes, checked_axis


@operation
def sort(input_x: Any, axis: int = -1, descending: bool = False) -> tuple[Any, Any]:
    """The sorted elements, and where each was."""
    return ops.sort(unwrap(input_x), axis, descending), argsort(input_x, axis, descending)


@operation
def argsort(input: Any, axis: int = -1, descending: bool = False) -> Tensor:
    return ops.argsort(unwrap(input), axis, descending).astype("int32")


@operation
def meshgrid(*inputs: Any, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Each vector, stretched over the grid of all. With "xy" the first runs along axis 1."""
    axes = list(range(len(inputs)))
    if one_of("indexing", indexing, ["xy", "ij"]) == "xy":
        axes[:2] = axes[1::-1]
    shape = tuple(len(inputs[axis]) for axis in axes)
    shapes = ([-1 if other == axis else 1 for other in range(len(axes))] for axis in axes)
    return tuple(stretched(unwrap(x).reshape(own), shape) for x, own in zip(inputs, shapes))


@operation
def nonzero(input: Any, *, as_tuple: bool = False) -> Any:
    """A row of coordinates for each element that is not 0, or else a vector for each axis."""
    found = selecting.positions(unwrap(input).astype("bool"))
    return tuple(found.T) if as_tuple else found


@operation
def masked_select(input: Any, mask: Any) -> Tensor:
    shape = broadcast_shapes(input.shape, mask.shape)
    return stretched(unwrap(input), shape)[stretched(unwrap(mask), shape)]


@operation
def index_select(input: Any, axis: int, index: Any) -> Any:
    return gather(input, index, axis)


@operation
def gather_elements(input: Any, dim: int, index: Any) -> Tensor:
    """In place of each element of `index`, the element of `input` at that position along `dim`."""
    x, picks = unwrap(input), unwrap(index)
    if picks.ndim != x.ndim:
        raise ShapeError(f"An index of shape {picks.shape} has not the axes of {x.shape}.")
    key: list[Any] = list(np.indices(sizes(picks.shape), sparse=True))
    key[checked_axis(dim, x.ndim)] = picks
    return x[tuple(key)]


@operation
def unsorted_segment_sum(input_x: Any, segment_ids: Any, num_segments: int) -> Tensor:
    """The total of the rows that have each id."""
    x, ids = unwrap(input_x), unwrap(segment_ids)
    like = dynamic.blank(sizes((num_segments, *x.shape[ids.ndim :])))
    return selecting.untake_nd(x, ids[..., None], like)


@operation
def repeat_interleave(input: Any, repeats: Any, axis: int | None = None) -> Tensor:
    """Each item several times in a row. Without an axis, the tensor is flattened first."""
    x, axis = (unwrap(input).flatten(), 0) if axis is None else (unwrap(input), axis)
    length, counts = dynamic.size_along(x, axis), sizes(repeats)
    if len(counts) not in (1, length) or min(counts) < 0:
        raise ShapeError(f"It needs one count of 0 or more, or one for each of {length} items.")
    return along(x, axis, np.arange(length).repeat(counts))


@operation
def repeat_elements(x: Any, rep: int, axis: int = 0) -> Any:
    return repeat_interleave(x, rep, axis)


@operation
def chunk(input: Any, chunks: int, axis: int = 0) -> Any:
    """So many parts, or fewer, of which the last may be smaller."""
    length = dynamic.size_along(unwrap(input), axis)
    return split(input, -(-length // whole_number("chunks", chunks)), axis)


@operation
def flip(input: Any, dims: Any) -> Tensor:
    return composites.flip(unwrap(input), sizes(dims))


@operation
def tril(input: Any, diagonal: int = 0) -> Tensor:
    return ops.tril(unwrap(input), diagonal)


@operation
def triu(input: Any, diagonal: int = 0) -> Tensor:
    return ops.triu(unwrap(input), diagonal)


@operation
def pad(input_x: Any, padding: Any, mode: str = "constant", value: Any = None) -> Tensor:
    """`padding` is (before, after) for the last axis, then for the one before it, and so on."""
    x, amounts = unwrap(input_x), sizes(padding)
    pairs = [amounts[start : start + 2] for start in range(0, len(amounts), 2)][::-1]
    way = _MODES[one_of("mode", mode, list(_MODES))]
    widths = [(0, 0)] * (x.ndim - len(pairs)) + pairs
    return ops.pad(x, widths, way, **{} if value is None else {"constant_values": plain(value)})


_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge"}
gather_d = gather_elements

__all__ = [
    "argsort", "chunk", "flip", "gather_d", "gather_elements", "index_select", "masked_select",
    "meshgrid", "nonzero", "pad", "repeat_elements", "repeat_interleave", "sort", "tril", "triu",
    "unsorted_segment_sum",
]  # fmt: skip
