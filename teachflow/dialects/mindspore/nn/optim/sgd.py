"""What is the simplest optimizer? A step against the gradient."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer, as_setting, remembered
from teachflow.ops import updates
from teachflow.training import clipping


class SGD(Optimizer):
    """Step downhill. With `momentum`, each gradient but the first loses the share `dampening`."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.1,
        momentum: float = 0.0,
        dampening: float = 0.0,
        weight_decay: float = 0.0,
        nesterov: bool = False,
        loss_scale: float = 1.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.nesterov, self.dampening = nesterov, non_negative("dampening", dampening)
        if nesterov and (dampening or not momentum):
            raise UsageError("With nesterov=True, momentum must be above 0 and dampening be 0.")
        self.momentum = remembered(np.float32(non_negative("momentum", momentum)), "momentum")
        self.accum, self.stat = self._memory("accum"), self._memory("stat", 1)

    def _start_step(self) -> None:
        self._settings = {"momentum": as_setting(self.momentum), "nesterov": self.nesterov}

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        if not self._settings["momentum"]:
            return self._update(updates.sgd, i, gradient, rate)
        with operator("dampen"):
            gradient = clipping.dampened(gradient, self.dampening, self.stat[i]._core)
            self.stat[i]._assign(ops.zeros_like(gradient))  # it is 1 only before the first step
        self._update(updates.momentum, i, gradient, rate, self.accum[i], **self._settings)


__all__ = ["SGD"]
publish(globals())
