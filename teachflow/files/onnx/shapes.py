"""ONNX rules for the ops that move, pick and make elements.

The batch size is open, so wherever it matters the file asks for it with `Shape`, on each run.
"""

from typing import Any

import numpy as np

from teachflow.core.errors import Shape
from teachflow.core.tensor import Tensor
from teachflow.files.onnx.graph import Graph, Rule, Untranslatable, Value, in_float32, number
from teachflow_kernels.arrays import Axes


def _listed(axes: Any) -> list[int]:
    return [int(axis) for axis in np.atleast_1d(axes)]


def _reshape(graph: Graph, x: Tensor, shape: Shape) -> Value:
    if None not in shape:
        return graph.add("Reshape", x, _listed(shape), allowzero=int(0 in shape))
    if 0 in shape:
        raise Untranslatable("with both None and 0 in its shape", "Give every size.")
    return graph.add("Reshape", x, [size or 0 for size in shape])  # in ONNX, 0 keeps a size


def _squeeze(graph: Graph, x: Value, axis: Any) -> Value:
    return graph.add("Squeeze", x, _listed(axis)) if _listed(axis) else x  # none would mean all


def _expand_dims(graph: Graph, x: Value, axis: Any) -> Value:
    return graph.add("Unsqueeze", x, _listed(axis)) if _listed(axis) else x


def _transpose(graph: Graph, x: Tensor, axes: tuple[int, ...]) -> Value:
    return graph.add("Transpose", x, perm=[axis % x.ndim for axis in axes]) if axes else x


def _split(graph: Graph, x: Tensor, sizes: int | tuple[int, ...], axis: int) -> list[str]:
    if isinstance(sizes, int):
        if x.shape[axis] is None:  # ONNX would make the last part shorter
            size = graph.add("Gather", graph.add("Shape", x), [axis])
            x = graph.failing_if(graph.add("Mod", size, [sizes]), x, "leaves a remainder")
        return graph.add_many(sizes, "Split", x, axis=axis, num_outputs=sizes)
    return graph.add_many(len(sizes), "Split", x, sizes, axis=axis)


def _indices(graph: Graph, indices: Tensor) -> Value:
    """ONNX would count a negative one from the end."""
    wide = graph.cast(indices, "int64")
    return graph.failing_if(graph.add("Less", wide, np.int64(0)), wide, "has an index below 0")


def _one_hot(
    graph: Graph, labels: Tensor, depth: int, dtype: Any, allow_out_of_range: bool
) -> Value:
    classes = graph.constant(np.arange(depth, dtype="int64"))
    known: Value = graph.cast(labels, "int64")
    if not allow_out_of_range:
        known = graph.add("Gather", classes, _indices(graph, labels))
    return graph.cast(graph.add("Equal", graph.add("Unsqueeze", known, [-1]), classes), dtype)


def _arange(graph: Graph, start: Tensor, limit: Tensor, step: Tensor, length: int | None) -> Value:
    """ONNX's Range adds the step again and again, so its rounding errors pile up."""
    count: Value = np.int64(length or 0)
    if length is None:
        step = graph.failing_if(graph.add("Equal", step, number(0, step)), step, "has a step of 0")
        first, last, stride = (graph.cast(x, "float64") for x in (start, limit, step))
        steps = graph.add("Div", graph.add("Sub", last, first), stride)
        count = graph.cast(graph.add("Ceil", steps), "int64")
    numbers = graph.cast(graph.add("Range", np.int64(0), count, np.int64(1)), start.dtype)
    return graph.add("Add", start, graph.add("Mul", numbers, step))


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
    "take": lambda graph, table, rows: graph.add("Gather", table, _indices(graph, rows)),
    "take_nd": lambda graph, x, places: graph.add("GatherND", x, _indices(graph, places)),
    "pick": lambda graph, x, positions: graph.add("GatherElements", x, positions, axis=-1),
    "one_hot": _one_hot,
    "shape_of": lambda graph, x: graph.add("Shape", x),
    "fill": _fill,
    "dynamic_fill": lambda graph, sizes, **what: _fill(graph, graph.cast(sizes, "int64"), **what),
    "fill_along": _fill_along,
    "zeros_like": lambda graph, x: filled_like(graph, x, 0),
    "ones_like": lambda graph, x: filled_like(graph, x, 1),
    "arange": in_float32(_arange),
    "spread": _spread,
}
