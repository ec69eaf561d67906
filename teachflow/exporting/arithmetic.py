"""What does ONNX call our arithmetic? Most ops have a twin there, and the rest take a few."""

import math
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.exporting.graph import Graph, Rule, Value, number, unchanged
from teachflow_kernels.arrays import Axes

_TWINS = {
    "add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div", "power": "Pow",
    "maximum": "Max", "minimum": "Min", "matmul": "MatMul",
    "less": "Less", "less_equal": "LessOrEqual", "greater": "Greater",
    "greater_equal": "GreaterOrEqual", "equal": "Equal",
    "logical_and": "And", "logical_or": "Or", "logical_not": "Not",
    "negative": "Neg", "sign": "Sign", "abs": "Abs", "floor": "Floor", "ceil": "Ceil",
    "round": "Round", "sqrt": "Sqrt", "exp": "Exp", "log": "Log", "sin": "Sin", "cos": "Cos",
    "tanh": "Tanh", "sigmoid": "Sigmoid", "log_softmax": "LogSoftmax",
}  # fmt: skip
_REDUCTIONS = {
    "sum": "ReduceSum", "mean": "ReduceMean", "prod": "ReduceProd",
    "max": "ReduceMax", "max_to_each": "ReduceMax", "min": "ReduceMin", "min_to_each": "ReduceMin",
}  # fmt: skip


def _twin(kind: str, graph: Graph, *inputs: Tensor, **attrs: Any) -> Value:
    return graph.add(kind, *inputs, **attrs)


def _relu(graph: Graph, x: Tensor) -> Value:
    return graph.add("Relu", x) if x.dtype.kind == "f" else graph.add("Max", x, number(0, x))


def _erf(graph: Graph, x: Tensor) -> Value:
    """GELU takes it in float64, which not every onnxruntime can."""
    return graph.cast(graph.add("Erf", graph.cast(x, "float32")), x.dtype)


def _fast_tanh(graph: Graph, x: Tensor) -> Value:
    """The kernel's fraction, spelt out: ONNX's Tanh would differ from it in the fourth decimal."""
    clipped = graph.add("Clip", x, number(-5, x), number(5, x))
    square = graph.add("Mul", clipped, clipped)

    def polynomial(*coefficients: float) -> Value:
        total: Value = number(coefficients[0], x)
        for coefficient in coefficients[1:]:
            total = graph.add("Add", graph.add("Mul", total, square), number(coefficient, x))
        return total

    above = graph.add("Mul", polynomial(1, 378, 17325, 135135), clipped)
    fraction = graph.add("Div", above, polynomial(28, 3150, 62370, 135135))
    return graph.add("Clip", fraction, number(-1, x), number(1, x))


def _where(graph: Graph, condition: Tensor, x: Tensor, y: Tensor) -> Value:
    if x.dtype.kind != "b":
        return graph.add("Where", condition, x, y)
    otherwise = graph.add("And", graph.add("Not", condition), y)
    return graph.add("Or", graph.add("And", condition, x), otherwise)


def _remainder(graph: Graph, x: Tensor, y: Tensor) -> Value:
    if x.dtype.kind != "f":
        return graph.add("Mod", x, y)
    rest = graph.add("Mod", x, y, fmod=1)  # it has the sign of x, and ours that of y
    signs = graph.add("Mul", graph.add("Sign", rest), graph.add("Sign", y))
    return graph.add(
        "Where", graph.add("Less", signs, number(0, x)), graph.add("Add", rest, y), rest
    )


def _floor_divide(graph: Graph, x: Tensor, y: Tensor) -> Value:
    times = graph.add("Div", graph.add("Sub", x, _remainder(graph, x, y)), y)
    return graph.add("Round", times) if x.dtype.kind == "f" else times


def _reduce(kind: str, graph: Graph, x: Tensor, axis: Axes, keepdims: bool) -> Value:
    axes = range(x.ndim) if axis is None else [int(a) % x.ndim for a in np.atleast_1d(axis)]
    if not axes:  # to ONNX, no axes mean all of them
        return x
    if x.dtype.kind != "b":
        return graph.add(kind, x, axes, keepdims=int(keepdims))
    return graph.cast(graph.add(kind, graph.cast(x, "int32"), axes, keepdims=int(keepdims)), bool)


def _position(kind: str, graph: Graph, x: Tensor, axis: int | None, keepdims: bool) -> Value:
    if axis is not None:
        return graph.add(kind, x, axis=axis, keepdims=int(keepdims))
    position = graph.add(kind, graph.add("Reshape", x, [-1]), axis=0)
    return graph.add("Reshape", position, [1] * x.ndim if keepdims else [])


def _cumsum(graph: Graph, x: Tensor, axis: int, reverse: bool) -> Value:
    return graph.add("CumSum", x, np.array(axis, "int64"), reverse=int(reverse))


def _softmax(graph: Graph, x: Tensor, axis: int, max_gap: float | None) -> Value:
    if max_gap is None or math.isinf(max_gap):
        return graph.add("Softmax", x, axis=axis)
    shifted = graph.add("Sub", x, graph.add("ReduceMax", x, [axis]))
    return graph.add("Softmax", graph.add("Max", shifted, number(-max_gap, x)), axis=axis)


def _einsum(graph: Graph, *operands: Tensor, inputs: tuple[str, ...], output: str) -> Value:
    return graph.add("Einsum", *operands, equation=f"{','.join(inputs)}->{output}")


RULES: dict[str, Rule] = {
    **{name: partial(_twin, kind) for name, kind in _TWINS.items()},
    **{name: partial(_reduce, kind) for name, kind in _REDUCTIONS.items()},
    **dict.fromkeys(["identity", "copy", "stop_gradient"], unchanged),
    "with_gradient": lambda graph, *xs, count, gradient: list(xs[:count]),
    "cast": lambda graph, x, dtype: graph.cast(x, dtype),
    "square": lambda graph, x: graph.add("Mul", x, x),
    "not_equal": lambda graph, x, y: graph.add("Not", graph.add("Equal", x, y)),
    "relu": _relu,
    "erf": _erf,
    "fast_tanh": _fast_tanh,
    "where": _where,
    "remainder": _remainder,
    "floor_divide": _floor_divide,
    "argmax": partial(_position, "ArgMax"),
    "argmin": partial(_position, "ArgMin"),
    "cumsum": _cumsum,
    "softmax": _softmax,
    "einsum": _einsum,
}
