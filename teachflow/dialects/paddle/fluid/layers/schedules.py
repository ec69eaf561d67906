"""Learning rates that fall as training goes on. Each counts the runs of its Program, from 0."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.grouping import within
from teachflow.core.journal import change
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid import _program
from teachflow.dialects.paddle.fluid._builder import Builder, one_operator
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.layers.arithmetic import increment
from teachflow.dialects.paddle.fluid.layers.inputs import create_global_var, fill_constant
from teachflow.training import decays

__all__ = [
    "cosine_decay", "exponential_decay", "inverse_time_decay", "linear_lr_warmup",
    "natural_exp_decay", "noam_decay", "piecewise_decay", "polynomial_decay",
]  # fmt: skip

_COUNTER = "@LR_DECAY_COUNTER@"


class LearningRateDecay:
    """In dygraph mode no Program runs, so a schedule counts the steps itself.

    For one of your own, write `step()`, which returns the rate at `self.step_num`.
    """

    last_rate: Tensor | None = None
    _formula: Callable[[Tensor], Tensor]

    def __init__(self, begin: int = 0, step: int = 1, dtype: Any = "float32") -> None:
        self.step_num, self.step_size, self.dtype = begin, step, dtype

    def step(self) -> Any:
        return self._formula(Tensor([self.step_num], self.dtype))

    def create_lr_var(self, lr: float) -> Variable:
        return fill_constant([1], self.dtype, lr)

    def __call__(self) -> Variable:
        rate = self.create_lr_var(float(self._read()))
        self._advance()
        return rate

    def _advance(self) -> None:
        change(self, step_num=self.step_num + self.step_size)

    def _read(self) -> Tensor:
        rate = self.step()
        rate = rate if isinstance(rate, Tensor) else Tensor(np.ravel(rate), self.dtype)
        change(self, last_rate=rate)
        return rate

    def __float__(self) -> float:
        """The rate of the last step, or of the first if none has been taken."""
        return float(self._read() if self.last_rate is None else self.last_rate)

    def state_dict(self) -> dict[str, Any]:
        """Its share of the optimizer's state. Real Paddle wants the number twice."""
        step = self.step_num
        return {"LR_Scheduler": {"step_num": step}, "global_step": np.array([step], "int32")}


def saved_step(state_dict: Any) -> int:
    step = state_dict.get("global_step") if isinstance(state_dict, Mapping) else None
    if not isinstance(step, np.ndarray) or step.shape != (1,) or step.dtype.kind != "i":
        raise UsageError(
            "This optimizer has a schedule, but was given no 'global_step' to go on from.",
            "Pass the state of an optimizer that had a schedule too.",
        )
    return int(step[0])


Rate = Variable | LearningRateDecay


def _decay(kind: str, curve: Callable[[Tensor, float], Tensor], formula: str) -> Any:
    """Three schedules take the same arguments, and differ only in their curve."""

    def decay(
        learning_rate: float, decay_steps: int, decay_rate: float, staircase: bool = False
    ) -> Rate:
        def rate(step: Tensor) -> Tensor:
            return learning_rate * curve(_periods(step, decay_steps, staircase), decay_rate)

        return _rate(kind, rate)

    decay.__name__, decay.__doc__ = kind, f"learning_rate · {formula}, at t = step / decay_steps."
    return decay


exponential_decay = _decay("exponential_decay", decays.exponential, "decay_rate ^ t")
natural_exp_decay = _decay("natural_exp_decay", decays.natural_exponential, "exp(−decay_rate · t)")
inverse_time_decay = _decay("inverse_time_decay", decays.inverse_time, "1 / (1 + decay_rate · t)")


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


def linear_lr_warmup(learning_rate: Any, warmup_steps: int, start_lr: float, end_lr: float) -> Rate:
    """In a line from `start_lr` to `end_lr`, and then `learning_rate`, which may be a schedule."""
    if _program.in_dygraph_mode():
        raise UsageError(
            "In teachflow, linear_lr_warmup is for Programs.", "Subclass LearningRateDecay."
        )

    def rate(step: Tensor) -> Tensor:
        later = learning_rate._read() if isinstance(learning_rate, Variable) else learning_rate
        rising = start_lr + (end_lr - start_lr) * _periods(step, warmup_steps)
        return ops.where(step < warmup_steps, rising, later)

    return _rate("linear_lr_warmup", rate)


def _periods(step: Tensor, length: int, whole: bool = False) -> Tensor:
    if length <= 0:
        raise UsageError(f"A schedule's period must be 1 step or more, but is {length}.")
    return ops.floor(step / length) if whole else step / length


def _rate(kind: str, schedule: Callable[[Tensor], Tensor], begin: int = 0) -> Rate:
    if _program.in_dygraph_mode():
        eager = LearningRateDecay(begin)
        eager._formula = schedule
        return eager
    variables = _program.default_main_program()._vars
    with within(phase="update"):  # so that a clone for testing does not count
        if _COUNTER not in variables:
            increment(create_global_var([1], begin - 1, "int64", True, name=_COUNTER))
        with one_operator(kind):
            rate = schedule(ops.cast(variables[_COUNTER]._read(), "float32"))
            return Builder(kind).temporary(rate.spec)._bind(rate)
