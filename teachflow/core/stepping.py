"""Optimizers say when they take a step, so that a playground can show and set their rate."""

from collections.abc import Callable
from typing import Protocol

from teachflow.core.mode import Stack
from teachflow.core.program import current_block


class HasRate(Protocol):
    @property
    def _fixed_rate(self) -> float | None:
        """Its learning rate, or None if it has a schedule or several. It can also be set."""


step_listeners: Stack[Callable[[HasRate], object]] = Stack("step_listeners")


def about_to_step(*optimizers: HasRate) -> None:
    """Call it before the rate is read. A Program that is being built calls it on each run."""
    if block := current_block():
        block.root.optimizers += optimizers
        return
    for listener in step_listeners.get():
        for optimizer in optimizers:
            listener(optimizer)
