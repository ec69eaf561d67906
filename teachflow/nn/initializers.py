"""How large a weight starts, and how its first values are drawn, for `nn.init` and every dialect.

A weight should be so large that its layer neither grows nor shrinks the signal.
"""

from __future__ import annotations  # or naming np.random would import it

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import non_negative, one_of
from teachflow.core.errors import ShapeError, UsageError, shape_text

Sizes = Sequence[int]
_LINEAR = "linear", "conv1d", "conv2d", "conv_transpose2d", "sigmoid"


def fans(shape: Sizes) -> tuple[int, int]:
    """How many inputs reach an output, and how many outputs an input reaches.

    The weights are (out, in), followed for a filter by the sizes of its window.
    """
    if len(shape) < 2:
        raise ShapeError(
            f"This initializer needs a weight with two axes or more, not {shape_text(shape)}.",
            "Start a bias with zeros.",
        )
    window = math.prod(shape[2:])
    return shape[1] * window, shape[0] * window


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """The factor that makes up for what an activation takes away. `param` is a leaky slope."""
    leaky = math.sqrt(2 / (1 + (0.01 if param is None else param) ** 2))
    gains = dict.fromkeys(_LINEAR, 1.0)
    gains |= {"tanh": 5 / 3, "relu": math.sqrt(2), "leaky_relu": leaky, "selu": 3 / 4}
    return gains[one_of("nonlinearity", nonlinearity, gains)]


def xavier_std(fan_in: int, fan_out: int) -> float:
    """It keeps both signals and gradients about the same size."""
    return math.sqrt(2 / (fan_in + fan_out))


def he_std(shape: Sizes, slope: float, mode: str, nonlinearity: str) -> float:
    """It keeps the signal's size, or with the mode "fan_out" the gradient's, through a ReLU."""
    fan = fans(shape)[one_of("mode", mode, ["fan_in", "fan_out"]) == "fan_out"]
    return calculate_gain(nonlinearity, slope) / math.sqrt(fan)


def uniform_limit(std: float) -> float:
    """Numbers spread evenly between minus and plus this limit have that standard deviation."""
    return math.sqrt(3) * std


def truncated_normal(
    random: np.random.Generator, shape: Sizes, mean: float, std: float, a: float, b: float
) -> Any:
    """From a normal distribution. Whatever falls outside `a` and `b` is drawn again."""
    from statistics import NormalDist  # slow to import

    curve = NormalDist(mean, non_negative("The standard deviation", std) or 1e-30)
    if not curve.cdf(b) - curve.cdf(a) >= 1e-3:
        raise UsageError(
            f"Almost none of this distribution lies from a={a} to b={b}.",
            "a and b are values, not multiples of sigma: put them around the mean.",
        )
    values = np.full(shape, np.nan)
    while (outside := ~((a <= values) & (values <= b))).any():
        values[outside] = random.normal(mean, std, outside.sum())
    return values


def orthogonal(random: np.random.Generator, shape: Sizes) -> Any:
    """Rows, or columns if those are fewer, that have length 1 and are at right angles."""
    rows, columns = shape[0], fans(shape)[0]
    q, r = np.linalg.qr(random.standard_normal((max(rows, columns), min(rows, columns))))
    q *= np.sign(np.diag(r))  # or some directions would come up more often than others
    return (q if rows >= columns else q.T).reshape(shape)
