"""The curves that a learning rate falls along, as ops, so that a Program can compute them.

`progress` is the number of steps so far, divided by the length of one period.
"""

import math
from collections.abc import Sequence

from teachflow import ops
from teachflow.core.tensor import Tensor


def exponential(progress: Tensor, rate: float) -> Tensor:
    return rate**progress


def natural_exponential(progress: Tensor, rate: float) -> Tensor:
    return ops.exp(-rate * progress)


def inverse_time(progress: Tensor, rate: float) -> Tensor:
    return 1 / (1 + rate * progress)


def polynomial(progress: Tensor, power: float) -> Tensor:
    return (1 - ops.minimum(progress, 1)) ** power


def cosine(progress: Tensor) -> Tensor:
    return (ops.cos(progress * math.pi) + 1) / 2


def piecewise(step: Tensor, boundaries: Sequence[int], values: Sequence[float]) -> Tensor:
    """`values[i]` while the step is below `boundaries[i]`, and the last value after them all."""
    result = ops.fill([1], values[-1], step.dtype)
    for boundary, value in reversed(list(zip(boundaries, values))):
        result = ops.where(step < boundary, value, result)
    return result
