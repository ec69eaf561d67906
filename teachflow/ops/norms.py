"""The length of a vector, and how alike two are. Each is a few other ops in a row."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.ops import reductions
from teachflow.ops.arithmetic import add, multiply, power, where
from teachflow.ops.functions import sqrt, square
from teachflow.ops.precision import in_float32
from teachflow_kernels.arrays import Axes


@in_float32
def cosine_similarity(
    x: Any, y: Any, axis: int = -1, keepdims: bool = False, epsilon: float = 0.0
) -> Tensor:
    """The cosine of the angle between vectors along `axis`: 1 if they point the same way.

    It is 0 if either is all zeros. `epsilon` is added to the square of each length.

    out = Σ x · y / (|x| · |y|)
    gradient of x = g · (y / (|x| · |y|) − out · x / |x|²), and likewise for y
    """

    def length(vectors: Any) -> Tensor:
        squares = reductions.sum(square(vectors), axis, keepdims) + epsilon
        return sqrt(where(squares == 0, 1, squares))

    return reductions.sum(multiply(x, y), axis, keepdims) / (length(x) * length(y))


@in_float32
def norm(x: Any, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The length of the vectors along `axis`, or of all elements as one vector.

    out = sqrt(Σ x²)
    gradient of x = g · x / out
    """
    return sqrt(reductions.sum(square(x), axis, keepdims))


@in_float32
def safe_norm(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    """Like `norm`, but a vector of zeros gets the gradient 0, and not 0 / 0."""
    squares = reductions.sum(square(x), axis, keepdims)
    zero = squares == 0
    return where(zero, 0, sqrt(where(zero, 1, squares)))


@in_float32
def p_norm(x: Tensor, p: float, axis: Axes, keepdims: bool) -> Tensor:
    """(Σ |x|^p)^(1 / p). As p grows to infinity, that becomes the largest |x|."""
    if p == math.inf:
        return reductions.max(abs(x), axis, keepdims)
    if p == 1:
        return reductions.sum(abs(x), axis, keepdims)
    return power(reductions.sum(abs(x) ** p, axis, keepdims), 1 / p)


def norm_of_order(x: Tensor, order: Any, axes: Any, keepdims: bool) -> Tensor:
    """NumPy's choice of norms. Two axes mean matrices, and None is the usual length."""
    of_matrices = isinstance(axes, tuple) and len(axes) == 2
    if order is None or order == ("fro" if of_matrices else 2):
        return safe_norm(x, axes, keepdims)
    if of_matrices and order in (1, math.inf):  # the largest total of a column, or of a row
        return reductions.max(reductions.sum(abs(x), axes[order != 1], True), axes, keepdims)
    if of_matrices or isinstance(order, str) or order <= 0:
        raise UsageError(
            f"teachflow has no {'matrix' if of_matrices else 'vector'} norm of order {order!r}.",
            "Leave the order out, or use 1 or np.inf, or for vectors any number above 0.",
        )
    return p_norm(x, order, axes, keepdims)


@in_float32
def half_square_norm(x: Tensor) -> Tensor:
    """Σ x² / 2, whose gradient is x."""
    return reductions.sum(square(x)) / 2


@in_float32
def global_norm(tensors: Sequence[Tensor]) -> Tensor:
    """The length of all the tensors' elements, taken as one long vector."""
    return sqrt(reduce(add, [reductions.sum(square(x)) for x in tensors]))
