"""Arithmetic, comparisons and matrix products: core ops under MindSpore's names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import (
    Function,
    as_float,
    as_type,
    operation,
    promoted,
    unwrap,
)
from teachflow.ops import composites, functions


def _binary(title: str, function: Callable[[Tensor, Tensor], Tensor]) -> Function:
    return operation(lambda input, other: function(*promoted(input, other)), title)


def _choice(title: str, choose: Callable[[Tensor, Tensor], Tensor]) -> Function:
    """The core gives a tie to its first operand. Here it is their mean, so each gets half."""

    def fairly(x: Tensor, y: Tensor) -> Tensor:
        chosen = choose(x, y)
        return ops.where(x == y, x / 2 + y / 2, chosen) if x.dtype.kind == "f" else chosen

    return _binary(title, fairly)


def _unary(title: str, function: Callable[[Tensor], Tensor]) -> Function:
    return operation(lambda input: function(unwrap(input)), title)


def _of_floats(title: str, function: Callable[[Tensor], Tensor]) -> Function:
    return operation(lambda input: function(as_float(unwrap(input))), title)


def core_tanh(x: Tensor) -> Tensor:
    """MindSpore approximates tanh in float32, by enough to show in a network's fifth digit."""
    return functions.fast_tanh(x) if x.dtype == np.float32 else ops.tanh(x)


def _logical(title: str, function: Callable[..., Tensor]) -> Function:
    return operation(lambda *inputs: function(*(as_type(unwrap(x), bool) for x in inputs)), title)


@operation
def add(input: Any, other: Any, *, alpha: Any = None) -> Tensor:
    """input + alpha · other"""
    return ops.add(*promoted(input, other if alpha is None else mul(other, alpha)))


@operation
def sub(input: Any, other: Any, *, alpha: Any = None) -> Tensor:
    """input − alpha · other"""
    return ops.subtract(*promoted(input, other if alpha is None else mul(other, alpha)))


@operation
def div(input: Any, other: Any, *, rounding_mode: str | None = None) -> Tensor:
    """A float, unless it is rounded: down with "floor", or towards 0 with "trunc"."""
    x, y = promoted(input, other)
    if rounding_mode is None:
        return as_float(x) / as_float(y)
    if one_of("rounding_mode", rounding_mode, ["floor", "trunc"]) == "floor":
        return x // y
    return ops.sign(x) * ops.sign(y) * (ops.abs(x) // ops.abs(y))


@operation
def round(input: Any, *, decimals: int = 0) -> Tensor:
    """A half goes to the even neighbour."""
    return unwrap(input).round(decimals)


mul, floor_div = _binary("mul", ops.multiply), _binary("floor_div", ops.floor_divide)
remainder = _binary("remainder", ops.remainder)
pow = operation(lambda input, exponent: ops.power(*promoted(input, exponent)), "pow")
maximum, minimum = _choice("maximum", ops.maximum), _choice("minimum", ops.minimum)
equal, not_equal = _binary("equal", ops.equal), _binary("not_equal", ops.not_equal)
less, less_equal = _binary("less", ops.less), _binary("less_equal", ops.less_equal)
greater, greater_equal = (
    _binary("greater", ops.greater),
    _binary("greater_equal", ops.greater_equal),
)
logical_and = _logical("logical_and", ops.logical_and)
logical_or = _logical("logical_or", ops.logical_or)
logical_xor = _logical("logical_xor", ops.not_equal)
logical_not = _logical("logical_not", ops.logical_not)

neg, abs = _unary("neg", ops.negative), _unary("abs", ops.abs)
square, sign = _unary("square", ops.square), _unary("sign", ops.sign)
floor, ceil = _unary("floor", ops.floor), _unary("ceil", ops.ceil)
isnan, isfinite = _unary("isnan", lambda x: x != x), _unary("isfinite", lambda x: x - x == 0)
sinh = _of_floats("sinh", lambda x: (ops.exp(x) - ops.exp(-x)) / 2)
cosh = _of_floats("cosh", lambda x: (ops.exp(x) + ops.exp(-x)) / 2)
sqrt, rsqrt = _of_floats("sqrt", ops.sqrt), _of_floats("rsqrt", lambda x: 1 / ops.sqrt(x))
exp, log = _of_floats("exp", ops.exp), _of_floats("log", ops.log)
sin, cos = _of_floats("sin", ops.sin), _of_floats("cos", ops.cos)
tanh, sigmoid = _of_floats("tanh", core_tanh), _of_floats("sigmoid", ops.sigmoid)
erf, reciprocal = _of_floats("erf", functions.erf), _of_floats("reciprocal", lambda x: 1 / x)


def tensors_in(values: Any, asker: str) -> list[Tensor]:
    if not isinstance(values, list | tuple) or not values:
        raise WrongTypeError(f"{asker} needs its tensors in one tuple.", f"Write {asker}((a, b)).")
    return promoted(*values)


@operation
def addn(x: Any) -> Tensor:
    """The sum of tensors of one shape."""
    return composites.add_n(tensors_in(x, "addn"))


@operation
def clamp(input: Any, min: Any = None, max: Any = None) -> Tensor:
    """Each element kept between two bounds. One that is at a bound still gets its gradient."""
    if min is None and max is None:
        raise UsageError("To clip, give a lower bound, an upper bound or both.")
    x = unwrap(input)
    if min is not None:
        x, low = promoted(x, min)
        x = ops.where(x < low, low, x)
    if max is not None:
        x, high = promoted(x, max)
        x = ops.where(x > high, high, x)
    return x


@operation
def clip_by_value(x: Any, clip_value_min: Any = None, clip_value_max: Any = None) -> Any:
    """`clamp`, for a tensor or for each in a list."""
    if isinstance(x, list | tuple):
        return type(x)(clamp(part, clip_value_min, clip_value_max) for part in x)
    return clamp(x, clip_value_min, clip_value_max)


@operation
def matmul(input: Any, other: Any) -> Tensor:
    """The matrix product, by NumPy's rules."""
    return ops.matmul(*promoted(input, other))


def plain(value: Any) -> Any:
    """A setting, such as an axis or a shape, as Python numbers even if it came as a tensor."""
    if isinstance(value, list | tuple):
        return tuple(map(plain, value))
    return plain(value.tolist()) if hasattr(value, "asnumpy") or np.ndim(value) else value


tensor_add, subtract, multiply, divide, negative = add, sub, mul, div, neg
floor_divide, clip, bmm = floor_div, clamp, matmul
eq, ne, lt, le, gt, ge = equal, not_equal, less, less_equal, greater, greater_equal

__all__ = [
    "abs", "add", "addn", "bmm", "ceil", "clamp", "clip", "clip_by_value", "cos", "cosh", "div",
    "divide", "eq", "equal", "erf", "exp", "floor", "floor_div", "floor_divide", "ge", "greater",
    "greater_equal", "gt", "isfinite", "isnan", "le", "less", "less_equal", "log", "logical_and",
    "logical_not", "logical_or", "logical_xor", "lt", "matmul", "maximum", "minimum", "mul",
    "multiply", "ne", "neg", "negative", "not_equal", "pow", "reciprocal", "remainder", "round",
    "rsqrt", "sigmoid", "sign", "sin", "sinh", "sqrt", "square", "sub", "subtract", "tanh",
    "tensor_add",
]  # fmt: skip
