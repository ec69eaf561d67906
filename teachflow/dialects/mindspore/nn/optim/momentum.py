"""How does an optimizer gather speed? It keeps a velocity for each parameter."""

from typing import Any

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer, as_setting, remembered
from teachflow.ops import updates


class Momentum(Optimizer):
    """Gradients add up to a velocity, of which `momentum` survives each step."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any,
        momentum: float,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_nesterov: bool = False,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.use_nesterov = use_nesterov
        self.momentum = remembered(np.float32(non_negative("momentum", momentum)), "momentum")
        self.moments = self._memory("moments")

    def _start_step(self) -> None:
        self._settings = {"momentum": as_setting(self.momentum), "nesterov": self.use_nesterov}

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        self._update(updates.momentum, i, gradient, rate, self.moments[i], **self._settings)


__all__ = ["Momentum"]
publish(globals())
