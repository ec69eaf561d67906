"""The second project, finished: layers, a loss, optimizers and the training loop.

>>> model = Sequential(Linear(4, 8), Linear(8, 3))
>>> list(model.parameters())
['layers.0.weight', 'layers.0.bias', 'layers.1.weight', 'layers.1.bias']

Random numbers come from `np.random`, so `np.random.seed` repeats a run.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.notebook.projects.autodiff import Array, Tensor, apply, backward
from teachflow.notebook.projects.views import report_loss


class Parameter(Tensor):
    """A tensor that training changes."""


class Module:
    """Holds parameters and other Modules. Calling it calls its `forward`."""

    forward: Callable[..., Any]

    def __call__(self, *inputs: Any) -> Any:
        return self.forward(*inputs)

    def parameters(self) -> dict[str, Parameter]:
        found = {}
        for name, value in vars(self).items():
            found.update(find_parameters(name, value))
        return found


def find_parameters(path: str, value: Any) -> dict[str, Parameter]:
    """The parameters in a value, each under its path, such as `layers.0.weight`."""
    if isinstance(value, Parameter):
        return {path: value}
    found = {}
    if isinstance(value, Module):
        for name, part in vars(value).items():
            found.update(find_parameters(f"{path}.{name}", part))
    elif isinstance(value, list | tuple):
        for number, part in enumerate(value):
            found.update(find_parameters(f"{path}.{number}", part))
    return found


class Linear(Module):
    """[..., inputs] to [..., outputs], with He initialization."""

    def __init__(self, inputs: int, outputs: int) -> None:
        self.weight = Parameter(np.random.normal(0, np.sqrt(2 / inputs), (inputs, outputs)))
        self.bias = Parameter(np.zeros(outputs))

    def forward(self, x: Any) -> Any:
        return x @ self.weight + self.bias


class Sequential(Module):
    """Calls its layers in order. A layer is a Module, or a function such as `relu`."""

    def __init__(self, *layers: Callable[[Any], Any]) -> None:
        self.layers = layers

    def forward(self, x: Any) -> Any:
        for layer in self.layers:
            x = layer(x)
        return x


def log_softmax(scores: Array) -> Any:
    """The logarithms of the probabilities, along the last axis."""
    shifted = scores - scores.max(axis=-1, keepdims=True)  # so that exp cannot overflow
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


class CrossEntropy:
    """An op from scores [samples, classes] to the mean loss. `labels` is [samples], of integers."""

    def __init__(self, labels: Array) -> None:
        self.labels = labels

    def forward(self, scores: Array) -> Any:
        rows = np.arange(len(scores))
        return -log_softmax(scores)[rows, self.labels].mean()

    def backward(self, g: Array, out: Array, scores: Array) -> list[Array]:
        errors = np.exp(log_softmax(scores))
        errors[np.arange(len(scores)), self.labels] -= 1
        return [g * errors / len(scores)]


def cross_entropy(scores: Any, labels: Array) -> Tensor:
    return apply(CrossEntropy(labels), scores)


class Momentum:
    def __init__(self, parameters: dict[str, Parameter], rate: float, momentum: float = 0.9):
        self.parameters, self.rate, self.momentum = parameters, rate, momentum
        self.velocity = {name: np.zeros_like(p.data) for name, p in parameters.items()}

    def step(self) -> None:
        for name, p in self.parameters.items():
            self.velocity[name] = self.momentum * self.velocity[name] + p.grad
            p.data = p.data - self.rate * self.velocity[name]


class Adam:
    def __init__(
        self,
        parameters: dict[str, Parameter],
        rate: float,
        beta1: float = 0.9,
        beta2: float = 0.999,
    ) -> None:
        self.parameters, self.rate, self.beta1, self.beta2 = parameters, rate, beta1, beta2
        self.m = {name: np.zeros_like(p.data) for name, p in parameters.items()}
        self.v = {name: np.zeros_like(p.data) for name, p in parameters.items()}
        self.t = 0

    def step(self) -> None:
        self.t += 1
        for name, p in self.parameters.items():
            self.m[name] = self.beta1 * self.m[name] + (1 - self.beta1) * p.grad
            self.v[name] = self.beta2 * self.v[name] + (1 - self.beta2) * p.grad**2
            m = self.m[name] / (1 - self.beta1**self.t)  # both averages started from 0
            v = self.v[name] / (1 - self.beta2**self.t)
            p.data = p.data - self.rate * m / (np.sqrt(v) + 1e-8)


def train(
    model: Callable[[Array], Any],
    loss_function: Callable[[Any, Array], Tensor],
    optimizer: Momentum | Adam,
    x: Array,
    y: Array,
    epochs: int,
    batch_size: int,
) -> None:
    """In each epoch, go once through the samples in a new random order, a batch for each step."""
    for _ in range(epochs):
        order = np.random.permutation(len(x))
        for start in range(0, len(x), batch_size):
            batch = order[start : start + batch_size]
            loss = loss_function(model(x[batch]), y[batch])
            backward(loss)
            report_loss(loss)
            optimizer.step()
