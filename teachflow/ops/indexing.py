"""What does `x[1:3]` do? It picks some elements. Its gradient puts those back among zeros."""

from typing import Any

import numpy as np

from teachflow.core.autodiff import each
from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.core.literals import as_tensor
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.shapes import Shaped, like_last, require
from teachflow_kernels import rearranging as kernels


def take(table: Any, indices: Any) -> Tensor:
    """The rows of `table` at `indices`, as an embedding looks up its words.

    out[i] = table[indices[i]]
    gradient of table[row] = Σ g[i], over each i that took the row
    """
    return _take(table, as_tensor(indices) if isinstance(indices, int | list) else indices)


def _indexed_shape(x: Shaped, key: Any) -> Spec:
    items = list(key) if isinstance(key, tuple) else [key]
    for item in items:
        parts = [item.start, item.stop, item.step] if isinstance(item, slice) else [item]
        if not all(p is None or p is ... or isinstance(p, int | np.integer) for p in parts):
            raise WrongTypeError(
                "square brackets take whole numbers and slices.",
                "To pick rows by a tensor or a list, use ops.take.",
            )
    skipped = len(x.shape) - sum(item is not None and item is not ... for item in items)
    if skipped < 0:
        raise ShapeError(f"there are more indices than its {len(x.shape)} axes.")
    gap = items.index(...) if ... in items else len(items)
    items[gap : gap + 1] = [slice(None)] * skipped
    sizes: list[int | None] = []
    remaining = iter(x.shape)
    for item in items:
        size = 1 if item is None else next(remaining)
        if item is None or isinstance(item, slice):
            sizes.append(size and len(range(size)[item or slice(None)]))
        elif size is not None and not -size <= item < size:
            raise IndexError(f"there is no position {item} among {size}")
    return Spec(tuple(sizes), x.dtype)


def _taken_shape(table: Shaped, indices: Shaped) -> Spec:
    require("iu", indices)
    if not table.shape:
        raise ShapeError("a single number has no rows.")
    return Spec((*indices.shape, *table.shape[1:]), table.dtype)


index: Op = Op(
    "index", kernels.index, _indexed_shape, each(lambda g, out, x, key: _unindex(g, x, key=key))
)
_unindex: Op = Op(
    "unindex",
    kernels.unindex,
    like_last,
    each(lambda g, out, part, like, key: index(g, key=key)),
    shapes_from=1,
)
_take: Op = Op(
    "take",
    kernels.take,
    _taken_shape,
    each(lambda g, out, table, indices: _untake(g, indices, table)),
    "{0}[{1}]",
)
_untake: Op = Op(
    "untake",
    kernels.untake,
    like_last,
    each(lambda g, out, rows, indices, like: _take(g, indices)),
    shapes_from=2,
)
