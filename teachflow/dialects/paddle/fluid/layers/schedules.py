"""Learning rates that fall as training goes on. Each counts the runs of its Program, from 0."""

import math
from collections.abc import Callable, Sequence

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.grouping import within
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._builder import Builder, one_operator
from teachflow.dialects.paddle.fluid._eager_schedule import EagerSchedule
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.arithmetic import increment
from teachflow.dialects.paddle.fluid.layers.inputs import create_global_var
from teachflow.training import decays

__all__ = [
    "cosine_decay", "exponential_decay", "inverse_time_decay", "natural_exp_decay", "noam_decay",
    "piecewise_decay", "polynomial_decay",
]  # fmt: skip

Rate = Variable | EagerSchedule

_COUNTER = "@LR_DECAY_COUNTER@"


def exponential_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Rate:
    """learning_rate · decay_rate ^ (step / decay_steps)."""
    return _rate(
        "exponential_decay",
        lambda step: (
            learning_rate * decays.exponential(_periods(step, decay_steps, staircase), decay_rate)
        ),
    )


def natural_exp_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Rate:
    """learning_rate · exp(−decay_rate · step / decay_steps)."""
    return _rate(
        "natural_exp_decay",
        lambda step: (
            learning_rate
            * decays.natural_exponential(_periods(step, decay_steps, staircase), decay_rate)
        ),
    )


def inverse_time_decay(
    learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
) -> Rate:
    """learning_rate / (1 + decay_rate · step / decay_steps)."""
    return _rate(
        "inverse_time_decay",
        lambda step: (
            learning_rate * decays.inverse_time(_periods(step, decay_steps, staircase), decay_rate)
        ),
    )


def polynomial_decay(
    learning_rate: float,
    decay_steps: int,
    end_learning_rate: float = 0.0001,
    power: float = 1.0,
    cycle: bool = False,
) -> Rate:
    """Down to the end rate in `decay_steps`. With `cycle`, the period grows when it runs out."""

    def rate(step: Tensor) -> Tensor:
        progress = _periods(step, decay_steps)
        if cycle:
            progress = progress / ops.maximum(ops.ceil(progress), 1)
        fall = learning_rate - end_learning_rate
        return fall * decays.polynomial(progress, power) + end_learning_rate

    return _rate("polynomial_decay", rate)


def cosine_decay(learning_rate: float, step_each_epoch: int, epochs: int) -> Rate:
    """Down half a cosine wave, one notch each epoch."""
    return _rate(
        "cosine_decay",
        lambda step: learning_rate * decays.cosine(_periods(step, step_each_epoch, True) / epochs),
    )


def piecewise_decay(boundaries: Sequence[int], values: Sequence[float]) -> Rate:
    """`values[i]` until step `boundaries[i]`, and the last value after them all."""
    if len(values) != len(boundaries) + 1:
        raise UsageError(f"{len(boundaries)} boundaries need {len(boundaries) + 1} values.")
    return _rate("piecewise_decay", lambda step: decays.piecewise(step, boundaries, values))


def noam_decay(d_model: float, warmup_steps: int, learning_rate: float = 1.0) -> Rate:
    """Up in a line for `warmup_steps`, then down as 1 / sqrt(step). It alone counts from 1."""

    def rate(step: Tensor) -> Tensor:
        rise_and_fall = ops.minimum(_periods(step, warmup_steps) / warmup_steps**0.5, step**-0.5)
        return rise_and_fall * (learning_rate / math.sqrt(d_model))

    return _rate("noam_decay", rate, begin=1)


def _periods(step: Tensor, length: int, whole: bool = False) -> Tensor:
    if length <= 0:
        raise UsageError(f"A schedule's period must be 1 step or more, but is {length}.")
    return ops.floor(step / length) if whole else step / length


def _rate(kind: str, schedule: Callable[[Tensor], Tensor], begin: int = 0) -> Rate:
    if _program.in_dygraph_mode():
        return EagerSchedule(schedule, begin)
    variables = _program.default_main_program()._vars
    with within(phase="update"):  # so that a clone for testing does not count
        if _COUNTER not in variables:
            increment(create_global_var([1], begin - 1, "int64", True, name=_COUNTER))
        with one_operator(kind):
            rate = schedule(ops.cast(variables[_COUNTER]._read(), "float32"))
            return Builder(kind).temporary(rate.spec)._bind(rate)
