"""Sums, means and extremes, along some axes or over all."""

from functools import partial
from typing import Any

from teachflow import ops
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
from teachflow.dialects.mindspore.ops._maths import plain
from teachflow.ops import composites, reductions
from teachflow.ops.classes import pick
from teachflow.ops.composites import move_axis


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
    if values.dtype.kind == "b":
        raise WrongTypeError(
            "MindSpore takes no mean of booleans.",
            "For the fraction that is True, write x.astype(mindspore.float32).mean().",
        )
    floats = values if values.dtype.kind == "f" else ops.cast(values, "float64")
    return as_type(ops.mean(floats, _axes(axis), keep_dims), values.dtype)


@operation
def prod(input: Any, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return reductions.prod(_counting(unwrap(input), None), _axes(axis), keep_dims)


@operation
def cumsum(x: Any, axis: int) -> Tensor:
    return reductions.cumsum(unwrap(x), axis)


@operation
def var(input: Any, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The mean square distance from the mean, with `ddof` fewer in the count."""
    return composites.variance(as_float(unwrap(input)), _axes(axis), keepdims, int(ddof))


@operation
def std(input: Any, axis: Any = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return composites.standard_deviation(as_float(unwrap(input)), _axes(axis), keepdims, int(ddof))


@operation
def logsumexp(input: Any, dim: Any, keepdim: bool = False) -> Tensor:
    return ops.logsumexp(as_float(unwrap(input)), _axes(dim), keepdim)


def _considered(input: Any, initial: Any, where: Any, better: Function) -> Tensor:
    """With `initial` in place of each element that it beats, or that `where` leaves out."""
    if initial is None:
        if where is not None and where is not True:
            raise UsageError("With where, give an initial value too.")
        return unwrap(input)
    x, start = promoted(input, initial)
    kept: Tensor = better(x, start)
    return kept if where is None else ops.where(unwrap(where), kept, start)


def _extreme(title: str, reduce: Function, better: Function) -> Function:
    def along(
        input: Any,
        axis: Any = None,
        keepdims: bool = False,
        *,
        initial: Any = None,
        where: Any = None,
    ) -> Any:
        """The extreme along `axis`, or of all elements. `max` and `min` add its position."""
        return reduce(_considered(input, initial, where, better), _axes(axis), keepdims)

    return operation(along, title)


def _with_position(find: Function, x: Tensor, axis: int | None, keep: bool) -> tuple[Tensor, ...]:
    """Only the first of several that tie is picked, and so only that one gets a gradient."""
    if axis is None:
        best = x.flatten()[find(x)]
        return best.reshape([1] * x.ndim) if keep else best, Tensor(0)
    best = pick(move_axis(x, axis, -1), move_axis(find(x, axis, True), axis, -1))
    return move_axis(best, -1, axis) if keep else best[..., 0], find(x, axis, keep)


amax, amin = _extreme("amax", ops.max, ops.maximum), _extreme("amin", ops.min, ops.minimum)
max = _extreme("max", partial(_with_position, ops.argmax), ops.maximum)
min = _extreme("min", partial(_with_position, ops.argmin), ops.minimum)


@operation
def argmax(input: Any, dim: int | None = None, keepdim: bool = False) -> Tensor:
    return ops.argmax(unwrap(input), dim, keepdim)


@operation
def argmin(input: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    return ops.cast(ops.argmin(unwrap(input), axis, keepdims), "int32")


@operation
def any(input: Any, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return unwrap(input).any(_axes(axis), keepdims=keep_dims)


@operation
def all(input: Any, axis: Any = None, keep_dims: bool = False) -> Tensor:
    return unwrap(input).all(_axes(axis), keepdims=keep_dims)


reduce_mean, reduce_max = mean, amax

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "cumsum", "logsumexp", "max", "mean", "min",
    "prod", "reduce_max", "reduce_mean", "reduce_sum", "std", "sum", "var",
]  # fmt: skip
