"""Fluid's operators for arithmetic, activations, comparisons, products and reductions."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from teachflow import ops
from teachflow.core.autodiff import add_all
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.table import translates
from teachflow.ops.composites import exclusive_cumsum
from teachflow.ops.reductions import prod
from teachflow.ops.shapes import identical

Binary = Callable[[Tensor, Tensor], Tensor]


def _divide(x: Tensor, y: Tensor) -> Tensor:
    """Integers divide as in C, towards zero."""
    return x / y if x.dtype.kind == "f" else ops.sign(x) * ops.sign(y) * (abs(x) // abs(y))


def _remainder(x: Tensor, y: Tensor) -> Tensor:
    """For integers it has the sign of x, as in C. For floats it has that of y, as in Python."""
    return x % y if x.dtype.kind == "f" else x - y * _divide(x, y)


def _elementwise(op: Binary, X: Tensor, Y: Tensor, axis: int = -1) -> Tensor:
    """`axis` is where the operand with fewer axes starts. NumPy's rule is the default, -1."""
    spare = 0 if axis == -1 else abs(X.ndim - Y.ndim) - axis
    if spare < 0 and X.ndim >= Y.ndim and set(Y.shape[spare:]) == {1}:  # its last 1s do not count
        Y, spare = ops.squeeze(Y, tuple(range(spare, 0))), 0
    if spare < 0:
        raise ShapeError(
            f"from axis {axis} on, {shape_text(X.shape)} and {shape_text(Y.shape)} do not line up."
        )
    if spare:
        new = tuple(range(-spare, 0))
        X, Y = (X, ops.expand_dims(Y, new)) if X.ndim > Y.ndim else (ops.expand_dims(X, new), Y)
    return op(X, Y)


_BINARY: dict[str, Binary] = {
    "elementwise_add": ops.add,
    "elementwise_sub": ops.subtract,
    "elementwise_mul": ops.multiply,
    "elementwise_div": _divide,
    "elementwise_floordiv": _divide,
    "elementwise_mod": _remainder,
    "elementwise_pow": ops.power,
    "elementwise_max": lambda x, y: ops.maximum(y, x),  # a tie gives its gradient to y
    "elementwise_min": lambda x, y: ops.minimum(y, x),
    "less_than": ops.less,
    "less_equal": ops.less_equal,
    "greater_than": ops.greater,
    "greater_equal": ops.greater_equal,
    "equal": ops.equal,
    "not_equal": ops.not_equal,
    "logical_and": ops.logical_and,
    "logical_or": ops.logical_or,
    "logical_xor": ops.not_equal,
}
for _type, _binary_op in _BINARY.items():
    translates(_type, row_wise=True)(partial(_elementwise, _binary_op))


def _unary(op: Callable[[Tensor], Tensor], X: Tensor) -> Tensor:
    return op(X)


for _type in (
    "abs", "ceil", "cos", "exp", "floor", "log", "logical_not", "relu", "sigmoid", "sign", "sin",
    "sqrt", "square", "tanh",
):  # fmt: skip
    translates(_type, row_wise=True)(partial(_unary, getattr(ops, _type)))


@translates("clip", row_wise=True)
def _clip(X: Tensor, min: float, max: float) -> Tensor:
    return ops.clip(X, min, max)


@translates("pow", row_wise=True)
def _pow(X: Tensor, factor: float = 1.0) -> Tensor:
    return ops.power(X, X.dtype.type(factor))


@translates("scale", row_wise=True)
def _scale(
    X: Tensor, scale: float = 1.0, bias: float = 0.0, bias_after_scale: bool = True
) -> Tensor:
    number = X.dtype.type  # as in Fluid, an integer tensor drops the fractions of both
    x = X + number(bias) if bias and not bias_after_scale else X
    x = x * number(scale) if scale != 1 else x
    return x + number(bias) if bias and bias_after_scale else x


@translates("increment", row_wise=True)
def _increment(X: Tensor, step: float = 1.0) -> Tensor:
    if X.shape not in [(1,), (None,)]:
        raise ShapeError(f"increment counts with one number, not {shape_text(X.shape)}.")
    return ops.add(X, X.dtype.type(step))


@translates("sum", lists=["X"], row_wise=True)
def _sum(X: list[Tensor]) -> Tensor:
    for other in X[1:]:
        identical(X[0], other)
    return add_all(X)


def as_matrix(x: Tensor, row_axes: int) -> Tensor:
    """The first `row_axes` axes become the rows, and the others the columns."""
    if row_axes == 1:
        return x if x.ndim == 2 else ops.reshape(x, [None, -1])
    columns = size_of(x.shape[row_axes:])
    return ops.reshape(x, [size_of(x.shape[:row_axes]) if columns == -1 else -1, columns])


def size_of(shape: Sequence[int | None]) -> int:
    return -1 if None in shape else math.prod(size for size in shape if size is not None)


@translates("mul", row_wise=True)
def _mul(X: Tensor, Y: Tensor, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Tensor:
    if not (0 < x_num_col_dims < X.ndim and 0 < y_num_col_dims < Y.ndim):
        raise ShapeError(
            f"mul cannot fold {shape_text(X.shape)} and {shape_text(Y.shape)} into two matrices.",
            "Each needs at least two axes: the input's first is the batch.",
        )
    # The leading sizes are kept, so a feed of the wrong width cannot pass as more samples.
    rows = X
    if x_num_col_dims + 1 != X.ndim or X.role == "input":  # a feed may have more axes than declared
        rows = ops.reshape(X, [None] * x_num_col_dims + [-1])
        rows.name, rows.alias = X.name, X.label
    product = rows @ as_matrix(Y, y_num_col_dims)
    if Y.ndim == y_num_col_dims + 1:
        return product
    return ops.reshape(
        product, [None] * x_num_col_dims + [n or -1 for n in Y.shape[y_num_col_dims:]]
    )


@translates("matmul", row_wise=True)
def _matmul(
    X: Tensor, Y: Tensor, transpose_X: bool = False, transpose_Y: bool = False, alpha: float = 1.0
) -> Tensor:
    def oriented(x: Tensor, transpose: bool, new_axis: int) -> Tensor:
        if not transpose:
            return x
        return ops.matrix_transpose(x if x.ndim > 1 else ops.expand_dims(x, new_axis))

    product = oriented(X, transpose_X, 0) @ oriented(Y, transpose_Y, 1)
    return product if alpha == 1 else product * alpha


@translates("mean")
def _mean(X: Tensor) -> Tensor:
    return ops.mean(X)


def _reduction(
    op: Any,
    X: Tensor,
    lod: Any,
    dim: Sequence[int] = (0,),
    keep_dim: bool = False,
    reduce_all: bool = False,
) -> dict[str, Any]:
    out = op(X, None if reduce_all else tuple(dim), keep_dim)
    keeps_rows = not reduce_all and all(axis % X.ndim for axis in dim)
    return {"Out": out, "lod": lod if keeps_rows else None}


def _any_mean(x: Tensor, *how: Any) -> Tensor:
    return (
        ops.mean(x, *how)
        if x.dtype.kind == "f"
        else ops.cast(ops.mean(ops.cast(x, "float64"), *how), x.dtype)
    )


_REDUCTIONS = {
    "reduce_sum": ops.sum,
    "reduce_mean": _any_mean,
    "reduce_max": partial(ops.max, share_ties=False),
    "reduce_min": partial(ops.min, share_ties=False),
    "reduce_prod": prod,
    "reduce_all": lambda x, *how: ops.sum(ops.cast(~x, "int64"), *how) == 0,
    "reduce_any": lambda x, *how: ops.sum(ops.cast(x, "int64"), *how) > 0,
}
for _type, _reduce in _REDUCTIONS.items():
    translates(_type, reads_lod=True)(partial(_reduction, _reduce))


@translates("cumsum", row_wise=True)
def _cumsum(X: Tensor, axis: int = -1, exclusive: bool = False, reverse: bool = False) -> Tensor:
    return (exclusive_cumsum if exclusive else ops.cumsum)(X, axis, reverse)


@translates("argsort", row_wise=True)
def _argsort(X: Tensor, axis: int = -1, descending: bool = False) -> dict[str, Any]:
    return {"Out": ops.sort(X, axis, descending), "Indices": ops.argsort(X, axis, descending)}


@translates("arg_max")
def _arg_max(X: Tensor, axis: int = 0) -> Tensor:
    return ops.argmax(X, axis)


@translates("arg_min")
def _arg_min(X: Tensor, axis: int = 0) -> Tensor:
    return ops.argmin(X, axis)
