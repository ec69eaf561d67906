"""What does ONNX call the ops that move, pick and make elements?

The batch size is open, so wherever it matters the file asks for it with `Shape`, on each run.
"""

from typing import Any

import numpy as np

from teachflow.core.errors import Shape
from teachflow.core.tensor import Tensor
from teachflow.exporting.graph import Graph, Rule, Untranslatable, Value, number
from teachflow_kernels.arrays import Axes

_FAR = 2**62  # a slice's bound that lies past the end of any axis


def _listed(axes: Any) -> list[int]:
    return [int(axis) for axis in np.atleast_1d(axes)]


def _reshape(graph: Graph, x: Tensor, shape: Shape) -> Value:
    if None not in shape:
        return graph.add("Reshape", x, _listed(shape), allowzero=int(0 in shape))
    return graph.add("Reshape", x, [size or 0 for size in shape])  # in ONNX, 0 keeps a size


def _squeeze(graph: Graph, x: Value, axis: Any) -> Value:
    return graph.add("Squeeze", x, _listed(axis)) if _listed(axis) else x  # none would mean all


def _expand_dims(graph: Graph, x: Value, axis: Any) -> Value:
    return graph.add("Unsqueeze", x, _listed(axis)) if _listed(axis) else x


def _transpose(graph: Graph, x: Tensor, axes: tuple[int, ...]) -> Value:
    return graph.add("Transpose", x, perm=[axis % x.ndim for axis in axes]) if axes else x


def _split(graph: Graph, x: Tensor, sizes: int | tuple[int, ...], axis: int) -> list[str]:
    if isinstance(sizes, int):
        return graph.add_many(sizes, "Split", x, axis=axis, num_outputs=sizes)
    return graph.add_many(len(sizes), "Split", x, sizes, axis=axis)


def _index(graph: Graph, x: Tensor, key: Any) -> Value:
    """Slice every axis, drop those that a number picked from, and add those that None asked for."""
    items = list(key) if isinstance(key, tuple) else [key]
    skipped = x.ndim - sum(item is not None and item is not ... for item in items)
    gap = items.index(...) if ... in items else len(items)
    items[gap : gap + 1] = [slice(None)] * skipped
    old = [item for item in items if item is not None]
    new = [item for item in items if item is None or isinstance(item, slice)]
    cuts = [(*_bounds(item, x.shape[axis]), axis) for axis, item in enumerate(old)]
    starts, stops, steps, axes = np.array(cuts, "int64").reshape(-1, 4).T
    cut = graph.add("Slice", x, starts, stops, axes, steps) if cuts else x
    kept = _squeeze(graph, cut, [i for i, item in enumerate(old) if not isinstance(item, slice)])
    return _expand_dims(graph, kept, [i for i, item in enumerate(new) if item is None])


def _bounds(item: int | slice, size: int | None) -> tuple[int, int, int]:
    if not isinstance(item, slice):
        return item, item + 1 or _FAR, 1
    if size is not None and not range(size)[item]:  # ONNX would pull a start back into range
        return 0, 0, 1
    step = item.step or 1
    start, stop = (0, _FAR) if step > 0 else (-1, -_FAR)
    return (
        start if item.start is None else item.start,
        stop if item.stop is None else item.stop,
        step,
    )


def _one_hot(graph: Graph, labels: Tensor, depth: int, dtype: Any, **checks: Any) -> Value:
    column = graph.add("Unsqueeze", graph.cast(labels, "int64"), [-1])
    return graph.cast(graph.add("Equal", column, range(depth)), dtype)


def _top_positions(graph: Graph, x: Tensor, k: int | None) -> Value:
    if k is None:
        raise Untranslatable("along an axis of open size", "Declare the size of the last axis.")
    wide = x if x.dtype.kind == "f" else graph.cast(x, "int64")
    return graph.add_many(2, "TopK", wide, [k])[1]


def _fill(graph: Graph, shape: Value, value: float, dtype: Any, **unused: Any) -> Value:
    return graph.add("Expand", np.full((), value, dtype), shape)


def _fill_along(graph: Graph, like: Tensor, shape: Shape, axis: int, **what: Any) -> Value:
    size = graph.add("Gather", graph.add("Shape", like), [axis])
    sizes = graph.add("Concat", *(size if n is None else [n] for n in shape), axis=0)
    return _fill(graph, sizes, **what)


def filled_like(graph: Graph, x: Tensor, value: float) -> Value:
    return graph.add("Expand", number(value, x), graph.add("Shape", x))


def _spread(graph: Graph, x: Tensor, like: Tensor, axis: Axes, keepdims: bool) -> Value:
    kept = x if axis is None or keepdims else _expand_dims(graph, x, axis)
    return graph.add("Expand", kept, graph.add("Shape", like))


RULES: dict[str, Rule] = {
    "reshape": _reshape,
    "dynamic_reshape": lambda graph, x, sizes, known: graph.add(
        "Reshape", x, graph.cast(sizes, "int64"), allowzero=1
    ),
    "expand_dims": _expand_dims,
    "squeeze": _squeeze,
    "transpose": _transpose,
    "matrix_transpose": lambda graph, x: _transpose(graph, x, (*range(x.ndim - 2), -1, -2)),
    "concat": lambda graph, *parts, axis: graph.add("Concat", *parts, axis=axis),
    "split": _split,
    "index": _index,
    "take": lambda graph, table, rows: graph.add("Gather", table, graph.cast(rows, "int64")),
    "take_nd": lambda graph, x, places: graph.add("GatherND", x, graph.cast(places, "int64")),
    "pick": lambda graph, x, positions: graph.add("GatherElements", x, positions, axis=-1),
    "one_hot": _one_hot,
    "top_positions": _top_positions,
    "shape_of": lambda graph, x: graph.add("Shape", x),
    "fill": _fill,
    "dynamic_fill": lambda graph, sizes, **what: _fill(graph, graph.cast(sizes, "int64"), **what),
    "fill_along": _fill_along,
    "zeros_like": lambda graph, x: filled_like(graph, x, 0),
    "ones_like": lambda graph, x: filled_like(graph, x, 1),
    "arange": lambda graph, *bounds, length: graph.add("Range", *bounds),
    "spread": _spread,
}
