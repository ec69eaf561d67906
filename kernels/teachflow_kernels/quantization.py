"""Quantization: each number becomes the nearest of a few evenly spaced levels.

Level `n` stands for the number (n − zero) · step. Levels run from `first` to `last`.
"""

from teachflow_kernels.arrays import Array, array_module


def levels(x: Array, step: Array, zero: Array, first: int, last: int) -> Array:
    """The nearest level to each element: whole numbers, though still in the dtype of `x`."""
    xp = array_module(x)
    return xp.clip(xp.rint(x / step) + zero, first, last)


def fake_quantize(x: Array, step: Array, zero: Array, first: int, last: int) -> Array:
    return (levels(x, step, zero, first, last) - zero) * step
