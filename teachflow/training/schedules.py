"""Learning rates that change. A schedule is any function from the steps taken to the next rate.

>>> falling = cosine(0.1, steps=100)
>>> [round(falling(step), 3) for step in (0, 50, 100)]
[0.1, 0.05, 0.0]
"""

from collections.abc import Callable

import numpy as np

from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.place import CPUPlace, using
from teachflow.core.program import outside_blocks
from teachflow.core.tensor import Tensor
from teachflow.training import decays
from teachflow.training.rates import Schedule
from teachflow.watching.losses import unobserved

__all__ = ["cosine", "exponential", "linear", "step_decay", "warmup"]


def exponential(rate: float, factor: float, steps: int = 1) -> Schedule:
    """Smoothly multiplied by `factor` in each so many steps."""
    non_negative("factor", factor)
    return _along(lambda progress: decays.exponential(progress, factor), rate, steps)


def step_decay(rate: float, factor: float, steps: int) -> Schedule:
    """Multiplied by `factor` all at once, after each so many steps."""
    smooth = exponential(rate, factor, steps)
    return lambda step: smooth(step - step % steps)


def linear(rate: float, steps: int, final: float = 0.0) -> Schedule:
    """In a straight line to `final`, where it stays."""
    return _along(lambda progress: decays.polynomial(progress, 1), rate, steps, final)


def cosine(rate: float, steps: int, final: float = 0.0) -> Schedule:
    """Along half a cosine wave to `final`, where it stays."""
    wave = _along(decays.cosine, rate, steps, final)
    return lambda step: wave(min(step, steps))


def warmup(rate: float | Schedule, steps: int) -> Schedule:
    """Rising in a straight line for so many steps. A schedule then starts from its beginning."""
    whole_number("steps", steps)
    after = rate if callable(rate) else exponential(rate, 1.0)
    return lambda step: after(0) * (step + 1) / steps if step < steps else after(step - steps)


def _along(
    curve: Callable[[Tensor], Tensor], rate: float, steps: int, final: float = 0.0
) -> Schedule:
    span = non_negative("rate", rate) - non_negative("final", final)
    whole_number("steps", steps)

    def schedule(step: int) -> float:
        with unobserved(), outside_blocks(), using(CPUPlace()):
            return final + span * float(curve(Tensor(np.float64(step / steps))))

    return schedule
