"""How large should a weight start? So large that a layer neither grows nor shrinks its signal."""

import math
from collections.abc import Sequence


def fans(shape: Sequence[int]) -> tuple[int, int]:
    """How many inputs reach an output, and how many outputs an input reaches.

    The weights are (out, in), followed for a filter by the sizes of its window.
    """
    window = math.prod(shape[2:])
    return shape[1] * window, shape[0] * window


def xavier_variance(fan_in: int, fan_out: int) -> float:
    """It keeps both signals and gradients about the same size."""
    return 2 / (fan_in + fan_out)


def he_variance(fan: int, negative_slope: float = 0.0) -> float:
    """It makes up for the half of its inputs that a ReLU silences, or a leaky one shrinks."""
    return 2 / (1 + negative_slope**2) / fan


def uniform_limit(variance: float) -> float:
    """Numbers spread evenly between minus and plus this limit have that variance."""
    return math.sqrt(3 * variance)
