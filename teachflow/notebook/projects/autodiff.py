"""The first project, finished: tensors that remember how they were made, and backpropagation.

>>> w = Tensor(3.0)
>>> backward(w * w + w)
>>> float(w.grad)
7.0

An op is an object with two methods, which both work on NumPy arrays and change nothing:

    forward(*inputs)           returns the output
    backward(g, out, *inputs)  returns a list with the gradient of each input

`g` is the gradient of the output `out`. An op's settings, such as a shape, are its attributes.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]


class Tensor:
    """An array, with the op and the input tensors that made it. A leaf has neither."""

    __array_ufunc__ = None  # so that `array @ tensor` calls our `__rmatmul__`

    def __init__(self, data: Any, op: Any = None, inputs: Sequence[Tensor] = ()) -> None:
        self.data: Array = np.asarray(data, dtype=float)
        self.op, self.inputs = op, inputs
        self.grad: Any = None  # after `backward`, an array with the shape of `data`

    def __repr__(self) -> str:
        return f"Tensor({self.data})"

    def __add__(self, other: Any) -> Tensor:
        return apply(Add(), self, other)

    def __sub__(self, other: Any) -> Tensor:
        return apply(Subtract(), self, other)

    def __mul__(self, other: Any) -> Tensor:
        return apply(Multiply(), self, other)

    def __truediv__(self, other: Any) -> Tensor:
        return apply(Divide(), self, other)

    def __matmul__(self, other: Any) -> Tensor:
        return apply(MatMul(), self, other)

    def __rmatmul__(self, other: Any) -> Tensor:
        return apply(MatMul(), other, self)


def apply(op: Any, *inputs: Any) -> Tensor:
    """Compute the op, and remember it in the result. Numbers and arrays become leaves."""
    tensors = [x if isinstance(x, Tensor) else Tensor(x) for x in inputs]
    return Tensor(op.forward(*[x.data for x in tensors]), op, tensors)


def topological_order(result: Tensor) -> list[Tensor]:
    """The result and all that it was computed from. Each tensor comes once, after its inputs."""
    order, seen = [], set()
    stack = [(result, False)]  # recursion would stop at a depth of about 1,000
    while stack:
        tensor, inputs_are_done = stack.pop()
        if inputs_are_done:
            order.append(tensor)
        elif tensor not in seen:
            seen.add(tensor)
            stack.append((tensor, True))
            stack += [(x, False) for x in reversed(tensor.inputs)]
    return order


def unbroadcast(g: Array, shape: tuple[int, ...]) -> Array:
    """The gradient of an input of this shape, which was broadcast to the shape of `g`."""
    while g.ndim > len(shape):
        g = g.sum(axis=0)
    stretched = tuple(axis for axis, size in enumerate(shape) if size == 1)
    return g.sum(axis=stretched, keepdims=True) if stretched else g


def backward(loss: Tensor) -> None:
    """Set `.grad` of every tensor that the loss was computed from."""
    order = topological_order(loss)
    for tensor in order:
        tensor.grad = np.zeros_like(tensor.data)
    loss.grad = np.ones_like(loss.data)
    for tensor in reversed(order):
        if tensor.op is not None:
            arrays = [x.data for x in tensor.inputs]
            gradients = tensor.op.backward(tensor.grad, tensor.data, *arrays)
            for x, gradient in zip(tensor.inputs, gradients, strict=True):
                x.grad += unbroadcast(gradient, x.data.shape)


class Add:
    def forward(self, x: Array, y: Array) -> Any:
        return x + y

    def backward(self, g: Array, out: Array, x: Array, y: Array) -> list[Array]:
        return [g, g]


class Subtract:
    def forward(self, x: Array, y: Array) -> Any:
        return x - y

    def backward(self, g: Array, out: Array, x: Array, y: Array) -> list[Array]:
        return [g, -g]


class Multiply:
    def forward(self, x: Array, y: Array) -> Any:
        return x * y

    def backward(self, g: Array, out: Array, x: Array, y: Array) -> list[Array]:
        return [g * y, g * x]


class Divide:
    def forward(self, x: Array, y: Array) -> Any:
        return x / y

    def backward(self, g: Array, out: Array, x: Array, y: Array) -> list[Array]:
        return [g / y, -g * out / y]


class ReLU:
    def forward(self, x: Array) -> Any:
        return np.maximum(x, 0)

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        return [g * (x > 0)]


class MatMul:
    """[..., n, k] @ [..., k, m] is [..., n, m]."""

    def forward(self, x: Array, y: Array) -> Any:
        return x @ y

    def backward(self, g: Array, out: Array, x: Array, y: Array) -> list[Array]:
        return [g @ y.swapaxes(-1, -2), x.swapaxes(-1, -2) @ g]


class Mean:
    """The mean of all the elements."""

    def forward(self, x: Array) -> Any:
        return x.mean()

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        return [np.full(x.shape, g / x.size)]


class Reshape:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape

    def forward(self, x: Array) -> Any:
        return x.reshape(self.shape)

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        return [g.reshape(x.shape)]


def relu(x: Any) -> Tensor:
    return apply(ReLU(), x)


def mean(x: Any) -> Tensor:
    return apply(Mean(), x)


def reshape(x: Any, shape: tuple[int, ...]) -> Tensor:
    return apply(Reshape(shape), x)
