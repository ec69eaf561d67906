"""Convolution as a matrix product: lay each window out as a column, and multiply by the filters.

Filters are (filters, channels, height, width). With several `groups`, channels and filters are
split into that many independent convolutions, which form a batch of matrix products.
Read `windows.py` first.
"""

import math
from collections.abc import Iterator
from typing import Any

from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.matrices import matmul
from teachflow_kernels.precision import in_float32
from teachflow_kernels.windows import Pair, Window, batch_first, batch_last, window_over

# Windows overlap, so laid out they take many times the memory of their pictures. Taking a band of
# rows at a time bounds that, and keeps the band in the processor's cache.
_BAND_BYTES = 1 << 20


@in_float32
def conv2d(x: Array, filters: Array, groups: int, **sliding: Any) -> Array:
    window = window_over(x.shape[2:], filters.shape[2:], **sliding)
    windows, weights = _windows(window.padded(x), window), _matrices(filters, groups)
    out = array_module(x).empty((len(filters), *windows.shape[3:]), x.dtype)
    for band in _bands(windows):
        product = weights @ _columns(windows[band], groups)
        out[band] = product.reshape(out[band].shape)
    return batch_first(out)


@in_float32
def conv2d_filter_gradient(
    g: Array, x: Array, filters: Array, groups: int, **sliding: Any
) -> Array:
    window = window_over(x.shape[2:], filters.shape[2:], **sliding)
    windows, g = _windows(window.padded(x), window), batch_last(g)
    total: Array = sum(
        matmul(_columns(windows[band], groups), _columns(g[band], groups).swapaxes(1, 2))
        for band in _bands(windows)
    )
    return total.swapaxes(1, 2).reshape(filters.shape).copy()


@in_float32
def conv2d_input_gradient(g: Array, filters: Array, x: Array, groups: int, **sliding: Any) -> Array:
    return _paint(g, filters, groups, window_over(x.shape[2:], filters.shape[2:], **sliding))


@in_float32
def conv2d_transpose(x: Array, filters: Array, groups: int, extra: Pair, **sliding: Any) -> Array:
    """The gradient of a convolution, used as a layer: each pixel paints a copy of the filters."""
    height, width = (
        transposed_length(axis, x.shape[2 + axis], filters.shape[2 + axis], extra, **sliding)
        for axis in (0, 1)
    )
    return _paint(x, filters, groups, window_over((height, width), filters.shape[2:], **sliding))


def transposed_length(
    axis: int, stops: int, size: int, extra: Pair, stride: Pair, padding: Any, dilation: Pair
) -> int:
    """The length of a picture on which a window stops this often."""
    if padding == "SAME":
        return stops * stride[axis]
    reach = (size - 1) * dilation[axis] + 1
    return int((stops - 1) * stride[axis] + reach - sum(padding[axis]) + extra[axis])


def _paint(g: Array, filters: Array, groups: int, window: Window) -> Array:
    """Send each element of `g` back through the filters to the pixels that its window saw."""
    canvas = window.canvas(g, groups * filters.shape[1])
    windows, weights, g = _windows(canvas, window), _matrices(filters, groups), batch_last(g)
    for band in _bands(windows):
        target = windows[band]
        shares = (weights.swapaxes(1, 2) @ _columns(g[band], groups)).reshape(target.shape)
        for row in range(window.down.size):  # cell by cell, since overlapping windows must add up
            for column in range(window.across.size):
                target[:, row, column] += shares[:, row, column]
    return window.cropped(canvas)


def _windows(padded: Array, window: Window) -> Array:
    """A view of every window: (channels, cell row, cell column, row, column, batch)."""
    (down, across), (channel, row, column, sample) = window, padded.strides
    return array_module(padded).lib.stride_tricks.as_strided(
        padded,
        (len(padded), down.size, across.size, down.stops, across.stops, padded.shape[3]),
        (channel, row * down.dilation, column * across.dilation,
         row * down.stride, column * across.stride, sample),
    )  # fmt: skip


def _bands(windows: Array) -> Iterator[tuple[Any, ...]]:
    """Indices for a few rows of windows at a time."""
    rows = windows.shape[-3]
    step = max(_BAND_BYTES * rows // max(windows.nbytes, 1), 1)
    for first in range(0, rows, step):
        yield ..., slice(first, first + step), slice(None), slice(None)


def _columns(band: Array, groups: int) -> Array:
    """For each group a matrix, with a column for every (row, column, sample)."""
    *cells, rows, columns, batch = band.shape
    return band.reshape(groups, math.prod(cells) // groups, rows * columns * batch)


def _matrices(filters: Array, groups: int) -> Array:
    """For each group a matrix, with a row for every filter."""
    return filters.reshape(groups, len(filters) // groups, -1)
