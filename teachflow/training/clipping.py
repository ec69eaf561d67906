"""What may happen to a gradient on its way to the update: clipping, decay and the like."""

from collections.abc import Sequence

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.ops.norms import global_norm
from teachflow.ops.precision import in_float32


@in_float32
def clip_by_norm(gradients: Sequence[Tensor], limit: float) -> list[Tensor]:
    """Shrink the gradients until, taken as one long vector, they are no longer than `limit`."""
    factor = limit / ops.maximum(global_norm(gradients), limit)
    return [gradient * factor for gradient in gradients]


def clip_by_value(gradients: Sequence[Tensor], low: float, high: float) -> list[Tensor]:
    return [ops.clip(gradient, low, high) for gradient in gradients]


def l2_decay(gradient: Tensor, weight: Tensor, strength: float) -> Tensor:
    """The gradient once the loss includes strength · sum(weight²) / 2."""
    return gradient + strength * weight


def l1_decay(gradient: Tensor, weight: Tensor, strength: float) -> Tensor:
    """The gradient once the loss includes strength · sum(|weight|)."""
    return gradient + strength * ops.sign(weight)


def centralized(gradient: Tensor) -> Tensor:
    """Take from each unit's gradient its mean. Units lie along axis 0; a bias is left alone."""
    if gradient.ndim < 2:
        return gradient
    return gradient - ops.mean(gradient, tuple(range(1, gradient.ndim)), keepdims=True)


def dampened(gradient: Tensor, dampening: float, is_first: Tensor) -> Tensor:
    """Hold back a fraction of the gradient, except where `is_first` is 1: on the first step."""
    return gradient * (1 - dampening * (1 - is_first))
