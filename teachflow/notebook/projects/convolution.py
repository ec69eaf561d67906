"""The third project, finished: convolution and max pooling, with their gradients.

>>> im2col(np.array([[[[1, 2, 3, 4], [5, 6, 7, 8]]]]), size=2, stride=1)[0]
array([[1., 2., 3.],
       [2., 3., 4.],
       [5., 6., 7.],
       [6., 7., 8.]])

Pictures are [batch, channels, height, width], and filters are [filters, channels, size, size].
"""

from typing import Any

import numpy as np

from teachflow.notebook.projects.autodiff import Array, Tensor, apply, reshape
from teachflow.notebook.projects.modules import Module, Parameter


class Pad:
    """Adds a border of zeros around each picture."""

    def __init__(self, padding: int) -> None:
        self.padding = padding

    def forward(self, x: Array) -> Any:
        p = self.padding
        return np.pad(x, [(0, 0), (0, 0), (p, p), (p, p)])

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        p, (height, width) = self.padding, x.shape[2:]
        return [g[:, :, p : p + height, p : p + width]]


def output_size(shape: tuple[int, ...], size: int, stride: int) -> tuple[int, int]:
    """How many windows fit down and across pictures of this shape."""
    return (shape[2] - size) // stride + 1, (shape[3] - size) // stride + 1


def im2col(x: Array, size: int, stride: int) -> Array:
    """A column for each window: [batch, channels * size * size, windows]."""
    down, across = output_size(x.shape, size, stride)
    windows = np.zeros((*x.shape[:2], size, size, down, across))
    for i, j in np.ndindex(size, size):  # the pixel at (i, j) of every window at once
        windows[:, :, i, j] = x[:, :, i::stride, j::stride][:, :, :down, :across]
    return windows.reshape(len(x), -1, down * across)


def col2im(columns: Array, shape: tuple[int, ...], size: int, stride: int) -> Array:
    """The gradient of `im2col`: adds each number to the pixel that it was copied from."""
    down, across = output_size(shape, size, stride)
    windows, x = columns.reshape(*shape[:2], size, size, down, across), np.zeros(shape)
    for i, j in np.ndindex(size, size):
        x[:, :, i::stride, j::stride][:, :, :down, :across] += windows[:, :, i, j]
    return x


def convolve(x: Array, filters: Array, stride: int) -> Any:
    count, size = len(filters), filters.shape[-1]
    maps = filters.reshape(count, -1) @ im2col(x, size, stride)
    return maps.reshape(len(x), count, *output_size(x.shape, size, stride))


def filter_gradient(g: Array, x: Array, size: int, stride: int) -> Any:
    batch, count = g.shape[:2]
    for_each_picture = g.reshape(batch, count, -1) @ im2col(x, size, stride).swapaxes(1, 2)
    return for_each_picture.sum(axis=0).reshape(count, -1, size, size)


class Convolution:
    def __init__(self, stride: int) -> None:
        self.stride = stride

    def forward(self, x: Array, filters: Array) -> Any:
        return convolve(x, filters, self.stride)

    def backward(self, g: Array, out: Array, x: Array, filters: Array) -> list[Array]:
        count, size = len(filters), filters.shape[-1]
        columns = filters.reshape(count, -1).T @ g.reshape(len(x), count, -1)
        x_gradient = col2im(columns, x.shape, size, self.stride)
        return [x_gradient, filter_gradient(g, x, size, self.stride)]


class MaxPool:
    """The largest number of each window. Equal largest numbers share the gradient."""

    def __init__(self, size: int) -> None:
        self.size = size

    def windows(self, x: Array) -> Array:
        """[batch, channels, size * size, down, across]."""
        down, across = output_size(x.shape, self.size, self.size)
        return im2col(x, self.size, self.size).reshape(*x.shape[:2], -1, down, across)

    def forward(self, x: Array) -> Any:
        return self.windows(x).max(axis=2)

    def backward(self, g: Array, out: Array, x: Array) -> list[Array]:
        is_largest = self.windows(x) == out[:, :, None]
        shares = is_largest * (g / is_largest.sum(axis=2))[:, :, None]
        columns = shares.reshape(len(x), -1, g[0, 0].size)
        return [col2im(columns, x.shape, self.size, self.size)]


def max_pool(x: Any, size: int = 2) -> Tensor:
    return apply(MaxPool(size), x)


class Conv2d(Module):
    """From `inputs` channels to `outputs` channels, with He initialization."""

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1, padding: int = 0):
        self.stride, self.padding = stride, padding
        deviation = np.sqrt(2 / (inputs * size * size))
        self.weight = Parameter(np.random.normal(0, deviation, (outputs, inputs, size, size)))
        self.bias = Parameter(np.zeros((outputs, 1, 1)))

    def forward(self, x: Any) -> Tensor:
        padded = apply(Pad(self.padding), x)
        return apply(Convolution(self.stride), padded, self.weight) + self.bias


def flatten(x: Tensor) -> Tensor:
    return reshape(x, (len(x.data), -1))
