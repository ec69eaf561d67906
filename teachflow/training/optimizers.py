"""The optimizers. Each is an Optimizer with one of the rules in `rules.py`.

>>> from teachflow import Parameter
>>> w = Parameter(1.0)
>>> SGD(learning_rate=0.25).minimize(w**2)
>>> w.item()
0.5

All also take the options of `Optimizer`: `weight_decay`, `clip_norm` and `groups`.
"""

from typing import TYPE_CHECKING, Any

from teachflow.core.errors import UnsupportedName, suggestion
from teachflow.training import rules
from teachflow.training.optimizer import Optimizer
from teachflow.training.rates import Rate

__all__ = ["SGD", "Adagrad", "Adam", "Momentum", "Optimizer", "RMSProp"]


class SGD(Optimizer):
    """Step straight downhill: weight − learning_rate · gradient."""

    def __init__(self, learning_rate: Rate = 0.01, **options: Any) -> None:
        super().__init__(learning_rate, rules.sgd(), **options)


class Momentum(Optimizer):
    """Roll downhill: gradients add up to a velocity, of which `momentum` survives each step."""

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        momentum: float = 0.9,
        nesterov: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(learning_rate, rules.momentum(momentum, nesterov), **options)


class Adagrad(Optimizer):
    """Each element's step shrinks with the total of all its squared gradients so far."""

    def __init__(
        self,
        learning_rate: Rate = 0.01,
        epsilon: float = 1e-6,
        initial_total: float = 0.0,
        **options: Any,
    ) -> None:
        super().__init__(learning_rate, rules.adagrad(epsilon, initial_total), **options)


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
        super().__init__(learning_rate, rules.rmsprop(rho, epsilon, momentum, centered), **options)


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
        super().__init__(learning_rate, rules.adam(beta1, beta2, epsilon), **options)


if not TYPE_CHECKING:  # mypy would take it for a promise that every name exists

    def __getattr__(name: str) -> object:
        fix = "Write Adam(weight_decay=0.01)." if name == "AdamW" else suggestion(name, __all__)
        raise UnsupportedName(f"There is no optimizer {name!r}.", fix)
