"""How does RMSProp size its steps? By a running mean of the squared gradients."""

from typing import Any

from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer
from teachflow.ops import updates


class RMSProp(Optimizer):
    """Adagrad with a fading memory. The mean square starts at 1, and `decay` of it survives."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        decay: float = 0.9,
        momentum: float = 0.0,
        epsilon: float = 1e-10,
        use_locking: bool = False,
        centered: bool = False,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        numbers = {
            "rho": non_negative("decay", decay),
            "momentum": non_negative("momentum", momentum),
        }
        self._settings = numbers | {
            "epsilon": non_negative("epsilon", epsilon),
            "centered": centered,
        }
        self.mg = self._memory("mean_grad") if centered else None
        self.ms, self.moment = self._memory("mean_square", 1), self._memory("moment")

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        memory = self.moment[i], self.ms[i], self.mg[i] if self.mg else 0.0
        self._update(updates.rmsprop, i, gradient, rate, *memory, **self._settings)


__all__ = ["RMSProp"]
publish(globals())
