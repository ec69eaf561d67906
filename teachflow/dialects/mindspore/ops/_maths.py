"""Arithmetic, comparisons, reductions and matrix products: core ops under MindSpore's names."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import DTypeError, ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import (
    Function,
    as_float,
    as_type,
    operation,
    promoted,
    unwrap,
)
from teachflow.ops import functions, reductions
from teachflow.ops.shapes import checked_axis, differ


def _binary(title: str, function: Callable[[Tensor, Tensor], Tensor]) -> Function:
    return operation(lambda input, other: function(*promoted(input, other)), title)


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
    if rounding_mode not in ("floor", "trunc"):
        raise UsageError(f"rounding_mode is 'floor' or 'trunc', not {rounding_mode!r:.40}.")
    if rounding_mode == "floor":
        return x // y
    return ops.sign(x) * ops.sign(y) * (ops.abs(x) // ops.abs(y))


@operation
def round(input: Any, *, decimals: int = 0) -> Tensor:
    """A half goes to the even neighbour."""
    x, scale = unwrap(input), 10.0**decimals
    return as_type(functions.nearest(as_float(x) * scale) / scale, x.dtype)


mul, floor_div = _binary("mul", ops.multiply), _binary("floor_div", ops.floor_divide)
remainder = _binary("remainder", ops.remainder)
pow = operation(lambda input, exponent: ops.power(*promoted(input, exponent)), "pow")
maximum, minimum = _binary("maximum", ops.maximum), _binary("minimum", ops.minimum)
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
isnan = _unary("isnan", lambda x: x != x)
sqrt, rsqrt = _of_floats("sqrt", ops.sqrt), _of_floats("rsqrt", lambda x: 1 / ops.sqrt(x))
exp, log = _of_floats("exp", ops.exp), _of_floats("log", ops.log)
sin, cos = _of_floats("sin", ops.sin), _of_floats("cos", ops.cos)
tanh, sigmoid = _of_floats("tanh", core_tanh), _of_floats("sigmoid", ops.sigmoid)
erf, reciprocal = _of_floats("erf", functions.erf), _of_floats("reciprocal", lambda x: 1 / x)


def tensors_in(values: Any, asker: str) -> list[Tensor]:
    if not isinstance(values, list | tuple) or not values:
        raise DTypeError(f"{asker} needs its tensors in one tuple.", f"Write {asker}((a, b)).")
    return promoted(*values)


@operation
def addn(x: Any) -> Tensor:
    """The sum of tensors of one shape."""
    total, *others = tensors_in(x, "addn")
    for part in others:
        if part.ndim != total.ndim or True in map(differ, part.shape, total.shape):
            raise ShapeError(f"addn: shapes {total.shape} and {part.shape} must be the same.")
        total = total + part
    return total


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
    x, y = promoted(input, other)
    if x.ndim == 1 and y.ndim:  # a vector counts as one row on the left, one column on the right
        return ops.squeeze(unwrap(matmul(x[None], y)), -1 if y.ndim == 1 else -2)
    return ops.squeeze(x @ y[:, None], -1) if y.ndim == 1 else x @ y


def plain(value: Any) -> Any:
    """A setting, such as an axis or a shape, as Python numbers even if it came as a tensor."""
    if isinstance(value, list | tuple):
        return tuple(map(plain, value))
    return plain(value.tolist()) if hasattr(value, "asnumpy") or np.ndim(value) else value


def _axes(axis: Any) -> Any:
    """No axes means all of them."""
    axes = plain(axis)
    return None if axes == () else axes


def _counting(x: Tensor, dtype: Any) -> Tensor:
    return as_type(x, dtype or (x.dtype if x.dtype.kind == "f" else "int64"))


@operation
def sum(input: Any, dim: Any = None, keepdim: bool = False, *, dtype: Any = None) -> Tensor:
    """The total along `dim`, or of all elements. Integers and booleans add up as int64."""
    return ops.sum(_counting(unwrap(input), dtype), _axes(dim), keepdim)


@operation
def reduce_sum(x: Any, axis: Any = (), keep_dims: bool = False) -> Tensor:
    """The total, in the dtype of `x`."""
    return ops.sum(unwrap(x), _axes(axis), keep_dims)


@operation
def mean(x: Any, axis: Any = None, keep_dims: bool = False) -> Tensor:
    """The average along `axis`, or of all elements. That of integers loses its fraction."""
    values = unwrap(x)
    return as_type(ops.mean(as_float(values), _axes(axis), keep_dims), values.dtype)


@operation
def prod(input: Any, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return reductions.prod(unwrap(input), _axes(axis), keep_dims)


@operation
def cumsum(x: Any, axis: int) -> Tensor:
    return reductions.cumsum(unwrap(x), axis)


@operation
def var(input: Any, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The mean square distance from the mean, with `ddof` fewer in the count."""
    x, axes = as_float(unwrap(input)), _axes(axis)
    squares = ops.square(x - ops.mean(x, axes, keepdims=True))
    count = ops.sum(ops.ones_like(x), axes, keepdims)
    return ops.sum(squares, axes, keepdims) / (count - int(ddof))


@operation
def std(input: Any, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Any:
    return sqrt(var(input, axis, ddof, keepdims))


def _considered(input: Any, initial: Any, where: Any, better: Function) -> Tensor:
    """With `initial` in place of each element that it beats, or that `where` leaves out."""
    if initial is None:
        if where is not None and where is not True:
            raise UsageError("With where, give an initial value too.")
        return unwrap(input)
    x, start = promoted(input, initial)
    kept: Tensor = better(x, start)
    return kept if where is None else ops.where(unwrap(where), kept, start)


@operation
def amax(
    input: Any, axis: Any = None, keepdims: bool = False, *, initial: Any = None, where: Any = None
) -> Tensor:
    return ops.max(_considered(input, initial, where, ops.maximum), _axes(axis), keepdims)


@operation
def amin(
    input: Any, axis: Any = None, keepdims: bool = False, *, initial: Any = None, where: Any = None
) -> Tensor:
    return ops.min(_considered(input, initial, where, ops.minimum), _axes(axis), keepdims)


@operation
def argmax(input: Any, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return ops.argmax(unwrap(input), dim, keepdim)


@operation
def argmin(input: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return ops.cast(ops.argmin(unwrap(input), axis, keepdims), "int32")


def _with_position(find: Function, x: Tensor, axis: int | None, keep: bool) -> tuple[Tensor, ...]:
    """Only the first of several that tie is picked, and so only that one gets a gradient."""
    if axis is None:
        best = _with_position(find, ops.reshape(x, [-1]), 0, False)[0]
        return ops.reshape(best, [1] * x.ndim) if keep else best, Tensor(0)
    axis = checked_axis(axis, x.ndim)
    places = Tensor(np.arange(x.shape[axis] or 0).reshape(-1, *[1] * (x.ndim - 1 - axis)))
    picked = ops.where(find(x, axis, True) == places, x, ops.zeros_like(x))
    return ops.sum(picked, axis, keep), find(x, axis, keep)


@operation
def max(
    input: Any,
    axis: int | None = None,
    keepdims: bool = False,
    *,
    initial: Any = None,
    where: Any = None,
) -> tuple[Tensor, ...]:
    """The largest elements along `axis`, and their positions."""
    return _with_position(
        ops.argmax, _considered(input, initial, where, ops.maximum), axis, keepdims
    )


@operation
def min(
    input: Any,
    axis: int | None = None,
    keepdims: bool = False,
    *,
    initial: Any = None,
    where: Any = None,
) -> tuple[Tensor, ...]:
    """The smallest elements along `axis`, and their positions."""
    return _with_position(
        ops.argmin, _considered(input, initial, where, ops.minimum), axis, keepdims
    )


@operation
def any(input: Any, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return ops.sum(ops.cast(as_type(unwrap(input), bool), "int64"), _axes(axis), keep_dims) > 0


@operation
def all(input: Any, axis: Any = None, keep_dims: bool = False) -> Any:
    return logical_not(any(logical_not(input), axis, keep_dims))


tensor_add, subtract, multiply, divide, negative = add, sub, mul, div, neg
floor_divide, clip, bmm, reduce_mean, reduce_max = floor_div, clamp, matmul, mean, amax
eq, ne, lt, le, gt, ge = equal, not_equal, less, less_equal, greater, greater_equal

__all__ = [
    "abs", "add", "addn", "all", "amax", "amin", "any", "argmax", "argmin", "bmm", "ceil", "clamp",
    "clip", "clip_by_value", "cos", "cumsum", "div", "divide", "eq", "equal", "erf", "exp", "floor",
    "floor_div", "floor_divide", "ge", "greater", "greater_equal", "gt", "isnan", "le", "less",
    "less_equal", "log", "logical_and", "logical_not", "logical_or", "logical_xor", "lt", "matmul",
    "max", "maximum", "mean", "min", "minimum", "mul", "multiply", "ne", "neg", "negative",
    "not_equal", "pow", "prod", "reciprocal", "reduce_max", "reduce_mean", "reduce_sum",
    "remainder", "round", "rsqrt", "sigmoid", "sign", "sin", "sqrt", "square", "std", "sub",
    "subtract", "sum", "tanh", "tensor_add", "var",
]  # fmt: skip
