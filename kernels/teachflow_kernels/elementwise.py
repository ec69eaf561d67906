"""Kernels that treat each element alone. Two operands are broadcast against each other."""

import math
from importlib import import_module
from typing import Any

import numpy as np

from teachflow_kernels.arrays import Array, Opaque, array_module
from teachflow_kernels.precision import in_float32

# Fitted to the normal distribution's tail over exp(−x² / 2), to within 4e-7 of its value.
_TAIL = (
    0.0277945246, -0.149898608, 0.242232606, -0.0858208976,
    0.145393156, 0.0906346367, 0.115775721, 0.113888658,
)  # fmt: skip


def add(x: Array, y: Array) -> Array:
    return x + y


def subtract(x: Array, y: Array) -> Array:
    return x - y


def multiply(x: Array, y: Array) -> Array:
    return x * y


def divide(x: Array, y: Array) -> Array:
    return x / y


def guarded_divide(x: Array, y: Array) -> Array:
    """0 divided by anything, even by 0 or NaN, is 0."""
    return array_module(x).where(x == 0, x, x / y)


def floor_divide(x: Array, y: Array) -> Array:
    _check_divisor(x, y)
    return x // y if _divides_exactly(x) else _float_divmod(x, y)[0]


def remainder(x: Array, y: Array) -> Array:
    _check_divisor(x, y)
    return x % y if _divides_exactly(x) else _float_divmod(x, y)[1]


def _divides_exactly(x: Array) -> bool:
    """CuPy starts from `floor(x / y)`, which rounds: its `1 // 0.1` is 10, and NumPy's is 9."""
    return x.dtype.kind != "f" or array_module(x) is np


@in_float32
def _float_divmod(x: Array, y: Array) -> tuple[Array, Array]:
    xp = array_module(x)
    rest = xp.fmod(x, y)  # exact, but with the sign of x where we want that of y
    over = (rest != 0) & ((rest < 0) != (y < 0))
    quotient = xp.where(y == 0, x / y, xp.rint((x - rest) / y) - over)
    return quotient, xp.where(over, rest + y, rest)


def _check_divisor(x: Array, y: Array) -> None:
    """A float can become infinity or NaN. For an integer, NumPy would answer 0."""
    if y.dtype.kind in "iu" and x.size and (y == 0).any():
        raise ZeroDivisionError("an integer cannot be divided by zero.")


def power(x: Array, y: Array) -> Array:
    if x.dtype.kind == "i" and x.size and (y < 0).any():  # CuPy would answer something
        raise ValueError("an integer cannot be raised to a negative power.")
    return x**y


def maximum(x: Array, y: Array) -> Array:
    return array_module(x).maximum(x, y)


def minimum(x: Array, y: Array) -> Array:
    return array_module(x).minimum(x, y)


def less(x: Array, y: Array) -> Array:
    return x < y


def less_equal(x: Array, y: Array) -> Array:
    return x <= y


def greater(x: Array, y: Array) -> Array:
    return x > y


def greater_equal(x: Array, y: Array) -> Array:
    return x >= y


def equal(x: Array, y: Array) -> Array:
    return x == y


def not_equal(x: Array, y: Array) -> Array:
    return x != y


def logical_and(x: Array, y: Array) -> Array:
    return x & y


def logical_or(x: Array, y: Array) -> Array:
    return x | y


def logical_not(x: Array) -> Array:
    return ~x


def negative(x: Array) -> Array:
    return -x


def absolute(x: Array) -> Array:
    return abs(x)


def square(x: Array) -> Array:
    return x * x


def sign(x: Array) -> Array:
    return array_module(x).sign(x)


def floor(x: Array) -> Array:
    return array_module(x).floor(x)


def ceil(x: Array) -> Array:
    return array_module(x).ceil(x)


def nearest(x: Array) -> Array:
    """A half goes to the even neighbour."""
    return array_module(x).rint(x)


def erf(x: Array) -> Array:
    """NumPy lacks it, so Python computes it. CuPy keeps it in its package `cupyx`."""
    if (xp := array_module(x)) is np:
        return np.vectorize(math.erf, otypes=[x.dtype])(x)
    return import_module(f"{xp.__name__}x.scipy.special").erf(x).astype(x.dtype, copy=False)


@in_float32
def normal_cdf(x: Array) -> Array:
    """The chance that a normal number is less than x. In float32, erf would lose the far tail."""
    xp = array_module(x)
    if x.dtype == np.float64:
        return (1 + erf(x * math.sqrt(0.5))) / 2
    t = 3.5 / (3.5 + abs(x))
    tail = xp.exp(x * x * -0.5) * t
    polynomial = _TAIL[0] * t + _TAIL[1]
    for coefficient in _TAIL[2:]:
        polynomial *= t
        polynomial += coefficient
    tail *= polynomial
    return tail + (x > 0) * (1 - 2 * tail)  # `where` would take longer than all the rest


def sqrt(x: Array) -> Array:
    return array_module(x).sqrt(x)


def rsqrt(x: Array) -> Array:
    return 1 / sqrt(x)


def exp(x: Array) -> Array:
    return _exactly(array_module(x).exp, x)


def log(x: Array) -> Array:
    return _exactly(array_module(x).log, x)


def sin(x: Array) -> Array:
    return _exactly(array_module(x).sin, x)


def cos(x: Array) -> Array:
    return _exactly(array_module(x).cos, x)


def _exactly(function: Any, x: Array) -> Array:
    """In float32 NumPy's last digit is often off, and so differs from what frameworks print."""
    return function(x.astype("float64", copy=False)).astype(x.dtype, copy=False)


def tanh(x: Array) -> Array:
    return array_module(x).tanh(x)


@in_float32
def fast_tanh(x: Array) -> Array:
    """tanh to within 0.0001, without an exponential: seven terms of its continued fraction."""
    xp = array_module(x)
    x = xp.clip(x, -5, 5)  # just before 5 the fraction reaches 1
    s = x * x
    above = (((s + 378) * s + 17325) * s + 135135) * x
    below = ((28 * s + 3150) * s + 62370) * s + 135135
    return xp.clip(above / below, -1, 1)


def sigmoid(x: Array) -> Array:
    return 1 / (1 + array_module(x).exp(-x))


def relu(x: Array) -> Array:
    return array_module(x).maximum(x, x.dtype.type(0))


def where(condition: Array, x: Array, y: Array) -> Array:
    return array_module(condition).where(condition, x, y)


def cast(x: Array, dtype: Any) -> Array:
    if x.dtype.kind == "f" and np.dtype(dtype).kind in "iu" and np.dtype(dtype).itemsize < 4:
        x = x.astype("int64")  # so that 300.0 wraps around on a GPU too, and does not stop at 255
    return x.astype(dtype)


def identity(x: Array) -> Array:
    return x


def copy(x: Array) -> Array:
    return x if isinstance(x, Opaque) else x.copy()
