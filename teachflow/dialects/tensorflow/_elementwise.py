"""Maths on each element alone, and Python's operators. Most are core ops under other names."""

from collections.abc import Callable
from functools import partial
from operator import add as join
from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, TeachflowError, WrongTypeError
from teachflow.core.op import Op
from teachflow.core.program import current_block, open_blocks
from teachflow.core.tensor import Tensor
from teachflow.core.watch import attached, observers
from teachflow.dialects.tensorflow._tensor import (
    EagerTensor,
    Function,
    TensorLike,
    keeping_logits,
    operand,
    operation,
    unwrap,
    unwrap_alike,
)
from teachflow.dialects.tensorflow.errors import AddendError, invalid
from teachflow.ops import composites, functions, guarded, text
from teachflow_kernels.arrays import TEXT

_new = object.__new__


def binary(title: str, function: Callable[[Tensor, Tensor], Tensor]) -> Function:
    """The TensorFlow function for a core function of two tensors of one dtype."""

    def of_two(x: Any, y: Any, name: Any = None) -> Tensor:
        try:
            operands = unwrap_alike(x, y)
        except WrongTypeError as error:
            if title == "add" and not current_block():  # TensorFlow's `+` leaves it to the op
                raise AddendError(error.problem, error.fix) from None
            raise
        return function(*operands)

    return operation(of_two, title)


def _with_shortcut(general: Function, function: Callable[[Tensor, Tensor], Tensor]) -> Function:
    """A method that skips the conversions in the usual case: two tensors, and nobody watches."""

    def method(x: TensorLike, y: Any) -> Any:
        is_seen = open_blocks.get() or (attached.get() and observers())
        if isinstance(y, TensorLike) and not is_seen:
            try:
                result = _new(EagerTensor)
                result._core = function(x._core, y._core)
                return result
            except TeachflowError:
                pass  # the general way explains it
        return general(x, y)

    return method


def unary(title: str, function: Callable[[Tensor], Tensor]) -> Function:
    """The TensorFlow function for a core function of one tensor."""
    return operation(lambda x, name=None: function(unwrap(x)), title)


def _add(x: Tensor, y: Tensor) -> Tensor:
    if x.dtype.kind == "V" and y.dtype == TEXT:
        return text.each_string(x, y, function=join, dtype=TEXT)
    if x.dtype.kind == "b":
        raise invalid("add: booleans do not add up.", "Convert with tf.cast(x, tf.int32).")
    return ops.add.of_two(x, y)


def _divide(x: Tensor, y: Tensor) -> Tensor:
    """Integers become floats that are wide enough to hold them exactly."""
    if x.dtype != y.dtype:
        raise WrongTypeError(
            f"divide: it cannot mix {x.dtype} with {y.dtype}.", "Convert one with tf.cast."
        )
    if x.dtype.kind in "iu":
        dtype = "float32" if x.dtype.itemsize <= 2 else "float64"
        x, y = x.astype(dtype), y.astype(dtype)
    return ops.divide(x, y)


def matrix_product(x: Tensor, y: Tensor) -> Tensor:
    if len(x.shape) < 2 or len(y.shape) < 2:
        raise invalid(
            f"matmul: it needs two matrices, but the shapes are {x.shape} and {y.shape}.",
            "Give a vector a second axis with tf.expand_dims, or use tf.tensordot(a, b, 1).",
        )
    return ops.matmul.of_two(x, y)


def _compare(op: Op, x: Tensor, y: Tensor) -> Tensor:
    """With == and !=, tensors whose shapes do not broadcast are simply unequal."""
    try:
        return op(x, y)
    except ShapeError:
        return Tensor(op is ops.not_equal)


def _sign(x: Tensor) -> Tensor:
    """Its gradient is zeros, where that of floor or round is None."""
    return ops.where(False, x, ops.sign(x))


add, subtract = binary("add", _add), binary("subtract", ops.subtract)
multiply, pow = binary("multiply", ops.multiply), binary("pow", guarded.power)
divide, truediv = binary("divide", _divide), binary("truediv", _divide)
floordiv = binary("floordiv", ops.floor_divide)
floormod = mod = binary("floormod", ops.remainder)
maximum, minimum = binary("maximum", ops.maximum), binary("minimum", ops.minimum)
squared_difference = binary("squared_difference", lambda x, y: ops.square(x - y))

equal, not_equal = binary("equal", ops.equal), binary("not_equal", ops.not_equal)
less, less_equal = binary("less", ops.less), binary("less_equal", ops.less_equal)
greater, greater_equal = binary("greater", ops.greater), binary("greater_equal", ops.greater_equal)
logical_and = binary("logical_and", ops.logical_and)
logical_or = binary("logical_or", ops.logical_or)
logical_xor = binary("logical_xor", lambda x, y: (x | y) & ~(x & y))
logical_not = unary("logical_not", ops.logical_not)
is_nan = unary("is_nan", lambda x: x != x)

abs, sign = unary("abs", ops.abs), unary("sign", _sign)
negative, square = unary("negative", ops.negative), unary("square", ops.square)
sqrt, rsqrt = unary("sqrt", guarded.sqrt), unary("rsqrt", guarded.rsqrt)
exp, log, erf = unary("exp", ops.exp), unary("log", ops.log), unary("erf", functions.erf)
sin, cos, tanh = unary("sin", ops.sin), unary("cos", ops.cos), unary("tanh", ops.tanh)
sigmoid = keeping_logits(unary("sigmoid", ops.sigmoid))
softplus = unary("softplus", composites.softplus)
floor, ceil = unary("floor", ops.floor), unary("ceil", ops.ceil)
round = unary("round", functions.rounded)

TensorLike._ops = {
    "add": add, "subtract": subtract, "multiply": multiply, "divide": divide,
    "matmul": binary("matmul", matrix_product),
    "equal": binary("equal", partial(_compare, ops.equal)),
    "not_equal": binary("not_equal", partial(_compare, ops.not_equal)),
    "floor_divide": floordiv, "remainder": floormod, "power": pow, "negative": negative, "abs": abs,
    "less": less, "less_equal": less_equal, "greater": greater, "greater_equal": greater_equal,
    "logical_and": logical_and, "logical_or": logical_or, "logical_xor": logical_xor,
    "logical_not": logical_not, "round": round,
}  # fmt: skip
for _name, _function in [
    ("__add__", _add),
    ("__sub__", ops.subtract.of_two),
    ("__mul__", ops.multiply.of_two),
    ("__truediv__", _divide),
    ("__matmul__", matrix_product),
]:
    setattr(TensorLike, _name, _with_shortcut(getattr(TensorLike, _name), _function))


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
