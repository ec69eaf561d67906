"""How does Adagrad size its steps? By the sum of all the squared gradients so far."""

from typing import Any

from teachflow.core import tensor as core
from teachflow.core.arguments import non_negative
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.optim.optimizer import Optimizer
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops import updates


class Adagrad(Optimizer):
    """Each element's step shrinks with the total of its squared gradients, from `accum` up."""

    def __init__(
        self,
        params: Any,
        accum: float = 0.1,
        learning_rate: Any = 0.001,
        update_slots: bool = True,
        loss_scale: float = 1.0,
        weight_decay: float = 0.0,
    ) -> None:
        refuse_unless_default("Adagrad", update_slots=(update_slots, True))
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.accum = self._memory("accum", non_negative("accum", accum))

    def _step(self, i: int, gradient: core.Tensor, rate: core.Tensor) -> None:
        self._update(updates.adagrad, i, gradient, rate, self.accum[i], epsilon=1e-8)


__all__ = ["Adagrad"]
publish(globals())
