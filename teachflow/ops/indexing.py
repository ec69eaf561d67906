"""Square brackets, with all of NumPy's kinds of index. Gradients go back to what was picked.

>>> x = Tensor([[1, 2, 3], [4, 5, 6]])
>>> x[[0, 1], [2, 0]].tolist(), x[x > 4].tolist(), x[None, -1, ::2].tolist()
([3, 4], [5, 6], [[4, 6]])

Numbers and slices are a setting of the op, its `key`. Each tensor in the brackets is an input.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from teachflow.core.autodiff import each
from teachflow.core.errors import (
    OutOfRangeError,
    Shape,
    ShapeError,
    UsageError,
    WrongTypeError,
    shape_text,
)
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.shapes import Shaped, broadcast_shapes, checked_axis, differ, like_last, require
from teachflow_kernels import indexing as kernels
from teachflow_kernels import rearranging


class BadIndexError(ShapeError, IndexError):
    """What stands in square brackets cannot pick from this tensor. NumPy raises IndexError."""


def index(x: Any, key: Any) -> Tensor:
    """`x[key]`."""
    computed: list[Tensor] = []

    def settled(item: Any) -> Any:
        if item is None or item is ... or type(item) is int:
            return item
        if type(item) is slice:
            return slice(settled(item.start), settled(item.stop), settled(item.step))
        if isinstance(item, np.integer):
            return int(item)
        tensor = _as_indices(item)
        if tensor.array is not None and not tensor.shape and tensor.dtype.kind in "iu":
            return tensor.item()
        computed.append(tensor)
        return kernels.COMPUTED

    key = tuple(map(settled, key)) if isinstance(key, tuple) else settled(key)
    return _index(x, *computed, key=key)


def along(x: Tensor, axis: int, item: Any) -> Tensor:
    """`x[:, :, item]`, for axis 2."""
    return index(x, (*[slice(None)] * checked_axis(axis, x.ndim), item))


def take(table: Any, indices: Any) -> Tensor:
    """The rows of `table` at `indices`, as an embedding looks up its words.

    out[i] = table[indices[i]]
    gradient of table[row] = Σ g[i], over each i that took the row
    """
    return _take(table, as_tensor(indices) if isinstance(indices, int | list) else indices)


def _as_indices(item: Any) -> Tensor:
    if isinstance(item, str):
        raise WrongTypeError(
            f"A tensor has no named columns, such as {item!r:.40}.", "Use a position: x[:, 0]."
        )
    tensor = as_tensor(item)
    is_empty_list = isinstance(item, list | tuple | range) and 0 in tensor.shape
    return Tensor(item, "int64") if is_empty_list else tensor


def _indexed_shape(x: Shaped, *computed: Shaped, key: Any) -> Spec:
    pairs = kernels.spelled_out(key, computed, len(x.shape))
    items = [item for _, item in pairs]
    if sum(map(kernels.axes_covered, items)) > len(x.shape):
        raise BadIndexError(f"there are more indices than its {len(x.shape)} axes.")
    if sum(item is ... for item in items) > 1:
        raise UsageError("only one ... can stand in square brackets.")
    sizes: list[int | None] = []
    picks: list[Shape] = [()]
    for axis, item in pairs:
        if item is None or type(item) is slice:
            sizes.append(1 if item is None else _sliced_size(x.shape[axis], item))
        elif item is not ...:
            picks.append(_picked_shape(x, axis, item))
    if computed:
        at = place_of_picks(items)
        sizes[at:at] = reduce(broadcast_shapes, picks)
    return Spec(tuple(sizes), x.dtype)


def place_of_picks(items: Sequence[Any]) -> int:
    """Where the axes of the index arrays go: in their place if they are neighbours, else first."""
    kept = [item is None or type(item) is slice for item in items]
    picks = [place for place, item in enumerate(items) if not kept[place] and item is not ...]
    are_neighbours = bool(picks) and picks[-1] - picks[0] < len(picks)
    return sum(kept[: picks[0]]) if are_neighbours else 0


def _sliced_size(size: int | None, item: slice) -> int | None:
    for bound in (item.start, item.stop, item.step):
        if bound is not None and not isinstance(bound, int | np.integer):
            if bound.shape or bound.dtype.kind not in "iu":
                raise WrongTypeError("a slice's bounds are whole numbers.", "Divide with //.")
            size = None
    return size and len(range(size)[item])


def _picked_shape(x: Shaped, axis: int, item: Any) -> Shape:
    if isinstance(item, int | np.integer):
        if (size := x.shape[axis]) is not None and not -size <= item < size:
            raise OutOfRangeError(
                f"there is no position {item} among {size}.",
                "Positions count from 0." if item == size else "",
            )
        return ()
    if not kernels.is_mask(item):
        if item.dtype.kind not in "iu":
            raise BadIndexError(f"positions are integers, not {item.dtype}.", "Cast to int64.")
        return tuple(item.shape)
    covered = x.shape[axis : axis + len(item.shape)]
    if any(map(differ, item.shape, covered)):
        raise BadIndexError(
            f"a mask of shape {shape_text(item.shape)} does not fit {shape_text(covered)}.",
            "Give one true or false for each row, or for each element.",
        )
    return (None,)


def _taken_shape(table: Shaped, indices: Shaped) -> Spec:
    require("iu", indices)
    if not table.shape:
        raise ShapeError("a single number has no rows.")
    return Spec((*indices.shape, *table.shape[1:]), table.dtype)


_index: Op = Op(
    "index",
    kernels.index,
    _indexed_shape,
    each(lambda g, out, x, *computed, key: _unindex(g, *computed, x, key=key)),
)
_unindex: Op = Op(
    "unindex",
    kernels.unindex,
    like_last,
    each(lambda g, out, part, *others, key: _index(g, *others[:-1], key=key)),
    shapes_from=-1,
)
_take: Op = Op(
    "take",
    rearranging.take,
    _taken_shape,
    each(lambda g, out, table, indices: _untake(g, indices, table)),
    "{0}[{1}]",
)
_untake: Op = Op(
    "untake",
    rearranging.untake,
    like_last,
    each(lambda g, out, rows, indices, like: _take(g, indices)),
    shapes_from=2,
)
