"""Where did this number come from? The working behind a cell, as data for `static/workings.js`."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Origins:
    """What a step can tell about its results."""

    forward_op: int | None  # the id of the op that a backward step belongs to
    explain: Callable[[int, int], object]  # from an output's position and a cell of it
