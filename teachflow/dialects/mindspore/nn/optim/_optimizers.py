"""The optimizers: each one's arguments, its rule, and MindSpore's names for its memory."""

from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import as_type
from teachflow.dialects.mindspore.nn.optim.optimizer import (
    Optimizer,
    Rules,
    as_setting,
    remembered,
    with_memory,
)
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops import updates
from teachflow.training import clipping, rules


class SGD(Optimizer):
    """Step downhill. With `momentum`, each gradient but the first loses `dampening` of itself."""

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
        rule = rules.momentum(momentum)
        self.momentum = remembered(np.float32(momentum), "momentum")
        self.accum, self.stat = self._memory("accum", rule), self._memory("stat", rule, 1)

    def _rules(self) -> Rules:
        if not (momentum := as_setting(self.momentum)):
            return repeat(rules.sgd())
        plain = with_memory(rules.momentum(momentum, self.nesterov), self.accum)
        return [partial(self._dampened, rule, stat) for rule, stat in zip(plain, self.stat)]

    def _dampened(self, rule: Any, stat: Any, weight: Any, gradient: Any, rate: Any) -> None:
        with operator("dampen"):
            gradient = clipping.dampened(gradient, self.dampening, stat._core)
            stat._assign(ops.zeros_like(gradient))  # it is 1 only before the first step
        rule(weight, gradient, rate)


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
        self.use_nesterov, rule = use_nesterov, rules.momentum(momentum)
        self.momentum = remembered(np.float32(momentum), "momentum")
        self.moments = self._memory("moments", rule)

    def _rules(self) -> Rules:
        rule = rules.momentum(as_setting(self.momentum), self.use_nesterov)
        return with_memory(rule, self.moments)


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
        self._rule = rules.adagrad(1e-8, non_negative("accum", accum))
        self.accum = self._memory("accum", self._rule, accum)

    def _rules(self) -> Rules:
        return with_memory(self._rule, self.accum)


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
        rho = non_negative("decay", decay, below=1)
        self._rule = rule = rules.rmsprop(rho, epsilon, momentum, centered)
        self.mg = self._memory("mean_grad", rule) if centered else None
        self.ms, self.moment = self._memory("mean_square", rule, 1), self._memory("moment", rule)

    def _rules(self) -> Rules:
        return with_memory(self._rule, self.moment, self.ms, self.mg or repeat(0.0))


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
        self._rule = rule = rules.adam(beta1, beta2, non_negative("eps", eps))
        self.beta1_power = remembered(np.float32(1), "beta1_power")
        self.beta2_power = remembered(np.float32(1), "beta2_power")
        self.moment1, self.moment2 = self._memory("moment1", rule), self._memory("moment2", rule)

    def _rules(self) -> Rules:
        powers = self.beta1_power, self.beta2_power  # one pair serves all the parameters
        with operator("beta_powers"):
            for power, beta in zip(powers, ("beta1", "beta2")):
                power._assign(power._core * self._rule.settings[beta])
        now = [[as_type(power._core, m.dtype) for m in self.moment1] for power in powers]
        return with_memory(self._rule, self.moment1, self.moment2, *now)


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
        self._rule = rule = rules.adam(beta1, beta2, non_negative("eps", eps))
        self.moments1, self.moments2 = self._memory("adam_m", rule), self._memory("adam_v", rule)

    def _rules(self) -> Rules:
        for own, mean, square in zip(self._treatments, self.moments1, self.moments2):
            rule = rules.Rule(updates.adam_weight_decay, **self._rule.settings, decay=own.decay)
            yield partial(rule, memory=[mean._variable, square._variable])


__all__ = ["SGD", "Adagrad", "Adam", "AdamWeightDecay", "Momentum", "RMSProp"]
publish(globals())
