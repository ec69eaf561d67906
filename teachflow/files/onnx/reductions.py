"""ONNX rules for the ops that combine or rank the elements along an axis.

ONNX's own operators pass over a NaN, give an empty axis a value, and add in the input's dtype.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.files.onnx.graph import Graph, Rule, Untranslatable, Value, number
from teachflow_kernels.arrays import Axes
from teachflow_kernels.precision import accumulator

_EXACT = 2**53  # float64 holds every integer below this


def _axes(x: Tensor, axis: Axes) -> list[int]:
    return [int(a) % x.ndim for a in (range(x.ndim) if axis is None else np.atleast_1d(axis))]


def _along(rule: Callable[..., Value], graph: Graph, x: Tensor, axis: Axes, keepdims: bool) -> Any:
    axes = _axes(x, axis)
    return rule(graph, x, axes, int(keepdims)) if axes else x  # to ONNX, no axes mean all of them


def _count(graph: Graph, x: Tensor, axes: Sequence[int]) -> Value:
    return graph.add("ReduceProd", graph.add("Gather", graph.add("Shape", x), axes), keepdims=0)


def not_empty(graph: Graph, x: Tensor, axes: Sequence[int]) -> Tensor:
    if all(x.shape[axis] for axis in axes):
        return x
    return graph.failing_if(graph.add("Equal", _count(graph, x, axes), np.int64(0)), x, "is empty")


def _accumulator(x: Tensor, axes: Sequence[int]) -> Any:
    return accumulator(x.dtype, math.prod(x.shape[axis] or _EXACT for axis in axes))


def _total(graph: Graph, x: Tensor, axes: Sequence[int], combine: Callable[[Value], str]) -> Value:
    if x.dtype.kind == "f":
        return graph.cast(combine(graph.cast(x, _accumulator(x, axes))), x.dtype)
    wide = graph.cast(x, "float64")  # as onnxruntime would itself, without a word
    return as_integers(graph, combine(wide), combine(graph.add("Abs", wide)), x.dtype)


def as_integers(graph: Graph, result: str, largest: Value, dtype: Any) -> Value:
    """A float64 result as integers. `largest` bounds the steps on the way to it."""
    low, high = (np.float64(end) for end in (np.iinfo(dtype).min, np.iinfo(dtype).max))
    fits = graph.add("Equal", graph.add("Clip", result, low, high), result)
    right = graph.add("And", fits, graph.add("Less", largest, np.float64(_EXACT)))
    return graph.cast(graph.failing_if(graph.add("Not", right), result, "overflows"), dtype)


def _reduce(kind: str, graph: Graph, x: Tensor, axes: Sequence[int], keep: int) -> Value:
    return _total(graph, x, axes, lambda wide: graph.add(kind, wide, axes, keepdims=keep))


def _mean(graph: Graph, x: Tensor, axes: Sequence[int], keep: int) -> Value:
    if all(x.shape[axis] for axis in axes):
        return _reduce("ReduceMean", graph, x, axes, keep)
    total = graph.add("ReduceSum", graph.cast(x, "float64"), axes, keepdims=keep)
    count = graph.cast(_count(graph, x, axes), "float64")
    return graph.cast(graph.add("Div", total, count), x.dtype)


def _standardize(graph: Graph, x: Tensor, axis: int, epsilon: float) -> list[Value]:
    def mean(values: Value) -> Value:
        return _mean(graph, graph.tensor(values, *x.spec), range(axis, x.ndim), keep=1)

    centred = graph.add("Sub", x, mean(x))
    variance = graph.add("Add", mean(graph.add("Mul", centred, centred)), number(epsilon, x))
    gain = graph.add("Reciprocal", graph.add("Sqrt", variance))
    return [graph.add("Mul", centred, gain), gain]


def _cumsum(graph: Graph, x: Tensor, axis: int, reverse: bool) -> Value:
    return _total(
        graph, x, [axis], lambda wide: graph.add("CumSum", wide, np.int64(axis), reverse=+reverse)
    )


def nan_flags(graph: Graph, x: Tensor) -> Value:
    """1 for each NaN and 0 for the rest, as floats, whose largest every runtime can find."""
    return graph.cast(graph.add("IsNaN", x), "float32")


def _extreme(kind: str, graph: Graph, x: Tensor, axes: Sequence[int], keep: int) -> Value:
    x = not_empty(graph, x, axes)
    numbers = graph.cast(x, "int32") if x.dtype.kind == "b" else x
    found = graph.cast(graph.add(kind, numbers, axes, keepdims=keep), x.dtype)
    if x.dtype.kind != "f":
        return found
    has_nan = graph.add("ReduceMax", nan_flags(graph, x), axes, keepdims=keep)
    return graph.add("Where", graph.cast(has_nan, bool), number(math.nan, x), found)


def _position(kind: str, graph: Graph, x: Tensor, axis: int | None, keepdims: bool) -> Value:
    """The first NaN wins, if there is one."""
    if axis is None:
        size = None if None in x.shape else math.prod(size or 0 for size in x.shape)
        row = graph.tensor(graph.add("Reshape", x, [-1]), (size,), x.dtype)
        position = _position(kind, graph, row, 0, keepdims=True)
        return graph.add("Reshape", position, [1] * x.ndim if keepdims else [])
    axis, keep = axis % x.ndim, int(keepdims)
    x = not_empty(graph, x, [axis])
    found = graph.add(kind, x, axis=axis, keepdims=keep)
    if x.dtype.kind != "f":
        return found
    flags = nan_flags(graph, x)
    has_nan = graph.cast(graph.add("ReduceMax", flags, [axis], keepdims=keep), bool)
    return graph.add("Where", has_nan, graph.add("ArgMax", flags, axis=axis, keepdims=keep), found)


def _top_positions(graph: Graph, x: Tensor, k: int | None) -> Value:
    count = graph.add("Shape", x, start=-1) if k is None else [k]
    if x.dtype == np.uint64:
        raise Untranslatable("on uint64", "Cast to int64.")
    if x.dtype.kind != "f":
        return graph.add_many(2, "TopK", graph.cast(x, "int64"), count)[1]
    if k == 1:
        return _position("ArgMax", graph, x, -1, keepdims=True)
    above = graph.add("Max", graph.cast(x, "float64"), np.finfo("float64").min)
    nan_last = graph.add("Where", graph.add("IsNaN", x), np.float64(-math.inf), above)
    return graph.add_many(2, "TopK", nan_last, count)[1]


_ALONG_AXES: dict[str, Callable[..., Value]] = {
    "sum": partial(_reduce, "ReduceSum"),
    "prod": partial(_reduce, "ReduceProd"),
    "mean": _mean,
    **dict.fromkeys(["max", "max_to_each"], partial(_extreme, "ReduceMax")),
    **dict.fromkeys(["min", "min_to_each"], partial(_extreme, "ReduceMin")),
}
RULES: dict[str, Rule] = {
    **{name: partial(_along, rule) for name, rule in _ALONG_AXES.items()},
    "argmax": partial(_position, "ArgMax"),
    "argmin": partial(_position, "ArgMin"),
    "cumsum": _cumsum,
    "standardize": _standardize,
    "top_positions": _top_positions,
}
