"""Maths on each element alone. Most of it is a core op under TensorFlow's name."""

from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import _operators
from teachflow.dialects.tensorflow._tensor import binary, operand, operation, unary, unwrap
from teachflow.ops import composites, functions, guarded


def _sign(x: Tensor) -> Tensor:
    """Its gradient is zeros, where that of floor or round is None."""
    return ops.where(False, x, ops.sign(x))


add, subtract = binary("add", _operators.add), binary("subtract", ops.subtract)
multiply, pow = binary("multiply", ops.multiply), binary("pow", guarded.power)
divide, truediv = binary("divide", _operators.divide), binary("truediv", _operators.divide)
floordiv = binary("floordiv", ops.floor_divide)
floormod = mod = binary("floormod", ops.remainder)
maximum, minimum = binary("maximum", ops.maximum), binary("minimum", ops.minimum)
squared_difference = binary("squared_difference", lambda x, y: ops.square(x - y))

equal, not_equal = binary("equal", ops.equal), binary("not_equal", ops.not_equal)
less, less_equal = binary("less", ops.less), binary("less_equal", ops.less_equal)
greater, greater_equal = binary("greater", ops.greater), binary("greater_equal", ops.greater_equal)
logical_and = binary("logical_and", ops.logical_and)
logical_or = binary("logical_or", ops.logical_or)
logical_xor = binary("logical_xor", _operators.logical_xor)
logical_not = unary("logical_not", ops.logical_not)
is_nan = unary("is_nan", lambda x: x != x)

abs, sign = unary("abs", ops.abs), unary("sign", _sign)
negative, square = unary("negative", ops.negative), unary("square", ops.square)
sqrt, rsqrt = unary("sqrt", guarded.sqrt), unary("rsqrt", guarded.rsqrt)
exp, log, erf = unary("exp", ops.exp), unary("log", ops.log), unary("erf", functions.erf)
sin, cos, tanh = unary("sin", ops.sin), unary("cos", ops.cos), unary("tanh", ops.tanh)
sigmoid, softplus = unary("sigmoid", ops.sigmoid), unary("softplus", composites.softplus)
floor, ceil = unary("floor", ops.floor), unary("ceil", ops.ceil)
round = unary("round", _operators.rounded)


@operation
def clip_by_value(t: Any, clip_value_min: Any, clip_value_max: Any) -> Tensor:
    """Each element kept between two bounds. One that is at a bound still gets its gradient."""
    x = unwrap(t)
    low, high = operand(clip_value_min, x.dtype), operand(clip_value_max, x.dtype)
    return ops.maximum(ops.minimum(x, high), low)


__all__ = [
    "abs", "add", "ceil", "cos", "divide", "equal", "erf", "exp", "floor", "floordiv", "floormod",
    "greater", "greater_equal", "is_nan", "less", "less_equal", "log", "logical_and", "logical_not",
    "logical_or", "logical_xor", "maximum", "minimum", "mod", "multiply", "negative", "not_equal",
    "pow", "round", "rsqrt", "sigmoid", "sign", "sin", "softplus", "sqrt", "square",
    "squared_difference", "subtract", "tanh", "truediv",
]  # fmt: skip
