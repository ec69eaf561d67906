"""Matrix kernels. Axes before the last two hold a batch of matrices."""

import math

from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.precision import FLOAT16, widened

_LONG_ROW = 2**15  # BLAS adds in blocks, so only rows far longer than `precision.LONG` lose digits


def matmul(x: Array, y: Array) -> Array:
    if x.ndim > 2 and y.ndim == 2:  # one large product is faster than many small ones
        return matmul(_rows(x), y).reshape(*x.shape[:-1], y.shape[1])
    terms = x.shape[-1]
    if terms <= _LONG_ROW and x.dtype != FLOAT16:
        return x @ y
    return (widened(x, terms) @ widened(y, terms)).astype(x.dtype, copy=False)


def linear(x: Array, weight: Array, bias: Array | None = None) -> Array:
    out = matmul(x, weight.T)
    if bias is not None:
        out += bias
    return out


def linear_weight_gradient(g: Array, x: Array) -> Array:
    return matmul(_rows(g).T, _rows(x))


def _rows(x: Array) -> Array:
    return x.reshape(math.prod(x.shape[:-1]), x.shape[-1])


def matrix_transpose(x: Array) -> Array:
    return x.swapaxes(-1, -2)


def einsum(*operands: Array, inputs: tuple[str, ...], output: str) -> Array:
    xp, equation = array_module(*operands), f"{','.join(inputs)}->{output}"
    sizes = {letter: n for x, axes in zip(operands, inputs) for letter, n in zip(axes, x.shape)}
    terms = math.prod(n for letter, n in sizes.items() if letter not in output)
    wide = [widened(x, terms) for x in operands]
    return xp.einsum(equation, *wide, optimize=True).astype(operands[0].dtype)
