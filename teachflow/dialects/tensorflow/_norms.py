"""The length of a tensor, and shrinking one that is too long."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._static import axes_of
from teachflow.dialects.tensorflow._tensor import is_tensor, operand, operation, unwrap
from teachflow.ops import norms
from teachflow.ops.precision import in_float32


@operation
def norm(tensor: Any, ord: Any = "euclidean", axis: Any = None, keepdims: Any = None) -> Tensor:
    """The length of the vectors along `axis`, or of all elements. Two axes mean matrices."""
    order = None if ord == "euclidean" else ord
    return norms.norm_of_order(unwrap(tensor), order, axes_of(axis), bool(keepdims))


@operation
def global_norm(t_list: Any) -> Tensor:
    """The length of all the tensors' elements as one vector. A None is left out."""
    tensors = [unwrap(t) for t in t_list if t is not None]
    return norms.global_norm(tensors) if tensors else unwrap(0.0)


@operation
def clip_by_norm(t: Any, clip_norm: Any, axes: Any = None) -> Tensor:
    """Shrunk, if need be, until its length is at most `clip_norm`."""
    x = unwrap(t)
    return _clipped(x, operand(clip_norm, x.dtype), axes_of(axes))


@in_float32
def _clipped(x: Tensor, limit: Tensor, axes: Any) -> Tensor:
    return x * limit / ops.maximum(norms.safe_norm(x, axes, keepdims=True), limit)


@operation
def clip_by_global_norm(t_list: Any, clip_norm: Any, use_norm: Any = None) -> tuple[list[Any], Any]:
    """All shrunk alike until their `global_norm` is at most `clip_norm`, and what that was."""
    if not isinstance(t_list, list | tuple):
        raise WrongTypeError("clip_by_global_norm needs a list of tensors.")
    tensors = [None if t is None else unwrap(t) for t in t_list]
    limit = unwrap(clip_norm) if is_tensor(clip_norm) else clip_norm
    *clipped, length = _all_clipped(tensors, limit, None if use_norm is None else unwrap(use_norm))
    return clipped, length


@in_float32
def _all_clipped(tensors: list[Tensor | None], clip_norm: Any, length: Tensor | None) -> list[Any]:
    length = unwrap(global_norm(tensors)) if length is None else length
    limit = operand(clip_norm, length.dtype)
    scale = limit * ops.minimum(1 / length, 1 / limit) + (length - length)  # NaN if not finite
    return [*(None if x is None else x * scale for x in tensors), length]
