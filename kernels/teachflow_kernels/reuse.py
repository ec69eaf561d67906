"""What a compiler must know of a kernel to write a result over an array that is no longer needed.

A kernel that is not listed here is never wrong, only slower.
"""

from collections.abc import Callable
from typing import Any

from teachflow_kernels import convolution, elementwise, losses, matrices, normalization, pooling
from teachflow_kernels.arrays import Array

SMALLEST = 1024  # for fewer elements, a new array costs less than the checks

# Each of these kernels as one call of NumPy, which can be given `out=`.
UFUNC_CALLS: dict[Callable[..., Any], str] = {
    elementwise.add: "np.add({0}, {1}, out={out})",
    elementwise.subtract: "np.subtract({0}, {1}, out={out})",
    elementwise.multiply: "np.multiply({0}, {1}, out={out})",
    elementwise.divide: "np.divide({0}, {1}, out={out})",
    elementwise.negative: "np.negative({0}, out={out})",
    elementwise.square: "np.multiply({0}, {0}, out={out})",
    elementwise.sqrt: "np.sqrt({0}, out={out})",
    elementwise.tanh: "np.tanh({0}, out={out})",
    elementwise.relu: "np.maximum({0}, 0, out={out})",
}

# These always return new memory, and never an input or a view of one, as `reshape` may.
MAKE_NEW_ARRAYS = {
    *UFUNC_CALLS,
    elementwise.exp, elementwise.log, elementwise.sigmoid, elementwise.sign, elementwise.where,
    matrices.matmul, matrices.linear, matrices.linear_weight_gradient,
    convolution.conv2d, convolution.conv2d_filter_gradient, convolution.conv2d_input_gradient,
    pooling.max_pool2d_gradient, losses.softmax_cross_entropy_gradient,
    normalization.batch_norm, normalization.standardize_gradient,
}  # fmt: skip


def spare(x: Array, other: Array = None) -> Array | None:
    """`x`, if a new array for the result would have just its shape, dtype and order in memory."""
    if x.size < SMALLEST or x.dtype.kind != "f":
        return None
    if x.base is not None and x.base.size != x.size:  # it has gaps, as a cropped picture has
        return None
    if other is None:
        return x
    if other.dtype != x.dtype or other.ndim > x.ndim:
        return None
    if other.shape == x.shape:
        return x if other.strides == x.strides else None  # the order decides how later sums round
    long_axes = [(m, n) for m, n in zip(x.shape[::-1], other.shape[::-1]) if n != 1]
    return x if len(long_axes) <= 1 and all(m == n for m, n in long_axes) else None  # as a bias is
