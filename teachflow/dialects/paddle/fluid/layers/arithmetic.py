"""Layers that are one operator of arithmetic, with no parameters."""

from collections.abc import Callable, Sequence
from typing import Any

from teachflow.core.conversions import refuse_copy
from teachflow.dialects.paddle.fluid._builder import Builder
from teachflow.dialects.paddle.fluid._variable import Variable

__all__ = [
    "abs", "argmax", "argmin", "argsort", "ceil", "clip", "cos", "cumsum", "elementwise_add",
    "elementwise_div", "elementwise_floordiv", "elementwise_max", "elementwise_min",
    "elementwise_mod", "elementwise_mul", "elementwise_pow", "elementwise_sub", "equal", "exp",
    "floor", "greater_equal", "greater_than", "increment", "less_equal", "less_than", "log",
    "logical_and", "logical_not", "logical_or", "logical_xor", "matmul", "mean", "mse_loss", "mul",
    "not_equal", "pow", "reduce_all", "reduce_any", "reduce_max", "reduce_mean", "reduce_min",
    "reduce_prod", "reduce_sum", "relu", "scale", "sigmoid", "sign", "sin", "softplus", "softsign",
    "sqrt", "square", "square_error_cost", "sum", "sums", "tanh",
]  # fmt: skip

Layer = Callable[..., Variable]


def _elementwise(type: str) -> Layer:
    def layer(
        x: Variable, y: Variable, axis: int = -1, act: str | None = None, name: str | None = None
    ) -> Variable:
        """x and y combined element by element. y's first axis lines up with axis `axis` of x."""
        builder = Builder(type, name)
        return builder.activate(builder.op(X=x, Y=y, axis=axis), act)

    return layer


def _function(type: str) -> Layer:
    def layer(x: Variable, name: str | None = None) -> Variable:
        """The function of each element."""
        return Builder(type, name).op(X=x)

    return layer


def _comparison(type: str) -> Layer:
    def layer(x: Variable, y: Variable, cond: Variable | None = None) -> Variable:
        """Booleans, written into `cond` if there is one, as a While needs."""
        result = Builder(type).op(out=cond, X=x, Y=y)
        result.stop_gradient = True
        return result

    return layer


def _logical(type: str) -> Layer:
    def layer(
        x: Variable, y: Variable, out: Variable | None = None, name: str | None = None
    ) -> Variable:
        """Two tensors of booleans combined element by element."""
        return Builder(type, name).op(out=out, X=x, Y=y)

    return layer


def _reduction(type: str) -> Layer:
    def layer(
        input: Variable, dim: Any = None, keep_dim: bool = False, name: str | None = None
    ) -> Variable:
        """The elements along `dim` combined, or all of them into shape [1]."""
        axes = [] if dim is None else list(dim) if isinstance(dim, list | tuple) else [dim]
        return Builder(type, name).op(
            X=input, dim=axes or [0], keep_dim=keep_dim, reduce_all=not axes
        )

    return layer


elementwise_add, elementwise_sub = _elementwise("elementwise_add"), _elementwise("elementwise_sub")
elementwise_mul, elementwise_div = _elementwise("elementwise_mul"), _elementwise("elementwise_div")
elementwise_max, elementwise_min = _elementwise("elementwise_max"), _elementwise("elementwise_min")
elementwise_pow, elementwise_mod = _elementwise("elementwise_pow"), _elementwise("elementwise_mod")
elementwise_floordiv = _elementwise("elementwise_floordiv")

abs, sign, floor, ceil = map(_function, ["abs", "sign", "floor", "ceil"])
exp, log, sqrt, square, sin, cos = map(_function, ["exp", "log", "sqrt", "square", "sin", "cos"])
relu, sigmoid, tanh = map(_function, ["relu", "sigmoid", "tanh"])
softplus, softsign = map(_function, ["softplus", "softsign"])

equal, not_equal, less_equal = map(_comparison, ["equal", "not_equal", "less_equal"])
greater_than, greater_equal = map(_comparison, ["greater_than", "greater_equal"])
logical_and, logical_or, logical_xor = map(_logical, ["logical_and", "logical_or", "logical_xor"])

reduce_sum, reduce_mean = _reduction("reduce_sum"), _reduction("reduce_mean")
reduce_max, reduce_min = _reduction("reduce_max"), _reduction("reduce_min")
reduce_prod, reduce_all, reduce_any = map(_reduction, ["reduce_prod", "reduce_all", "reduce_any"])


def less_than(
    x: Variable, y: Variable, force_cpu: Any = None, cond: Variable | None = None
) -> Variable:
    """x < y, written into `cond` if there is one, as a While needs."""
    return _comparison("less_than")(x, y, cond)


def logical_not(x: Variable, out: Variable | None = None, name: str | None = None) -> Variable:
    return Builder("logical_not", name).op(out=out, X=x)


def setting(value: Any) -> float:
    refuse_copy(value, "A layer's setting")
    return float(value)


def clip(x: Variable, min: float, max: float, name: str | None = None) -> Variable:
    return Builder("clip", name).op(X=x, min=setting(min), max=setting(max))


def pow(x: Variable, factor: Any = 1.0, name: str | None = None) -> Variable:
    if isinstance(factor, Variable):
        return Builder("pow", name).op("elementwise_pow", X=x, Y=factor)
    return Builder("pow", name).op(X=x, factor=float(factor))


def scale(
    x: Variable,
    scale: Any = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Variable:
    """x · scale + bias, or else (x + bias) · scale."""
    builder = Builder("scale", name)
    if isinstance(scale, Variable):
        return builder.activate(x * scale + bias if bias_after_scale else (x + bias) * scale, act)
    out = builder.op(X=x, scale=float(scale), bias=setting(bias), bias_after_scale=bias_after_scale)
    return builder.activate(out, act)


def increment(x: Variable, value: float = 1.0, in_place: bool = True) -> Variable:
    """Add to a counter of shape [1]."""
    return Builder("increment").op(out=x if in_place else None, X=x, step=float(value))


def sum(x: Variable | Sequence[Variable]) -> Variable:
    """Several tensors of one shape added up. To add up the elements of one, use reduce_sum."""
    return sums(x)


def sums(input: Variable | Sequence[Variable], out: Variable | None = None) -> Variable:
    return Builder("sum").op(out=out, X=input)


def mean(x: Variable, name: str | None = None) -> Variable:
    """The average of all elements, with shape [1]."""
    return Builder("mean", name).op(X=x)


def cumsum(
    x: Variable, axis: int | None = None, exclusive: Any = None, reverse: Any = None
) -> Variable:
    """Running totals along `axis`, or along the last one."""
    flags = {"exclusive": bool(exclusive), "reverse": bool(reverse)}
    return Builder("cumsum").op("cumsum", None, X=x, axis=-1 if axis is None else axis, **flags)


def argsort(
    input: Variable, axis: int = -1, descending: bool = False, name: str | None = None
) -> tuple[Variable, Variable]:
    """The sorted elements, and the positions that they came from."""
    outputs = Builder("argsort", name).ops(X=input, axis=axis, descending=descending)
    return outputs["Out"][0], outputs["Indices"][0]


def argmax(x: Variable, axis: int = 0) -> Variable:
    return Builder("arg_max").op(X=x, axis=axis)


def argmin(x: Variable, axis: int = 0) -> Variable:
    return Builder("arg_min").op(X=x, axis=axis)


def mul(
    x: Variable,
    y: Variable,
    x_num_col_dims: int = 1,
    y_num_col_dims: int = 1,
    name: str | None = None,
) -> Variable:
    """A matrix product, after folding each operand's leading axes into rows."""
    return Builder("mul", name).op(
        X=x, Y=y, x_num_col_dims=x_num_col_dims, y_num_col_dims=y_num_col_dims
    )


def matmul(
    x: Variable,
    y: Variable,
    transpose_x: bool = False,
    transpose_y: bool = False,
    alpha: float = 1.0,
    name: str | None = None,
) -> Variable:
    """A matrix product, or a batch of them, times alpha."""
    return Builder("matmul", name).op(
        X=x, Y=y, transpose_X=transpose_x, transpose_Y=transpose_y, alpha=setting(alpha)
    )


def square_error_cost(input: Variable, label: Variable) -> Variable:
    """(input − label)², for each element."""
    builder = Builder("square_error_cost")
    return builder.op("square", X=builder.op("elementwise_sub", X=input, Y=label))


def mse_loss(input: Variable, label: Variable) -> Variable:
    return reduce_mean(square_error_cost(input, label))
