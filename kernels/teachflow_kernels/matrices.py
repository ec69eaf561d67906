"""Matrix kernels. Axes before the last two hold a batch of matrices."""

from teachflow_kernels.arrays import Array


def matmul(x: Array, y: Array) -> Array:
    return x @ y


def matrix_transpose(x: Array) -> Array:
    return x.swapaxes(-1, -2)
