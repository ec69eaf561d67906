"""Penalties on the size of the weights. Each adds its own term to a gradient."""

from dataclasses import dataclass

from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.training import clipping

__all__ = ["L1Decay", "L1DecayRegularizer", "L2Decay", "L2DecayRegularizer"]


@dataclass
class WeightDecayRegularizer:
    regularization_coeff: float = 0.0

    def __call__(self, gradient: Tensor, weight: Tensor) -> Tensor:
        raise NotImplementedError


class L1Decay(WeightDecayRegularizer):
    def __call__(self, gradient: Tensor, weight: Tensor) -> Tensor:
        return clipping.l1_decay(gradient, weight, self.regularization_coeff)


class L2Decay(WeightDecayRegularizer):
    def __call__(self, gradient: Tensor, weight: Tensor) -> Tensor:
        return clipping.l2_decay(gradient, weight, self.regularization_coeff)


L1DecayRegularizer, L2DecayRegularizer = L1Decay, L2Decay
publish(globals())
