"""What happens to a gradient on its way to the optimizer? It may be clipped, and given a decay."""

from collections.abc import Sequence
from functools import reduce

from teachflow import ops
from teachflow.core.tensor import Tensor


def clip_by_norm(gradients: Sequence[Tensor], limit: float) -> list[Tensor]:
    """Shrink the gradients until, taken as one long vector, they are no longer than `limit`."""
    length = ops.sqrt(reduce(ops.add, [ops.sum(ops.square(g)) for g in gradients]))
    factor = limit / ops.maximum(length, limit)
    return [gradient * factor for gradient in gradients]


def l2_decay(gradient: Tensor, weight: Tensor, strength: float) -> Tensor:
    """The gradient once the loss includes strength · sum(weight²) / 2."""
    return gradient + strength * weight


def l1_decay(gradient: Tensor, weight: Tensor, strength: float) -> Tensor:
    """The gradient once the loss includes strength · sum(|weight|)."""
    return gradient + strength * ops.sign(weight)
