"""Everyday functions that need no op of their own, since each is a few other ops in a row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.core.autodiff import add_all
from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.literals import as_tensor, as_tensors
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.arithmetic import minimum, multiply, where
from teachflow.ops.composing import composite
from teachflow.ops.creation import zeros_like
from teachflow.ops.dynamic import Size, arange, size_along
from teachflow.ops.functions import (
    exp,
    log,
    normal_cdf,
    sigmoid,
    sqrt,
    square,
    stop_gradient,
)
from teachflow.ops.indexing import along
from teachflow.ops.losses import sigmoid_cross_entropy
from teachflow.ops.precision import in_float32
from teachflow.ops.rearranging import concat, expand_dims, transpose
from teachflow.ops.reductions import cumsum, element_count, max, mean, sum
from teachflow.ops.shapes import checked_axes, checked_axis, fits, identical
from teachflow_kernels.arrays import Axes


def stack(parts: Sequence[Any], axis: int = 0) -> Tensor:
    """Tensors of one shape side by side along a new axis.

    out[i] = parts[i], for axis 0
    gradient of parts[i] = g[i]
    """
    if not len(parts):
        raise ShapeError("stack: it needs at least one tensor.")
    parts = parts if any(hasattr(x, "_apply_core_op") for x in parts) else as_tensors(parts)
    first = parts[0]
    for part in parts:
        if not fits(part, first.shape):
            raise ShapeError(
                f"stack: shapes {shape_text(first.shape)} and {shape_text(part.shape)} differ.",
                "To join tensors end to end, use concat.",
            )
    return concat([expand_dims(part, axis) for part in parts], axis)


def add_n(parts: Sequence[Tensor]) -> Tensor:
    """The sum of tensors of one shape."""
    for part in parts:
        identical(parts[0], Spec(part.shape, parts[0].dtype))  # `add` refuses another dtype
    return add_all(list(parts))


def move_axis(x: Tensor, source: int, destination: int) -> Tensor:
    """With one axis in another position."""
    order = list(range(x.ndim))
    order.insert(checked_axis(destination, x.ndim), order.pop(checked_axis(source, x.ndim)))
    return x if order == sorted(order) else transpose(x, order)


@composite
def swapaxes(x: Any, axis1: int, axis2: int) -> Tensor:
    """With two axes in each other's place.

    out[j, i] = x[i, j], for axes 0 and 1
    gradient of x = g, with the axes swapped back
    """
    x = as_tensor(x)
    order, a, b = list(range(x.ndim)), checked_axis(axis1, x.ndim), checked_axis(axis2, x.ndim)
    order[a], order[b] = b, a
    return transpose(x, order)


def bring_forward(x: Tensor, to: int, start: int, stop: int) -> Tensor:
    """With the axes from `start` up to `stop` moved back to the position `to`."""
    order = [*range(to), *range(start, stop), *range(to, start), *range(stop, x.ndim)]
    return x if order == sorted(order) else transpose(x, order)


def region_means(x: Tensor, axis: int, count: int, pool: Any = mean) -> Tensor:
    """The means, or another `pool`, of so many regions along an axis. They may overlap."""
    size, before = x.shape[axis] or 0, [slice(None)] * checked_axis(axis, x.ndim)
    spans = [slice(i * size // count, math.ceil((i + 1) * size / count)) for i in range(count)]
    return concat([pool(x[*before, span], axis, True) for span in spans], axis)


def interpolated(x: Tensor, axis: int, positions: Any) -> Tensor:
    """`x` at these positions along an axis, which may lie between two elements."""
    last, below = (x.shape[axis] or 0) - 1, np.floor(positions).astype("int64")
    low, fraction = along(x, axis, below), (positions - below).astype(x.dtype)
    if not fraction.any():
        return low
    fraction = fraction.reshape([-1] + [1] * (x.ndim - 1 - checked_axis(axis, x.ndim)))
    return low + multiply(along(x, axis, np.minimum(below + 1, last)) - low, fraction)


def elu(x: Tensor, alpha: float = 1.0) -> Tensor:
    """x if x > 0, else alpha · (exp(x) − 1)"""
    below = exp(minimum(x, 0)) - 1
    return where(x > 0, x, below if alpha == 1 else alpha * below)


@composite
@in_float32
def gelu(x: Any, approximate: bool = False) -> Tensor:
    """A smooth relu: x times Φ(x), the chance that a normal number is less than x.

    With `approximate`, Φ(x) is (1 + tanh(sqrt(2 / π) · (x + 0.044715 · x³))) / 2, as in GPT-2.

    out = x · Φ(x)
    gradient of x = g · (Φ(x) + x · Φ'(x))
    """
    if not one_of("approximate", approximate, [False, True]):
        return multiply(x, normal_cdf(x))
    slope = 2 * math.sqrt(2 / math.pi)  # (1 + tanh(u)) / 2 is sigmoid(2 · u)
    return multiply(x, sigmoid((square(x) * (0.044715 * slope) + slope) * x))


@composite
@in_float32
def logsumexp(x: Any, axis: Axes = None, keepdims: bool = False) -> Tensor:
    """A smooth maximum along `axis`, or of all elements, in which `exp` cannot overflow.

    out = log(Σ exp(x))
    gradient of x = g · softmax(x)
    """
    x = as_tensor(x)
    top = stop_gradient(max(x, axis, keepdims=True))
    shift = where(abs(top) < math.inf, top, 0)
    return log(sum(exp(x - shift), axis, keepdims)) + sum(shift, axis, keepdims)


@in_float32
def variance(x: Tensor, axis: Axes, keepdims: bool, ddof: int = 0) -> Tensor:
    """The mean of (x − mean(x))² along `axis`, with `ddof` fewer in the count."""
    squares = square(x - mean(x, axis, keepdims=True))
    if not ddof:
        return mean(squares, axis, keepdims)
    return sum(squares, axis, keepdims) / (element_count(x, axis=axis) - ddof)


@in_float32
def standard_deviation(x: Tensor, axis: Axes, keepdims: bool, ddof: int = 0) -> Tensor:
    return sqrt(variance(x, axis, keepdims, ddof))


def softplus(x: Tensor) -> Tensor:
    """log(1 + exp(x)) is the cross-entropy of a "no", whose kernel cannot overflow."""
    return sigmoid_cross_entropy(x, zeros_like(x))


def smooth_l1(gap: Tensor, beta: float) -> Tensor:
    """A parabola within `beta` of 0, and straight beyond, so that no outlier pulls too hard."""
    return where(abs(gap) < beta, square(gap) / (2 * beta), abs(gap) - beta / 2)


def tile(x: Tensor, counts: Sequence[Size]) -> Tensor:
    """So many copies, end to end, along each of the last axes."""
    for axis, count in enumerate(counts, -len(counts)):
        if isinstance(count, Tensor):
            length = size_along(x, axis)
            x = along(x, axis, arange(count * length) % length)
        elif count < 0:
            raise ShapeError(f"it cannot make {count} copies.")
        elif count != 1:
            x = concat([x] * count, axis) if count else along(x, axis, slice(0))
    return x


def flip(x: Tensor, axes: Axes) -> Tensor:
    """Backwards along these axes."""
    flipped = checked_axes(axes, x.ndim)
    return x[tuple(slice(None, None, -1 if axis in flipped else 1) for axis in range(x.ndim))]


def exclusive_cumsum(x: Tensor, axis: int, reverse: bool) -> Tensor:
    """For each element, the total of those before it or, with `reverse`, of those after it."""
    totals, zero = cumsum(x, axis, reverse), zeros_like(along(x, axis, slice(1)))
    shifted = along(totals, axis, slice(1, None) if reverse else slice(-1))
    return concat([shifted, zero] if reverse else [zero, shifted], axis)
