"""What happens around an optimizer's step: it sets its rate, and a playground hears of it."""

from collections.abc import Callable
from typing import Protocol

from teachflow.core.mode import Stack
from teachflow.core.program import open_blocks
from teachflow.core.variable import Variable
from teachflow_kernels.arrays import Array

Counts = dict[Variable, Array]  # each optimizer's number of steps, once this one is taken


class HasRate(Protocol):
    """What is asked of an optimizer. `training/updating.py` answers for those of every dialect."""

    @property
    def _fixed_rate(self) -> float | None:
        """Its learning rate, or None if it has a schedule or several. It can also be set."""

    @property
    def _has_schedule(self) -> bool: ...

    def _prepare_step(self, counts: Counts) -> None: ...


step_listeners: Stack[Callable[[HasRate], object]] = Stack("step_listeners")


def about_to_step(*optimizers: HasRate) -> Counts:
    """Call it before the rate is read. A Program that is being built calls it on each run."""
    counts: Counts = {}
    if blocks := open_blocks.get():
        blocks[-1].root.optimizers += optimizers
        return counts
    for optimizer in optimizers:
        for listener in step_listeners.get():
            listener(optimizer)
        optimizer._prepare_step(counts)
    return counts
