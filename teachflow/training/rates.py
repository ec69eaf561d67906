"""A learning rate: a number or a schedule, kept in a variable so that a Program sees it change."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from teachflow.core.arguments import non_negative
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import change
from teachflow.core.program import current_block, outside_blocks
from teachflow.core.tensor import Operand
from teachflow.core.variable import Parameter, Variable
from teachflow_kernels.arrays import Array

Schedule = Callable[[int], float]  # from the number of steps taken to the rate of the next
Rate = float | Schedule | Operand


class LearningRate:
    def __init__(self, given: Rate) -> None:
        self.given = _checked(given)
        self._variables: dict[np.dtype[Any], Variable] = {}  # one for each dtype of parameters
        self._is_in_a_program = False

    def set(self, given: Rate, step: int) -> None:
        has_tensor = isinstance(given, Operand) or isinstance(self.given, Operand)
        if has_tensor and self._is_in_a_program and given is not self.given:
            raise UsageError(
                "A rate that is a tensor cannot be exchanged once a Program reads it.",
                "Assign to that tensor, or give the optimizer a number or a schedule.",
            )
        if callable(given):
            _checked(given(step))
        change(self, given=_checked(given))
        self.refresh(step)

    def at(self, step: int) -> Any:
        if not callable(self.given):
            return self.given
        with outside_blocks():
            return non_negative(f"The schedule's rate at step {step}", float(self.given(step)))

    def refresh(self, step: int) -> None:
        """Put the rate of this step into the variables."""
        if not isinstance(self.given, Operand):
            rate = self.at(step)
            for dtype, variable in self._variables.items():
                if variable.load() is not (array := _as_array(rate, dtype)):
                    variable.store(array)

    def operand(self, dtype: np.dtype[Any], step: int) -> Operand:
        """What an update op reads."""
        self._is_in_a_program |= current_block() is not None
        if isinstance(self.given, Operand):
            return self.given
        if dtype not in self._variables:
            start = np.array(self.at(step), dtype)
            self._variables[dtype] = Parameter(start, "learning_rate", trainable=False)
        return self._variables[dtype]

    @property
    def fixed(self) -> float | None:
        """The number, if it stays the same from step to step."""
        if isinstance(self.given, Variable) and self.given.persistent:
            return number_in(self.given)
        return self.given if isinstance(self.given, float) else None

    def fix(self, rate: float) -> None:
        if isinstance(self.given, Variable):
            self.given.store(np.full(self.given.load().shape, rate, self.given.dtype))
        else:
            self.set(rate, 0)


@lru_cache(maxsize=64)
def _as_array(rate: float, dtype: np.dtype[Any]) -> Array:
    """The very same array for the same rate, so that a step can tell that nothing changed."""
    return np.array(rate, dtype)


def _checked(given: Any) -> Rate:
    is_model = hasattr(given, "_weights") or hasattr(given, "parameters")
    if is_model or isinstance(given, list | Iterator):
        raise WrongTypeError(
            f"An optimizer's first argument is its learning rate, not a {type(given).__name__}.",
            "Write Adam(0.001). It finds the parameters from the loss, in minimize(loss).",
        )
    is_number = not (isinstance(given, Operand) or callable(given))
    rate: Rate = non_negative("learning_rate", given) if is_number else given
    return rate


def number_in(variable: Variable) -> float:
    return float(str(variable.numpy().flat[0]))  # as text, a float32 0.1 stays 0.1
