"""How do gradients become better weights? An optimizer applies one update op to each.

    SGD(learning_rate=0.01).minimize(loss)

In a Program that line appends the backward pass and the updates, so each run takes one step.
Anywhere else it takes one step now.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from teachflow.core.autodiff import backward, nodes_before, seed_gradient
from teachflow.core.errors import Shape, UsageError
from teachflow.core.grouping import within
from teachflow.core.op import Op, tracking
from teachflow.core.tensor import Operand, Spec, Tensor
from teachflow.core.variable import Parameter, Variable
from teachflow.ops import updates
from teachflow.training.gradients import one_number

__all__ = ["SGD", "Adagrad", "Adam", "Momentum", "Optimizer", "RMSProp"]


class Optimizer:
    """Subclasses say which op takes the step, and what it remembers about each parameter."""

    def __init__(self, learning_rate: float | Operand) -> None:
        if not isinstance(learning_rate, Operand):
            check_range("learning_rate", learning_rate)
        self.learning_rate = learning_rate
        self.new_memory = _frozen_parameter  # a dialect may keep it somewhere else
        self._memory: dict[tuple[Variable, str], Variable] = {}

    def minimize(self, loss: Tensor, parameters: Iterable[Variable] | None = None) -> None:
        """Move the parameters that the loss depends on, or just those given, to make it smaller."""
        loss = one_number(loss, "minimize")
        nodes = nodes_before(loss)
        chosen = None if parameters is None else set(parameters)
        weights = {
            x: x.variable
            for x in [*(x for node in nodes for x in node.inputs), loss]
            if x.variable is not None and x.variable.trainable
            if chosen is None or x.variable in chosen
        }
        if any(x.array is not None and x is not v.value for x, v in weights.items()):
            raise UsageError(
                "This loss was computed before the parameters last changed.",
                "Compute the loss again inside the training loop, before each minimize.",
            )
        with tracking(False):
            found = backward(nodes, [seed_gradient(loss)], weights)
            pairs = [(parameter, found[x]) for x, parameter in weights.items() if x in found]
            if not pairs:
                raise UsageError(
                    "The loss depends on no parameter, so there is nothing to train.",
                    "Compute it from a teachflow.Parameter, with teachflow's ops all the way.",
                )
            for parameter, gradient in pairs:
                self.step(parameter, gradient, self.learning_rate)

    def step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        """Move one parameter."""
        raise NotImplementedError

    def _remembered(
        self, parameter: Variable, what: str, start: float = 0.0, shape: Shape | None = None
    ) -> Variable:
        """A value that lasts from step to step, of the parameter's shape unless told."""
        if (parameter, what) not in self._memory:
            spec = Spec(shape or parameter.shape, parameter.dtype)
            self._memory[parameter, what] = self.new_memory(f"{parameter.name}_{what}", spec, start)
        return self._memory[parameter, what]


def _frozen_parameter(name: str, spec: Spec, start: float) -> Variable:
    sizes: Any = spec.shape
    return Parameter(np.full(sizes, start, spec.dtype), name, trainable=False)


def _update(
    op: Op, changing: Sequence[Variable], gradient: Tensor, rate: Any, **attrs: Any
) -> None:
    """Apply an update op to a parameter and its memory, and give each its new value."""
    with within(phase="update"):
        results = op.apply(changing[0], gradient, rate, *changing[1:], **attrs)
    for variable, result in zip(changing, results):
        result.name = variable.name
        variable.bind(result)


def check_range(name: str, value: Any, below: float = np.inf) -> None:
    if not isinstance(value, int | float | np.number) or not 0 <= value < below:
        limit = "0 or more" if below == np.inf else f"from 0 up to, but not including, {below}"
        raise UsageError(f"{name} must be a number, {limit}, but is {value!r:.40}.")


class SGD(Optimizer):
    """Step straight downhill: weight − learning_rate · gradient."""

    def __init__(self, learning_rate: float | Operand = 0.01) -> None:
        super().__init__(learning_rate)

    def step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        _update(updates.sgd, [parameter], gradient, rate)


class Momentum(Optimizer):
    """Roll downhill: gradients add up to a velocity, of which `momentum` survives each step."""

    def __init__(
        self, learning_rate: float | Operand = 0.01, momentum: float = 0.9, nesterov: bool = False
    ) -> None:
        super().__init__(learning_rate)
        check_range("momentum", momentum)
        self._settings = {"momentum": float(momentum), "nesterov": nesterov}

    def step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        velocity = self._remembered(parameter, "velocity")
        _update(updates.momentum, [parameter, velocity], gradient, rate, **self._settings)


class Adam(Optimizer):
    """Momentum, with each element's step divided by how large its gradients have lately been."""

    def __init__(
        self,
        learning_rate: float | Operand = 0.001,
        beta1: float = 0.9,
        beta2: float = 0.999,
        epsilon: float = 1e-8,
    ) -> None:
        super().__init__(learning_rate)
        check_range("beta1", beta1, below=1)
        check_range("beta2", beta2, below=1)
        check_range("epsilon", epsilon)
        self._settings = {"beta1": float(beta1), "beta2": float(beta2), "epsilon": float(epsilon)}

    def step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        memory = [
            self._remembered(parameter, "moment1"),
            self._remembered(parameter, "moment2"),
            self._remembered(parameter, "beta1_pow_acc", self._settings["beta1"], shape=(1,)),
            self._remembered(parameter, "beta2_pow_acc", self._settings["beta2"], shape=(1,)),
        ]
        _update(updates.adam, [parameter, *memory], gradient, rate, **self._settings)


class Adagrad(Optimizer):
    """Each element's step shrinks with the total of all its squared gradients so far."""

    def __init__(
        self,
        learning_rate: float | Operand = 0.01,
        epsilon: float = 1e-6,
        initial_total: float = 0.0,
    ) -> None:
        super().__init__(learning_rate)
        check_range("epsilon", epsilon)
        check_range("initial_total", initial_total)
        self._epsilon, self._initial_total = float(epsilon), initial_total

    def step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        total = self._remembered(parameter, "moment", self._initial_total)
        _update(updates.adagrad, [parameter, total], gradient, rate, epsilon=self._epsilon)


class RMSProp(Optimizer):
    """Adagrad with a fading memory: `rho` of the mean squared gradient survives each step."""

    def __init__(
        self,
        learning_rate: float | Operand = 0.01,
        rho: float = 0.95,
        epsilon: float = 1e-6,
        momentum: float = 0.0,
        centered: bool = False,
    ) -> None:
        super().__init__(learning_rate)
        numbers = {"rho": rho, "epsilon": epsilon, "momentum": momentum}
        for name, value in numbers.items():
            check_range(name, value)
        self._settings = {name: float(value) for name, value in numbers.items()}
        self._centered = centered

    def step(self, parameter: Variable, gradient: Tensor, rate: Any) -> None:
        memory = [self._remembered(parameter, w) for w in ("momentum", "mean_square", "mean_grad")]
        _update(
            updates.rmsprop,
            [parameter, *memory],
            gradient,
            rate,
            **self._settings,
            centered=self._centered,
        )
