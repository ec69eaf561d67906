"""How does v2 step downhill? With the core's update ops, and a few rules of its own around them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from teachflow import ops
from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError
from teachflow.core.journal import about_to_change
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._weights import given
from teachflow.dialects.paddle.v2.attr import Param
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.ops import updates
from teachflow.training.clipping import l2_decay

__all__ = ["AdaGrad", "Adam", "L2Regularization", "ModelAverage", "Momentum", "RMSProp"]


@dataclass
class L2Regularization:
    """Pulls every parameter towards 0, by adding rate · parameter to its gradient."""

    rate: float

    def __post_init__(self) -> None:
        non_negative("rate", self.rate)


@dataclass
class ModelAverage:
    """Has `save_parameter_to_tar` write each parameter's mean over the latest updates."""

    average_window: float  # as a share of all updates so far
    max_average_window: int | None = None
    do_average_in_cpu: bool = False  # a hint

    def __post_init__(self) -> None:
        non_negative("average_window", self.average_window)
        non_negative("max_average_window", self.max_average_window or 0)


@dataclass
class Step:
    """All that the update of one parameter starts from."""

    weight: Tensor
    gradient: Tensor
    rate: Tensor
    l2: float
    momentum: float | None
    is_first: Tensor  # of this call of `train`
    # Gives a variable that lasts from step to step: remember(name, start, shape=the weight's).
    remember: Callable[..., Variable]


@dataclass(kw_only=True)
class Optimizer:
    learning_rate: float = 1e-3
    regularization: L2Regularization | None = None
    model_average: ModelAverage | None = None
    gradient_clipping_threshold: float | None = None
    learning_rate_decay_a: float = 0.0
    learning_rate_decay_b: float = 0.0

    def __post_init__(self) -> None:
        given("regularization", self.regularization, L2Regularization, L2Regularization(0))
        given("model_average", self.model_average, ModelAverage, ModelAverage(0))
        for name in ("learning_rate", "learning_rate_decay_a", "learning_rate_decay_b"):
            non_negative(name, getattr(self, name))
        for name in ("gradient_clipping_threshold", "momentum", "epsilon"):
            non_negative(name, getattr(self, name, None) or 0)
        for name in ("beta1", "beta2", "rho"):
            non_negative(name, getattr(self, name, 0), below=1)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self):  # a training loop may lower `learning_rate` as it goes
            about_to_change(self, name)
        super().__setattr__(name, value)

    @property
    def _fixed_rate(self) -> float | None:
        decays = self.learning_rate_decay_a and self.learning_rate_decay_b
        return None if decays else self.learning_rate

    @_fixed_rate.setter
    def _fixed_rate(self, rate: float) -> None:
        self.learning_rate = rate

    def _rate_after(self, samples: int) -> float:
        slowing = (1 + self.learning_rate_decay_a * samples) ** self.learning_rate_decay_b
        return float(self.learning_rate / slowing)

    def _update(
        self, attr: Param, weight: Tensor, gradient: Tensor, rate: Tensor, **rest: Any
    ) -> Tensor:
        """The parameter's next value. What its own Param says comes before the optimizer."""
        if attr.momentum and not isinstance(self, Momentum):
            raise UsageError(
                "A Param's own momentum needs the Momentum optimizer.", "Leave it out."
            )
        if limit := attr.gradient_clipping_threshold or self.gradient_clipping_threshold:
            gradient = ops.clip(gradient, -limit, limit)
        if attr.learning_rate is not None:
            rate = rate * attr.learning_rate
        l2 = attr.l2_rate or (self.regularization.rate if self.regularization else 0.0)
        return self._step(Step(weight, gradient, rate, l2, attr.momentum, **rest))

    def _step(self, step: Step) -> Tensor:
        raise NotImplementedError


@dataclass
class Momentum(Optimizer):
    """Steps add up to a velocity, of which `momentum` survives. Without it, this is plain SGD."""

    momentum: float | None = None
    sparse: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_unless_default("Momentum", sparse=(self.sparse, False))

    def _step(self, step: Step) -> Tensor:
        gradient = l2_decay(step.gradient, step.weight, step.l2) if step.l2 else step.gradient
        momentum = self.momentum if step.momentum is None else step.momentum
        if not momentum:
            return updates.sgd(step.weight, gradient, step.rate)
        # The rate goes into the velocity, so earlier steps keep their size when it falls.
        velocity, settings = step.remember("velocity"), {"momentum": momentum, "nesterov": False}
        results = updates.momentum.apply(step.weight, step.rate * gradient, 1, velocity, **settings)
        return _keeping([velocity], results)


@dataclass
class AdaGrad(Optimizer):
    """Each element's step shrinks with the total of all its squared gradients so far."""

    def _step(self, step: Step) -> Tensor:
        total = step.remember("total", 1e-6)
        results = updates.adagrad.apply(step.weight, step.gradient, step.rate, total, epsilon=0)
        new = _keeping([total], results)
        return _decayed(new, step, total.read()) if step.l2 else new


@dataclass
class RMSProp(Optimizer):
    """Each element's step is divided by how much its gradient has lately varied."""

    rho: float = 0.95
    epsilon: float = 1e-6

    def _step(self, step: Step) -> Tensor:
        last, square, mean = memory = [step.remember(n) for n in ("step", "mean_square", "mean")]
        # The first squared gradient counts in full, so that the first steps are not too large.
        earlier = ops.where(step.is_first, square + ops.square(step.gradient), square)
        settings = {"rho": self.rho, "epsilon": self.epsilon, "momentum": 0, "centered": True}
        operands = step.weight, step.gradient, step.rate, last, earlier, mean
        new = _keeping(memory, updates.rmsprop.apply(*operands, **settings))
        return _decayed(new, step, square - mean * mean + self.epsilon) if step.l2 else new


@dataclass
class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    beta1: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8

    def _step(self, step: Step) -> Tensor:
        if step.l2:
            note_quirk("Paddle v2's Adam ignores L2 regularization, so its rate has no effect.")
        betas = {"beta1": self.beta1, "beta2": self.beta2}
        means = [step.remember("mean"), step.remember("mean_square")]
        powers = [step.remember(f"{name}_power", beta, (1,)) for name, beta in betas.items()]
        current = [ops.where(step.is_first, b, power) for b, power in zip(betas.values(), powers)]
        operands = step.weight, step.gradient, step.rate, *means, *current
        return _keeping(
            means + powers, updates.adam.apply(*operands, **betas, epsilon=self.epsilon)
        )


def _keeping(memory: list[Variable], results: list[Tensor]) -> Tensor:
    """An update op gives the new weight, and then what to remember."""
    for variable, result in zip(memory, results[1:]):
        result.name = variable.name
        variable.bind(result)
    return results[0]


def _decayed(weight: Tensor, step: Step, variance: Tensor) -> Tensor:
    """In v2, L2 is scaled as the gradient is, but has no say in that scale."""
    return updates.sgd(weight, step.l2 * step.weight / ops.sqrt(variance), step.rate)


publish(globals())
