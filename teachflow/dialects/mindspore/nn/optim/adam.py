"""How does Adam size its steps? By two running means: of the gradients and of their squares."""

from typing import Any

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative
from teachflow.core.grouping import operator
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import as_type
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer, remembered
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops import updates


def _adam_settings(beta1: float, beta2: float, eps: float) -> dict[str, float]:
    betas = {
        "beta1": non_negative("beta1", beta1, below=1),
        "beta2": non_negative("beta2", beta2, below=1),
    }
    return betas | {"epsilon": non_negative("eps", eps)}


class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-8,
        use_locking: bool = False,
        use_nesterov: bool = False,
        weight_decay: float = 0.0,
        loss_scale: float = 1.0,
        use_amsgrad: bool = False,
        use_lazy: bool = False,
        use_offload: bool = False,
    ) -> None:
        refuse_unless_default(
            "Adam", use_nesterov=(use_nesterov, False), use_amsgrad=(use_amsgrad, False)
        )
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._settings = _adam_settings(beta1, beta2, eps)
        self.beta1_power = remembered(np.float32(1), "beta1_power")
        self.beta2_power = remembered(np.float32(1), "beta2_power")
        self.moment1, self.moment2 = self._memory("moment1"), self._memory("moment2")

    def _start_step(self) -> None:
        with operator("beta_powers"):  # one pair serves all the parameters
            self.beta1_power._assign(self.beta1_power._core * self._settings["beta1"])
            self.beta2_power._assign(self.beta2_power._core * self._settings["beta2"])

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        powers = [as_type(p._core, rate.dtype) for p in (self.beta1_power, self.beta2_power)]
        memory = self.moment1[i], self.moment2[i], *powers
        self._update(updates.adam, i, gradient, rate, *memory, **self._settings)


class AdamWeightDecay(Optimizer):
    """Adam without the bias correction, whose decay shrinks the weights and not the gradients."""

    _decays_gradients = False

    def __init__(
        self,
        params: Any,
        learning_rate: Any = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        eps: float = 1e-6,
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(learning_rate, params, weight_decay)
        self._settings = _adam_settings(beta1, beta2, eps)
        self.moments1, self.moments2 = self._memory("adam_m"), self._memory("adam_v")

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        memory = self.moments1[i], self.moments2[i]
        settings = self._settings | {"decay": self._treatments[i].decay}
        self._update(updates.adam_weight_decay, i, gradient, rate, *memory, **settings)


__all__ = ["Adam", "AdamWeightDecay"]
publish(globals())
