"""`mindspore.numpy`: the operators under NumPy's names. New integers are int32, floats float32."""

# isort: skip_file

from math import e, inf, nan, pi
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.dialects.mindspore import ops
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Function, Tensor, operation
from teachflow.dialects.mindspore.common.dtype import bool_, float16, float32, int32, int64
from teachflow.dialects.mindspore.ops import (
    abs, add, ceil, clip, cos, cosh, divide, dot, equal, exp, expand_dims, floor, inner, isnan, log,
    logical_and, logical_not, logical_or, matmul, maximum, meshgrid, minimum, multiply, ones_like,
    outer, rand, randn, reshape, sign, sin, sinh, sqrt, square, squeeze, stack, subtract, swapaxes,
    tanh, tile, zeros_like,
)  # fmt: skip
from teachflow.dialects.mindspore.ops._maths import plain

newaxis = None
absolute, power, concatenate = abs, ops.pow, ops.concat


@operation
def array(obj: Any, dtype: Any = None) -> Any:
    made = Tensor(obj, dtype)
    if dtype is None and not isinstance(obj, Tensor) and made.dtype.dtype.kind in "if":
        return Tensor(made, int32 if made.dtype.dtype.kind == "i" else float32)
    return made


asarray = array


@operation
def zeros(shape: Any, dtype: Any = float32) -> Any:
    return ops.zeros(shape, dtype)


@operation
def ones(shape: Any, dtype: Any = float32) -> Any:
    return ops.ones(shape, dtype)


@operation
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return ops.broadcast_to(array(fill_value, dtype), shape)


@operation
def eye(N: int, M: int | None = None, k: int = 0, dtype: Any = float32) -> Any:
    return Tensor(np.eye(N, M, k), dtype)


@operation
def arange(start: Any, stop: Any = None, step: Any = None, dtype: Any = None) -> Any:
    return array(np.arange(*plain((start, stop, step))), dtype)


@operation
def linspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, *, dtype: Any = None
) -> Any:
    return array(np.linspace(plain(start), plain(stop), num, endpoint), dtype)


@operation
def where(condition: Any, x: Any, y: Any) -> Any:
    return ops.where(condition.astype(bool_), x, y)


@operation
def transpose(a: Any, axes: Any = None) -> Any:
    return ops.transpose(a, axes)


@operation
def repeat(a: Any, repeats: Any, axis: int | None = None) -> Any:
    return ops.repeat_interleave(a, repeats, axis)


@operation
def split(x: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    """So many equal parts, or the parts between these positions."""
    length, cuts = x.shape[axis], plain(indices_or_sections)
    if isinstance(cuts, int) and (cuts < 1 or length % cuts):
        raise UsageError(f"A size of {length} makes no {cuts} equal parts.")
    return list(ops.split(x, [len(part) for part in np.split(np.arange(length), cuts)], axis))


@operation
def tril(m: Any, k: int = 0) -> Any:
    return ops.tril(m, k)


@operation
def triu(m: Any, k: int = 0) -> Any:
    return ops.triu(m, k)


@operation
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    return ops.norm(x, ord, axis, keepdims)


def _along(title: str, reduce: Function) -> Function:
    def along(a: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
        return reduce(a, axis, keepdims)

    return operation(along, title)


sum, mean = _along("sum", ops.sum), _along("mean", ops.mean)
amax, amin = max, min = _along("amax", ops.amax), _along("amin", ops.amin)
argmax, argmin = _along("argmax", ops.argmax), _along("argmin", ops.argmin)
std, var = ops.std, ops.var

__all__ = [name for name in dir() if name.islower() and name[0] != "_"]
__all__ = sorted({*__all__} - {"np", "operation", "ops", "plain", "publish"})
publish(globals())
