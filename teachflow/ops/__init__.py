"""What can be computed? Every op, by name: `ops.mean(x)`, `ops.tanh(x)`.

One file holds each family. An op there is a shape rule and a gradient, and names its kernel.
Start with `arithmetic.py`.
"""

from teachflow.ops import updates as _updates  # noqa: F401  (variables look up `assign` by name)
from teachflow.ops.arithmetic import (
    add,
    divide,
    equal,
    floor_divide,
    greater,
    greater_equal,
    less,
    less_equal,
    logical_and,
    logical_or,
    maximum,
    minimum,
    multiply,
    not_equal,
    power,
    remainder,
    subtract,
    where,
)
from teachflow.ops.creation import fill, normal, ones_like, uniform, zeros_like
from teachflow.ops.functions import (
    abs,
    cast,
    ceil,
    cos,
    exp,
    floor,
    identity,
    log,
    logical_not,
    negative,
    relu,
    sigmoid,
    sign,
    sin,
    sqrt,
    square,
    stop_gradient,
    tanh,
)
from teachflow.ops.indexing import take
from teachflow.ops.matrices import matmul, matrix_transpose
from teachflow.ops.rearranging import concat, expand_dims, reshape, split, squeeze, transpose
from teachflow.ops.reductions import argmax, max, mean, min, sum
from teachflow.ops.taps import tap

__all__ = [
    "abs", "add", "argmax", "cast", "ceil", "concat", "cos", "divide", "equal", "exp",
    "expand_dims", "fill", "floor", "floor_divide", "greater", "greater_equal", "identity", "less",
    "less_equal", "log", "logical_and", "logical_not", "logical_or", "matmul", "matrix_transpose",
    "max", "maximum", "mean", "min", "minimum", "multiply", "negative", "normal", "not_equal",
    "ones_like", "power", "relu", "remainder", "reshape", "sigmoid", "sign", "sin", "split", "sqrt",
    "square", "squeeze", "stop_gradient", "subtract", "sum", "take", "tanh", "tap", "transpose",
    "uniform", "where", "zeros_like",
]  # fmt: skip
