"""The ops that combine many numbers into one. Their gradients spread back out."""

from typing import Any

from teachflow.core.autodiff import each, flat
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.functions import cast
from teachflow.ops.precision import in_float32
from teachflow.ops.rearranging import reshape
from teachflow.ops.shapes import INT64, Shaped, checked_axis, like_last, only, reduce, same
from teachflow_kernels import reductions as kernels
from teachflow_kernels.arrays import Axes


def sum(x: Any, axis: Axes | list[int] = None, keepdims: bool = False) -> Tensor:
    """The total along `axis`, or of all elements.

    out = Σ x
    gradient of x = g, for every element
    """
    return _sum(x, axis=_axes(axis), keepdims=keepdims)


def mean(x: Any, axis: Axes | list[int] = None, keepdims: bool = False) -> Tensor:
    """The average along `axis`, or of all elements.

    out = Σ x / n
    gradient of x = g / n, for every element
    """
    return _mean(x, axis=_axes(axis), keepdims=keepdims)


def prod(x: Any, axis: Axes | list[int] = None, keepdims: bool = False) -> Tensor:
    """The product along `axis`, or of all elements."""
    return _prod(x, axis=_axes(axis), keepdims=keepdims)


def cumsum(x: Any, axis: int | None = None, reverse: bool = False) -> Tensor:
    """The running total along `axis`, or of all elements. With `reverse`, it starts at the end.

    out[i] = x[0] + ... + x[i]
    gradient of x = the running total of g, from the other end
    """
    return _cumsum(reshape(x, [-1]) if axis is None else x, axis=axis or 0, reverse=reverse)


def broadcast_like(x: Tensor, like: Tensor) -> Tensor:
    """`x` stretched to the shape of `like`."""
    return _spread(x, like, axis=None, keepdims=False)


def max(
    x: Any, axis: Axes | list[int] = None, keepdims: bool = False, share_ties: bool = True
) -> Tensor:
    """The largest element along `axis`, or of all. Ties share the gradient, or each get it.

    out = max(x)
    gradient of x = g where x = out, else 0
    """
    return (_max if share_ties else _max_to_each)(x, axis=_axes(axis), keepdims=keepdims)


def min(
    x: Any, axis: Axes | list[int] = None, keepdims: bool = False, share_ties: bool = True
) -> Tensor:
    """The smallest element along `axis`, or of all. Ties share the gradient, or each get it.

    out = min(x)
    gradient of x = g where x = out, else 0
    """
    return (_min if share_ties else _min_to_each)(x, axis=_axes(axis), keepdims=keepdims)


def argmax(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The position of the largest element along `axis`.

    out = the first i at which x[i] = max(x). It has no gradient.
    """
    return _argmax(x, axis=axis, keepdims=keepdims)


def argmin(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The position of the smallest element along `axis`.

    out = the first i at which x[i] = min(x). It has no gradient.
    """
    return _argmin(x, axis=axis, keepdims=keepdims)


def _axes(axis: Axes | list[int]) -> Axes:
    return tuple(axis) if isinstance(axis, list) else axis


def _positions(x: Shaped, **attrs: Any) -> Spec:
    return Spec(reduce(x, **attrs).shape, INT64)


def _sum_gradient(g: Tensor, out: Tensor, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    return _spread(g, x, axis=axis, keepdims=keepdims)


@in_float32
def _mean_gradient(g: Tensor, out: Tensor, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    return _spread(g / element_count(x, axis=axis), x, axis=axis, keepdims=keepdims)


@in_float32
def _prod_gradient(g: Tensor, out: Tensor, x: Tensor, **attrs: Any) -> Tensor:
    """Each element gets the product of the others, found without dividing by a zero."""
    zero = cast(x == 0, x.dtype)
    no_other_zero = cast(_spread(_sum(zero, **attrs), x, **attrs) == zero, x.dtype)
    return no_other_zero * _spread(g * _prod(x + zero, **attrs), x, **attrs) / (x + zero)


def _running_shape(x: Shaped, axis: int, reverse: bool) -> Spec:
    checked_axis(axis, len(x.shape))
    return same(x)


@in_float32
def _extreme_gradient(g: Tensor, out: Tensor, x: Tensor, **attrs: Any) -> Tensor:
    winners = cast(x == _spread(out, x, **attrs), x.dtype)
    return winners * _spread(g / _sum(winners, **attrs), x, **attrs)


def _gradient_to_each(g: Tensor, out: Tensor, x: Tensor, **attrs: Any) -> Tensor:
    return cast(x == _spread(out, x, **attrs), x.dtype) * _spread(g, x, **attrs)


def _spread_gradient(g: Tensor, out: Tensor, x: Tensor, like: Tensor, **attrs: Any) -> Tensor:
    return unbroadcast(g, x) if attrs["axis"] is None else _sum(g, **attrs)


_sum: Op = Op("sum", kernels.sum, only("iuf", reduce), each(_sum_gradient))
_mean = Op("mean", kernels.mean, only("f", reduce), each(_mean_gradient))
_prod: Op = Op("prod", kernels.prod, only("iuf", reduce), each(_prod_gradient))
_cumsum = Op(
    "cumsum",
    kernels.cumsum,
    only("iuf", _running_shape),
    each(lambda g, out, x, axis, reverse: cumsum(g, axis, not reverse)),
)
_max = Op("max", kernels.max, reduce, each(_extreme_gradient))
_min = Op("min", kernels.min, reduce, each(_extreme_gradient))
_max_to_each = Op("max_to_each", kernels.max, reduce, each(_gradient_to_each), "max({0})")
_min_to_each = Op("min_to_each", kernels.min, reduce, each(_gradient_to_each), "min({0})")
_argmax = Op("argmax", kernels.argmax, _positions, flat)
_argmin = Op("argmin", kernels.argmin, _positions, flat)

# A batch size may be unknown until the run, so these ask a tensor for its shape then.
element_count = Op(
    "count", kernels.count, lambda x, axis: Spec((), x.dtype), flat, "count({0})", shapes_from=0
)
_spread: Op = Op(
    "spread",
    kernels.spread,
    like_last,
    each(_spread_gradient),
    "spread({0})",
    shapes_from=1,
)
unbroadcast: Op = Op(
    "unbroadcast",
    kernels.unbroadcast,
    like_last,
    each(lambda g, out, x, like: _spread(g, x, axis=None, keepdims=False)),
    "sum_to_fit({0})",
    shapes_from=1,
)
