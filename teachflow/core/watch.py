"""How the views see a run: they are Observers, told of every op by the code that runs it.

So a view shows what really ran, and costs nothing while nobody watches.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from teachflow.core.grouping import Objective
from teachflow.core.mode import Stack
from teachflow.core.program import Node, Program
from teachflow_kernels.arrays import Array

attached: Stack[Observer] = Stack("observers")


class Observer:
    """Watches whatever runs inside `with observer:`. It must not write to the arrays it sees."""

    hears_ops = True  # while it is false, every shortcut stays on

    def __enter__(self) -> Self:
        attached.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        attached.remove(self)

    def saw_loss(self, loss: Array, objective: Objective) -> None:
        """A backward pass starts from this loss. Even one that hears of no op is told."""

    def run_started(self, program: Program) -> None:
        """An Executor is about to run this Program."""

    def run_ended(self) -> None:
        """The run is over, whether or not it succeeded."""

    def turn_started(self, turn: int) -> None:
        """A loop begins this turn, counted from 1. Its gradient counts them down."""

    def turn_ended(self) -> None:
        """The innermost loop has finished a turn."""

    def op_started(self) -> None:
        """An op is about to compute. Those in the body of a loop start before the loop has run."""

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        """An op has computed these outputs."""

    def failed(self, node: Node, inputs: Sequence[Array], error: BaseException) -> None:
        """An op was refused or interrupted. The user's code may yet catch the error."""


def observers() -> Sequence[Observer]:
    """Those that want to hear of each op now."""
    found = attached.get()
    return found and [observer for observer in found if observer.hears_ops]


def tell_loss(loss: Array, objective: Objective) -> None:
    for observer in attached.get():
        observer.saw_loss(loss, objective)


def tell_ran(node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
    try:
        for observer in observers():
            observer.ran(node, inputs, outputs)
    except BaseException as error:  # an observer refused the outputs, or was interrupted
        tell_failed(node, inputs, error)
        raise


def tell_failed(node: Node, inputs: Sequence[Array], error: BaseException) -> None:
    for observer in observers():
        observer.failed(node, inputs, error)
