"""Pooling: one number for each window. Read `windows.py` first.

The loops go over the few cells of the window, and each turn handles that cell of all windows.
"""

import math
from functools import reduce
from typing import Any

from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.precision import in_float32, widened
from teachflow_kernels.windows import Pair, Window, batch_first, batch_last, window_over


def max_pool2d(x: Array, **sliding: Any) -> Array:
    window = _window(x, **sliding)
    padded = window.padded(x, fill=-math.inf)
    return batch_first(reduce(array_module(x).maximum, (padded[cell] for cell in window.cells())))


def max_pool2d_positions(x: Array, **sliding: Any) -> Array:
    xp, window, count = array_module(x), _window(x, **sliding), math.prod(x.shape[2:])
    padded, out = window.padded(x, fill=-math.inf), batch_last(max_pool2d(x, **sliding))
    numbers = window.padded(xp.arange(count).reshape(1, 1, *x.shape[2:]), fill=count)
    # A NaN wins its window, though it equals nothing.
    wins = ((cell, (padded[cell] == out) | xp.isnan(padded[cell])) for cell in window.cells())
    return batch_first(reduce(xp.minimum, (xp.where(won, numbers[c], count) for c, won in wins)))


@in_float32
def max_pool2d_gradient(g: Array, out: Array, x: Array, **sliding: Any) -> Array:
    """Each window's gradient goes to the first cell that holds its maximum."""
    window = _window(x, **sliding)
    padded, g, out = window.padded(x, fill=-math.inf), batch_last(g), batch_last(out)
    canvas = window.canvas(x, x.shape[1])
    unclaimed = array_module(x).ones(out.shape, bool)
    for cell in window.cells():
        wins = (padded[cell] == out) & unclaimed
        canvas[cell] += g * wins
        unclaimed ^= wins
    return window.cropped(canvas)


@in_float32
def average_pool2d(x: Array, count_padding: bool, **sliding: Any) -> Array:
    window = _window(x, **sliding)
    return batch_first(_totals(x, window) / _counts(x, window, count_padding))


@in_float32
def average_pool2d_gradient(g: Array, x: Array, count_padding: bool, **sliding: Any) -> Array:
    window = _window(x, **sliding)
    share, canvas = batch_last(g) / _counts(x, window, count_padding), window.canvas(x, x.shape[1])
    for cell in window.cells():
        canvas[cell] += share
    return window.cropped(canvas)


def _window(x: Array, size: Pair | None, **sliding: Any) -> Window:
    return window_over(x.shape[2:], size or x.shape[2:], **sliding)


def _totals(x: Array, window: Window) -> Array:
    padded = widened(window.padded(x), window.down.size * window.across.size)
    totals: Array = sum(padded[cell] for cell in window.cells())
    return totals.astype(x.dtype, copy=False)


def _counts(x: Array, window: Window, count_padding: bool) -> Array:
    """What each window's total is divided by."""
    if count_padding:
        return window.down.size * window.across.size
    return _totals(array_module(x).ones((1, 1, *x.shape[2:]), x.dtype), window)
