"""`tf.linalg`: products of tensors. Its norms are in `_norms.py`."""

from typing import Any

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._creating import eye
from teachflow.dialects.tensorflow._elementwise import matrix_product
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._norms import global_norm, norm
from teachflow.dialects.tensorflow._static import settled
from teachflow.dialects.tensorflow._tensor import operation, unwrap, unwrap_alike
from teachflow.ops import subscripts


@operation
def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
) -> Tensor:
    """The matrix product over the last two axes."""
    x, y = unwrap_alike(a, b)
    x = ops.matrix_transpose(x) if transpose_a or adjoint_a else x
    y = ops.matrix_transpose(y) if transpose_b or adjoint_b else y
    return matrix_product(x, y)


@operation
def matvec(a: Any, b: Any, transpose_a: bool = False, adjoint_a: bool = False) -> Tensor:
    """The product of a matrix and a vector, or of batches of them."""
    x, y = unwrap_alike(a, b)
    return unwrap(matmul(x, y[..., None], transpose_a or adjoint_a))[..., 0]


@operation
def tensordot(a: Any, b: Any, axes: Any) -> Tensor:
    """Multiply and sum along paired axes: [those of a, those of b], or a's last n, b's first."""
    x, y = unwrap_alike(a, b)
    is_pair = isinstance(axes, list | tuple)
    pairs = [settled(side, "axes") for side in axes] if is_pair else settled(axes, "axes")
    return subscripts.tensordot(x, y, pairs)


@operation
def einsum(equation: str, *inputs: Any, optimize: Any = None) -> Tensor:
    """Products and sums written with a letter for each axis: "ij,jk->ik" is matmul."""
    return ops.einsum(equation, *(unwrap_alike(*inputs) if inputs else []))


__all__ = ["einsum", "eye", "global_norm", "matmul", "matvec", "norm", "tensordot"]
publish(globals())
