"""ONNX rules for arithmetic, where most ops have a twin and the rest take a few operators."""

import math
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.files.onnx.graph import (
    Graph,
    Rule,
    Untranslatable,
    Value,
    in_float32,
    number,
    unchanged,
)
from teachflow.files.onnx.reductions import as_integers, not_empty

_TWINS = {
    "add": "Add", "subtract": "Sub", "multiply": "Mul", "divide": "Div",
    "maximum": "Max", "minimum": "Min", "matmul": "MatMul",
    "less": "Less", "less_equal": "LessOrEqual", "greater": "Greater",
    "greater_equal": "GreaterOrEqual", "equal": "Equal",
    "logical_and": "And", "logical_or": "Or", "logical_not": "Not",
    "negative": "Neg", "abs": "Abs", "floor": "Floor", "ceil": "Ceil",
    "round": "Round", "sqrt": "Sqrt", "exp": "Exp", "log": "Log", "sin": "Sin", "cos": "Cos",
    "tanh": "Tanh",
}  # fmt: skip


def _twin(kind: str, graph: Graph, *inputs: Tensor, **attrs: Any) -> Value:
    return graph.add(kind, *inputs, **attrs)


def _relu(graph: Graph, x: Tensor) -> Value:
    return graph.add("Relu", x) if x.dtype.kind == "f" else graph.add("Max", x, number(0, x))


def _sigmoid(graph: Graph, x: Tensor) -> Value:
    """onnxruntime's Sigmoid gives 0 below about −18, and the logarithm of that is −infinity."""
    below = graph.add("Add", graph.add("Exp", graph.add("Neg", x)), number(1, x))
    return graph.add("Reciprocal", below)


def _sigmoid_cross_entropy(graph: Graph, logits: Tensor, targets: Tensor) -> Value:
    return graph.add("Sub", graph.add("Softplus", logits), graph.add("Mul", logits, targets))


def _power(graph: Graph, x: Tensor, y: Tensor) -> Value:
    if x.dtype.kind == "f":
        return graph.add("Pow", x, y)
    y = graph.failing_if(graph.add("Less", y, number(0, y)), y, "has a negative exponent")
    result = graph.add("Pow", graph.cast(x, "float64"), graph.cast(y, "float64"))
    largest = graph.add("Max", graph.add("Abs", result), graph.add("Abs", graph.cast(y, "float64")))
    return as_integers(graph, result, largest, x.dtype)


def _erf(graph: Graph, x: Tensor) -> Value:
    """Not every onnxruntime has it in float64."""
    return graph.cast(graph.add("Erf", graph.cast(x, "float32")), x.dtype)


def _normal_cdf(graph: Graph, x: Tensor) -> Value:
    scaled = graph.tensor(graph.add("Mul", x, number(math.sqrt(0.5), x)), *x.spec)
    return graph.add("Mul", graph.add("Add", _erf(graph, scaled), number(1, x)), number(0.5, x))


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


def _divide_integers(graph: Graph, x: Tensor, y: Tensor) -> tuple[Value, Value]:
    """Dividing by 0, or the least integer by −1, can kill the process that runs the file."""
    if graph.is_fixed(y) and not graph.value_of(y).all():
        raise Untranslatable("with an integer divisor of 0", "Divide by something else.")
    y = graph.failing_if(graph.add("Equal", y, number(0, y)), y, "divides by zero")
    if x.dtype.kind == "u":
        return graph.add("Div", x, y), graph.add("Mod", x, y)
    a, b, zero = graph.cast(x, "int64"), graph.cast(y, "int64"), np.int64(0)
    flip = graph.add("Where", graph.add("Equal", b, np.int64(-1)), b, np.int64(1))
    a, b = graph.add("Mul", a, flip), graph.add("Mul", b, flip)
    rest = graph.add("Mod", a, b)
    is_negative = graph.add("Xor", graph.add("Less", a, zero), graph.add("Less", b, zero))
    rounded_up = graph.add("And", is_negative, graph.cast(rest, bool))  # Div rounds towards 0
    times = graph.add("Sub", graph.add("Div", a, b), graph.cast(rounded_up, "int64"))
    return graph.cast(times, x.dtype), graph.cast(rest, x.dtype)


def _divide_floats(graph: Graph, x: Tensor, y: Tensor) -> tuple[Value, Value]:
    rest, zero = graph.add("Mod", x, y, fmod=1), number(0, x)  # with the sign of x; ours has y's
    signs = graph.add("Mul", graph.add("Sign", rest), graph.add("Sign", y))
    differs = graph.add("Less", signs, zero)
    towards_zero = graph.add("Round", graph.add("Div", graph.add("Sub", x, rest), y))
    times = graph.add("Sub", towards_zero, graph.cast(differs, x.dtype))
    return (
        graph.add("Where", graph.add("Equal", y, zero), graph.add("Div", x, y), times),
        graph.add("Where", differs, graph.add("Add", rest, y), rest),
    )


def _divmod(graph: Graph, x: Tensor, y: Tensor) -> tuple[Value, Value]:
    return (_divide_floats if x.dtype.kind == "f" else _divide_integers)(graph, x, y)


def _log_softmax(graph: Graph, x: Tensor, axis: int) -> Value:
    if x.dtype != np.float64:
        return graph.add("LogSoftmax", x, axis=axis)
    # In float64, onnxruntime's would give −infinity, and not NaN, beside an infinite score.
    shifted = graph.add("Sub", x, graph.add("ReduceMax", x, [axis % x.ndim]))
    total = graph.add("ReduceSum", graph.add("Exp", shifted), [axis % x.ndim])
    return graph.add("Sub", shifted, graph.add("Log", total))


def _softmax(graph: Graph, x: Tensor, axis: int, max_gap: float | None) -> Value:
    if max_gap is None or math.isinf(max_gap):
        return graph.add("Softmax", x, axis=axis)
    shifted = graph.add("Sub", x, graph.add("ReduceMax", x, [axis]))
    return graph.add("Softmax", graph.add("Max", shifted, number(-max_gap, x)), axis=axis)


def _einsum(graph: Graph, *operands: Tensor, inputs: tuple[str, ...], output: str) -> Value:
    full = [not_empty(graph, x, range(x.ndim)) for x in operands]  # or onnxruntime's process dies
    wide_axes = {a: n for x, term in zip(full, inputs) for a, n in zip(term, x.shape) if n != 1}
    for place, (x, term) in enumerate(zip(full, inputs)):  # ONNX's checker knows no broadcasting
        sizes = [wide_axes.get(a) or 1 if n == 1 else 1 for a, n in zip(term, x.shape)]
        if max(sizes, default=1) > 1:
            full[place] = graph.tensor(graph.add("Expand", x, sizes), *x.spec)
    combine = partial(graph.add, "Einsum", equation=f"{','.join(inputs)}->{output}")
    if full[0].dtype.kind not in "iu":
        return combine(*full)
    wide = [graph.cast(x, "float64") for x in full]
    largest = combine(*(graph.add("Abs", x) for x in wide))
    return as_integers(graph, combine(*wide), largest, full[0].dtype)


RULES: dict[str, Rule] = {
    **{name: partial(_twin, kind) for name, kind in _TWINS.items()},
    **dict.fromkeys(["identity", "copy", "stop_gradient"], unchanged),
    "with_gradient": lambda graph, *xs, count, gradient: list(xs[:count]),
    "cast": lambda graph, x, dtype: graph.cast(x, dtype),
    "square": lambda graph, x: graph.add("Mul", x, x),
    "not_equal": lambda graph, x, y: graph.add("Not", graph.add("Equal", x, y)),
    "relu": _relu,
    "erf": _erf,
    "normal_cdf": _normal_cdf,
    "sign": in_float32(partial(_twin, "Sign")),
    "sigmoid": _sigmoid,
    "sigmoid_cross_entropy": _sigmoid_cross_entropy,
    "power": _power,
    "fast_tanh": in_float32(_fast_tanh),
    "where": _where,
    "floor_divide": in_float32(lambda graph, x, y: _divmod(graph, x, y)[0]),
    "remainder": in_float32(lambda graph, x, y: _divmod(graph, x, y)[1]),
    "log_softmax": _log_softmax,
    "softmax": _softmax,
    "einsum": _einsum,
}
