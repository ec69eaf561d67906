"""Checks of counts, rates and choices, made where the user gives them.

>>> whole_number("size", 3), non_negative("rate", 1), one_of("mode", "sum", ["mean", "sum"])
(3, 1.0, 'sum')
"""

import inspect
import math
import re
from collections.abc import Callable, Collection, Sequence
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError


class NotWholeError(UsageError, WrongTypeError):
    """Some frameworks raise TypeError for a size of 2.5, and others ValueError."""


def whole_number(name: str, value: Any, least: int = 1) -> int:
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not is_whole or value < least:
        refusal = UsageError if is_whole else NotWholeError
        raise refusal(f"{name} is {brief(value)}.", f"Give a whole number, {least} or more.")
    return int(value)


def non_negative(name: str, value: Any, below: float = math.inf) -> float:
    if not isinstance(value, int | float | np.number) or not 0 <= value < below:
        limit = "0 or more" if below == math.inf else f"from 0 up to, but not including, {below}"
        raise UsageError(f"{name} must be a number, {limit}, but is {value!r:.40}.")
    return float(value)


def one_of(name: str, value: Any, choices: Collection[Any], any_case: bool = False) -> Any:
    """With `any_case`, the choices are words, and the result is spelt as they are."""
    if type(value) is str and value in choices:
        return value
    if any_case and isinstance(value, str):
        value = next((word for word in choices if word.lower() == value.lower()), value)
    if not (np.isscalar(value) or isinstance(value, Enum)) or value not in list(choices):
        listed = ", ".join(repr(c) if type(c) is str else str(c) for c in choices)
        raise UsageError(f"{name} is {brief(value)}.", f"In teachflow it is one of {listed}.")
    return value


def real_number(name: str, value: Any, least: float = -1e38, most: float = 1e38) -> float:
    if not isinstance(value, Real):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Make it a number.")
    if not least <= float(value) <= most:
        raise UsageError(f"{name} is {value}.", f"Make it a number from {least:g} to {most:g}.")
    return float(value)


def interval(name: str, value: Any, least: float, most: float = 1e38) -> tuple[float, float]:
    low, high = (real_number(name, end, least, most) for end in several(name, value, [2]))
    if low > high:
        raise UsageError(f"{name} is {value}.", "Put the smaller number first.")
    return low, high


def string(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Make it a string.")
    return str(value)


def strings(name: str, value: Any, fix: str = "Give a list of strings.") -> list[str]:
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        raise WrongTypeError(f"{name} is {brief(value)}.", fix)
    return list(map(str, value))


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Make it True or False.")
    return value


def several(name: str, value: Any, counts: Sequence[int]) -> list[Any]:
    """A list of one of these lengths. A number by itself is a list of one."""
    listed = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if len(listed) not in counts:
        raise WrongTypeError(
            f"{name} is {brief(value)}.", f"Give {' or '.join(map(str, counts))} numbers."
        )
    return listed


def refuse_wrong_arguments(error: Exception, function: Callable[..., Any], name: str) -> None:
    """Explain an error that came from calling the function, and not from further in."""
    if type(error) is TypeError and error.__traceback__ and not error.__traceback__.tb_next:
        accepted = [p for p in inspect.signature(function).parameters if p != "self"]
        problem = str(error).partition("() ")[2]
        if re.match(r"takes (\d|from)", problem):  # Python's counts would include `self`
            problem = "got too many arguments"
        raise WrongTypeError(
            f"{name} {problem}.",
            f"In teachflow it takes: {', '.join(accepted) or 'no arguments'}.",
        ) from None


def refuse_unless_default(where: str, **given: tuple[Any, Any]) -> None:
    """Refuse arguments that are supported only at their defaults, given as (value, default)."""
    for name, (value, default) in given.items():
        if value is not default and (default is None or value != default):
            raise UsageError(f"teachflow's {where} does not support {name}.", "Leave it out.")


def brief(value: Any) -> str:
    """The value as a refusal quotes it, on one line."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 100 else f"{text[:97]}..."
