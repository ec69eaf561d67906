"""The optimizers. Each is an update op, its settings, and what it remembers about a parameter.

>>> from teachflow import Parameter
>>> w = Parameter(1.0)
>>> SGD(learning_rate=0.25).minimize(w**2)
>>> w.item()
0.5

All also take the options of `Optimizer`: `weight_decay`, `clip_norm` and `groups`.
"""

from typing import Any

from teachflow.core.arguments import non_negative
from teachflow.ops import updates
from teachflow.training.optimizer import Memory, Optimizer
from teachflow.training.rates import Rate

__all__ = ["SGD", "Adagrad", "Adam", "Momentum", "Optimizer", "RMSProp"]


class SGD(Optimizer):
    """Step straight downhill: weight − learning_rate · gradient."""

    def __init__(self, learning_rate: Rate = 0.01, **options: Any) -> None:
        super().__init__(learning_rate, updates.sgd, [], {}, **options)


class Momentum(Optimizer):
    """Roll downhill: gradients add up to a velocity, of which `momentum` survives each step."""

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        momentum: float = 0.9,
        nesterov: bool = False,
        **options: Any,
    ) -> None:
        settings = {"momentum": non_negative("momentum", momentum), "nesterov": nesterov}
        super().__init__(learning_rate, updates.momentum, [Memory("velocity")], settings, **options)


class Adagrad(Optimizer):
    """Each element's step shrinks with the total of all its squared gradients so far."""

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        epsilon: float = 1e-6,
        initial_total: float = 0.0,
        **options: Any,
    ) -> None:
        total = Memory("moment", non_negative("initial_total", initial_total))
        settings = {"epsilon": non_negative("epsilon", epsilon)}
        super().__init__(learning_rate, updates.adagrad, [total], settings, **options)


class RMSProp(Optimizer):
    """Adagrad with a fading memory: `rho` of the mean squared gradient survives each step."""

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        rho: float = 0.95,
        epsilon: float = 1e-6,
        momentum: float = 0.0,
        centered: bool = False,
        **options: Any,
    ) -> None:
        memory = [Memory("momentum"), Memory("mean_square"), Memory("mean_grad")]
        settings = {
            "rho": non_negative("rho", rho, below=1),
            "epsilon": non_negative("epsilon", epsilon),
            "momentum": non_negative("momentum", momentum),
            "centered": centered,
        }
        super().__init__(learning_rate, updates.rmsprop, memory, settings, **options)


class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    def __init__(
        self,
        learning_rate: Rate = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
        **options: Any,
    ) -> None:
        powers = [Memory("beta1_pow_acc", beta1, (1,)), Memory("beta2_pow_acc", beta2, (1,))]
        memory = [Memory("moment1"), Memory("moment2"), *powers]
        settings = {
            "beta1": non_negative("beta1", beta1, below=1),
            "beta2": non_negative("beta2", beta2, below=1),
            "epsilon": non_negative("epsilon", epsilon),
        }
        super().__init__(learning_rate, updates.adam, memory, settings, **options)
