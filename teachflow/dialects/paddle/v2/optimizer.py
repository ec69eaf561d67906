"""v2's optimizers: the core's update rules, with a few habits of v2's own around them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import non_negative, one_of
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator, within
from teachflow.core.program import input
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._weights import given
from teachflow.dialects.paddle.v2.attr import Param
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.training import clipping, rules
from teachflow.training.rates import LearningRate
from teachflow.training.updating import Update, Updater, apply_updates

__all__ = ["AdaGrad", "Adam", "L2Regularization", "ModelAverage", "Momentum", "RMSProp"]

# Inputs of the trainer's Program. The sign keeps them apart from the names of data layers.
_RATE, _IS_FIRST = "#learning_rate", "#first_step"
# The rate after n samples, from the first rate and the two learning_rate_decay settings.
_SCHEDULES: dict[str, Callable[[float, float, float, int], float]] = {
    "constant": lambda rate, a, b, n: rate,
    "poly": lambda rate, a, b, n: rate * (1 + a * n) ** -b,
    "caffe_poly": lambda rate, a, b, n: rate * max(1 - n / a, 0) ** b,
    "exp": lambda rate, a, b, n: rate * a ** (n / b),
    "discexp": lambda rate, a, b, n: rate * a ** (n // b),
    "linear": lambda rate, a, b, n: max(rate - a * n, b),
}
_MANUAL = ["manual", "pass_manual"]


@dataclass
class L2Regularization:
    """Pulls every parameter towards 0, by adding rate · parameter to its gradient."""

    rate: float

    def __post_init__(self) -> None:
        non_negative("rate", self.rate)


@dataclass
class ModelAverage:
    """Has `save_parameter_to_tar` write each parameter's mean over the latest updates."""

    average_window: float  # as a fraction of all updates so far
    max_average_window: int | None = None
    do_average_in_cpu: bool = False  # a hint

    def __post_init__(self) -> None:
        non_negative("average_window", self.average_window)
        non_negative("max_average_window", self.max_average_window or 0)


@dataclass(kw_only=True)
class _Settings:
    learning_rate: float = 1e-3
    regularization: L2Regularization | None = None
    model_average: ModelAverage | None = None
    gradient_clipping_threshold: float | None = None
    learning_rate_decay_a: float = 0.0
    learning_rate_decay_b: float = 0.0
    learning_rate_schedule: str = "poly"
    learning_rate_args: str = ""  # for the manual schedules: "last count:factor,..."
    batch_size: int | None = None  # a hint, since the reader makes the batches


class Optimizer(_Settings, Updater):
    def __post_init__(self) -> None:
        given("regularization", self.regularization, L2Regularization, L2Regularization(0))
        given("model_average", self.model_average, ModelAverage, ModelAverage(0))
        for name in ("learning_rate_decay_a", "learning_rate_decay_b"):
            non_negative(name, getattr(self, name))
        for name in ("gradient_clipping_threshold", "momentum", "epsilon"):
            non_negative(name, getattr(self, name, None) or 0)
        for name in ("beta1", "beta2", "rho"):
            non_negative(name, getattr(self, name, 0), below=1)
        one_of("learning_rate_schedule", self.learning_rate_schedule, [*_SCHEDULES, *_MANUAL])
        try:
            self._rate_after(0, 0)
        except (ValueError, ZeroDivisionError):
            raise UsageError(
                f"The schedule {self.learning_rate_schedule!r} lacks its settings.",
                "Give learning_rate_decay_a and _b, or learning_rate_args='100:1.0,200:0.1'.",
            ) from None

    @property
    def learning_rate(self) -> Any:
        return self._rate.given

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._rate: LearningRate = vars(self).get("_rate") or LearningRate(rate)
        self._rate.fix(non_negative("learning_rate", rate))

    def _learning_rates(self) -> list[LearningRate]:
        kind, decays = (
            self.learning_rate_schedule,
            self.learning_rate_decay_a * self.learning_rate_decay_b,
        )
        return [self._rate] if kind == "constant" or (kind == "poly" and not decays) else []

    def _rate_after(self, samples: int, passes: int) -> float:
        kind, rate = self.learning_rate_schedule, float(self.learning_rate)
        if kind in _SCHEDULES:
            a, b = self.learning_rate_decay_a, self.learning_rate_decay_b
            return _SCHEDULES[kind](rate, a, b, samples)
        pieces = [piece.split(":") for piece in self.learning_rate_args.split(",")]
        factors = {int(last): float(factor) for last, factor in pieces}
        count = samples if kind == "manual" else passes
        return rate * factors[next((last for last in factors if count <= last), max(factors))]

    def _feed(self, earlier: int, samples: int, pass_id: int) -> dict[str, Any]:
        """For a batch of so many samples, after `earlier` ones in this call of `train`."""
        rate = self._rate_after(earlier + samples, pass_id)
        return {_RATE: np.array(rate, "float32"), _IS_FIRST: np.array(not earlier)}

    def _append_update(self, weight: Variable, gradient: Tensor, attr: Param) -> None:
        """What the parameter's own Param says comes before the optimizer."""
        if attr.momentum and not isinstance(self, Momentum):
            raise UsageError("A Param's momentum needs the Momentum optimizer.", "Leave it out.")
        limit = attr.gradient_clipping_threshold or self.gradient_clipping_threshold
        clip = partial(clipping.clip_by_value, low=-limit, high=limit) if limit else None
        l2 = attr.l2_rate or (self.regularization.rate if self.regularization else 0.0)
        step = partial(self._step, replace(attr, l2_rate=l2))
        factor = 1 if attr.learning_rate is None else attr.learning_rate
        with within(phase="update"), operator(type(self).__name__.lower()):
            apply_updates([Update(weight, gradient, input(_RATE, []), step, factor)], clip)

    def _step(self, attr: Param, weight: Variable, gradient: Tensor, rate: Any) -> None:
        raise NotImplementedError


@dataclass
class Momentum(Optimizer):
    """Steps add up to a velocity, of which `momentum` survives. Without it, this is plain SGD."""

    momentum: float | None = None
    sparse: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unless_default("Momentum", sparse=(self.sparse, False))

    def _step(self, attr: Param, weight: Variable, gradient: Tensor, rate: Any) -> None:
        if attr.l2_rate:
            gradient = clipping.l2_decay(gradient, weight.read(), attr.l2_rate)
        if momentum := self.momentum if attr.momentum is None else attr.momentum:
            # The rate goes into the velocity, so earlier steps keep their size when it falls.
            rules.momentum(momentum)(weight, rate * gradient, 1)
        else:
            rules.sgd()(weight, gradient, rate)


@dataclass
class AdaGrad(Optimizer):
    """Each element's step shrinks with the total of all its squared gradients so far."""

    def _step(self, attr: Param, weight: Variable, gradient: Tensor, rate: Any) -> None:
        rule, old = rules.adagrad(epsilon=0, initial_total=1e-6), weight.read()
        [total] = rule.memory_of(weight)
        rule(weight, gradient, rate)
        if attr.l2_rate:  # in v2, L2 is scaled as the gradient is, but has no say in that scale
            rules.sgd()(weight, attr.l2_rate * old / ops.sqrt(total), rate)


@dataclass
class RMSProp(Optimizer):
    """Each element's step is divided by how much its gradient has lately varied."""

    rho: float = 0.95
    epsilon: float = 1e-6

    def _step(self, attr: Param, weight: Variable, gradient: Tensor, rate: Any) -> None:
        rule, old = rules.rmsprop(self.rho, self.epsilon, 0, centered=True), weight.read()
        _, square, mean = rule.memory_of(weight)
        # The first squared gradient counts in full, so that the first steps are not too large.
        _on_the_first_step(square, square + ops.square(gradient))
        rule(weight, gradient, rate)
        if attr.l2_rate:
            spread = ops.sqrt(square - mean * mean + self.epsilon)
            rules.sgd()(weight, attr.l2_rate * old / spread, rate)


@dataclass
class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8

    def _step(self, attr: Param, weight: Variable, gradient: Tensor, rate: Any) -> None:
        if attr.l2_rate:
            note_quirk("Paddle v2's Adam ignores L2 regularization, so its rate has no effect.")
        rule = rules.adam(self.beta1, self.beta2, self.epsilon)
        for power, beta in zip(rule.memory_of(weight)[2:], (self.beta1, self.beta2)):
            _on_the_first_step(power, beta)
        rule(weight, gradient, rate)


def _on_the_first_step(memory: Variable, value: Any) -> None:
    memory.bind(ops.where(input(_IS_FIRST, [], "bool"), value, memory))


publish(globals())
