"""Can training use this setting? A rate or a count is checked where the user gives it."""

import math
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError


def non_negative(name: str, value: Any, below: float = math.inf) -> float:
    if not isinstance(value, int | float | np.number) or not 0 <= value < below:
        limit = "0 or more" if below == math.inf else f"from 0 up to, but not including, {below}"
        raise UsageError(f"{name} must be a number, {limit}, but is {value!r:.40}.")
    return float(value)


def counted(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise UsageError(f"{name} must be a whole number, {least} or more, but is {value!r:.40}.")
    return int(value)
