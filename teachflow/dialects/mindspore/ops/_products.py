"""Products of vectors and matrices, and their lengths."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import Function, as_float, operation, promoted, unwrap
from teachflow.dialects.mindspore.ops._maths import plain, tensors_in
from teachflow.ops import norms, subscripts


def _of_ranks(title: str, *ranks: int) -> Function:
    def product(input: Any, other: Any) -> Tensor:
        x, y = promoted(input, other)
        if (x.ndim, y.ndim) != ranks:
            raise ShapeError(
                f"{title} needs {ranks[0]} axes and {ranks[1]}, not {x.shape} and {y.shape}.",
                "ops.matmul takes any.",
            )
        return x[:, None] * y if title == "outer" else x @ y

    return operation(product, title)


mm, mv, outer = _of_ranks("mm", 2, 2), _of_ranks("mv", 2, 1), _of_ranks("outer", 1, 1)


@operation
def tensor_dot(x1: Any, x2: Any, axes: Any) -> Tensor:
    """Multiply and sum along paired axes: those in two lists, or x1's last n and x2's first."""
    x, y = promoted(x1, x2)
    return subscripts.tensordot(x, y, plain(axes))


@operation
def inner(input: Any, other: Any) -> Tensor:
    x, y = promoted(input, other)
    return subscripts.tensordot(x, y, (-1, -1) if x.ndim and y.ndim else 0)


@operation
def dot(input: Any, other: Any) -> Tensor:
    """By NumPy's rules: along the last axis of `input`, and the one before the last of `other`."""
    x, y = promoted(input, other)
    return subscripts.tensordot(x, y, (-1, -min(y.ndim, 2)) if x.ndim and y.ndim else 0)


@operation
def einsum(equation: str, *operands: Any) -> Tensor:
    return ops.einsum(equation, *tensors_in(operands, "einsum"))


@operation
def norm(A: Any, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Tensor:
    """The length of the vectors along `dim`, or of all elements. Two axes mean matrices."""
    x = as_float(unwrap(A))
    axes = plain(dim) if x.ndim else None
    if ord is not None and axes is None and x.ndim > 1:
        axes = tuple(range(x.ndim))
    return norms.norm_of_order(x, ord, axes, keepdim)


@operation
def cosine_similarity(x1: Any, x2: Any, dim: int = 1) -> Tensor:
    x, y = promoted(x1, x2)
    return ops.cosine_similarity(x, y, dim)


def _shrunk(x: Any, limit: Any, length: Any, epsilon: float) -> Any:
    tensors = [unwrap(part) for part in (x if isinstance(x, list | tuple) else [x])]
    length = norms.global_norm(tensors) if length is None else unwrap(length)
    scale = ops.minimum(unwrap(limit).astype(length.dtype) / (length + epsilon), 1)
    return [part * scale for part in tensors]


@operation
def clip_by_global_norm(x: Any, clip_norm: Any = 1.0, use_norm: Any = None) -> Any:
    """All shrunk alike, until their length as one vector is at most `clip_norm`."""
    return tuple(_shrunk(x, clip_norm, use_norm, 0))


@operation
def clip_by_norm(x: Any, max_norm: Any) -> Any:
    """The same, for one tensor too."""
    clipped = _shrunk(x, max_norm, None, 1e-6)
    return type(x)(clipped) if isinstance(x, list | tuple) else clipped[0]


__all__ = [
    "clip_by_global_norm", "clip_by_norm", "cosine_similarity", "dot", "einsum", "inner", "mm",
    "mv", "norm", "outer", "tensor_dot",
]  # fmt: skip
