"""Matrix kernels. Axes before the last two hold a batch of matrices."""

from teachflow_kernels.arrays import Array, array_module


def matmul(x: Array, y: Array) -> Array:
    return x @ y


def matrix_transpose(x: Array) -> Array:
    return x.swapaxes(-1, -2)


def einsum(*operands: Array, inputs: tuple[str, ...], output: str) -> Array:
    xp, equation = array_module(*operands), f"{','.join(inputs)}->{output}"
    return xp.einsum(equation, *operands, optimize=True).astype(operands[0].dtype)
