"""The rules for ops with a sliding window: which cells meet in a convolution or a pooling.

All of them read one table, which has the pixel that each cell of each window sees.
"""

import math

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.parts import Arrays, Cells, Formula, Part, Series, divided, products
from teachflow_kernels.windows import window_over
from teachflow_widgets.numbers import Array

PADDING = -1


def convolution(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, filters = node.inputs
    sample, number, window = _place(arrays[y], at)
    seen = _seen(node, arrays[x], arrays[filters].shape[2:])[window]
    cells, depth = np.flatnonzero(seen != PADDING), arrays[filters].shape[1]
    group = number // (len(arrays[filters]) // node.attrs["groups"])
    channels = np.arange(depth)[:, None]
    return products(
        _cells(x, arrays, sample, group * depth + channels, seen[cells]),
        _cells(filters, arrays, number, channels, cells),
    )


def painting(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """A convolution backwards: a pixel hears from every window that saw it, in every filter."""
    g, filters = node.inputs[:2]
    sample, channel, pixel = _place(arrays[y], at)
    windows, cells = np.nonzero(_seen(node, arrays[y], arrays[filters].shape[2:]) == pixel)
    group, channel = divmod(channel, arrays[filters].shape[1])
    count = len(arrays[filters]) // node.attrs["groups"]
    numbers = group * count + np.arange(count)[:, None]
    return products(
        _cells(g, arrays, sample, numbers, windows),
        _cells(filters, arrays, numbers, channel, cells),
    )


def filter_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    g, x = node.inputs[:2]
    number, channel, cell = _place(arrays[y], at)
    seen = _seen(node, arrays[x], arrays[y].shape[2:])[:, cell]
    windows, samples = np.flatnonzero(seen != PADDING), np.arange(len(arrays[x]))[:, None]
    group = number // (len(arrays[y]) // node.attrs["groups"])
    return products(
        _cells(g, arrays, samples, number, windows),
        _cells(x, arrays, samples, group * arrays[y].shape[1] + channel, seen[windows]),
    )


def pooling(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, (sample, channel, window) = node.inputs[0], _place(arrays[y], at)
    seen = _seen(node, arrays[x], node.attrs["size"])[window]
    cells = _cells(x, arrays, sample, channel, seen[seen != PADDING])
    if node.op.name == "max_pool2d":
        return Formula("max({0})", [Series(cells, ", ", np.max)])
    return divided(Series(cells), seen.size if node.attrs["count_padding"] else cells.at.size)


def max_pooling_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """Each window's gradient, times 1 if this pixel won there and 0 if not."""
    g, _, x = node.inputs
    sample, channel, pixel = _place(arrays[y], at)
    windows, seen = _windows_with(pixel, node, arrays[x])
    rivals = np.where(seen == PADDING, -np.inf, arrays[x][sample, channel].flat[seen])
    won = seen[np.arange(len(seen)), rivals.argmax(axis=1)] == pixel
    total = products(_cells(g, arrays, sample, channel, windows), won * 1)
    compared = _cells(x, arrays, sample, channel, seen[seen != PADDING])
    return Formula("{0}", [total, compared], lambda total, _: total)


def average_pooling_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    sample, channel, pixel = _place(arrays[y], at)
    windows, seen = _windows_with(pixel, node, arrays[y])
    counts = ((seen != PADDING) | node.attrs["count_padding"]).sum(axis=1)
    shared = _cells(node.inputs[0], arrays, sample, channel, windows)
    return Series(Formula("{0} / {1}", [shared, counts], np.divide))


def _seen(node: Node, pictures: Array, size: tuple[int, int] | None) -> Array:
    """(windows, cells): the position in one picture that each cell of each window lies on."""
    settings = ("stride", "padding", "dilation", "ceil_mode")
    sliding = {name: node.attrs[name] for name in settings if name in node.attrs}
    picture = pictures.shape[2:]
    window = window_over(picture, size or picture, **sliding)
    padded = window.padded(np.arange(math.prod(picture)).reshape(1, 1, *picture), PADDING)
    return np.stack([padded[cell].ravel() for cell in window.cells()], axis=1)


def _windows_with(pixel: int, node: Node, pictures: Array) -> tuple[Array, Array]:
    """The windows of a pooling that hold a pixel, and all that they see."""
    seen = _seen(node, pictures, node.attrs["size"])
    windows = np.flatnonzero((seen == pixel).any(axis=1))
    return windows, seen[windows]


def _place(pictures: Array, at: Array) -> tuple[int, int, int]:
    """The first two indices of a cell, and its position in that picture."""
    picture, pixel = divmod(int(at[0]), math.prod(pictures.shape[2:]))
    return picture // pictures.shape[1], picture % pictures.shape[1], pixel


def _cells(
    x: Tensor, arrays: Arrays, first: Array | int, second: Array | int, pixels: Array
) -> Cells:
    """The opposite of `_place`, for indices that broadcast."""
    _, count, height, width = arrays[x].shape
    return Cells(x, np.ravel((first * count + second) * height * width + pixels))
