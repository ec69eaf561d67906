"""Undoing. A Journal keeps what each piece of teachflow's own state held before its first change.

>>> from teachflow import Parameter
>>> w = Parameter(1.0)
>>> with Journal() as journal:
...     w.assign(5.0)
>>> journal.undo()
>>> w.item()
1.0
"""

from collections.abc import Callable
from contextvars import copy_context
from functools import wraps
from typing import ParamSpec, Protocol, Self, TypeVar

from teachflow.core.mode import Stack

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class State(Protocol):
    def snapshot(self) -> Callable[[], object]:
        """A function that puts the present value back."""


class Journal:
    """Notes the changes that are made inside `with journal:`, which may be entered many times."""

    def __init__(self) -> None:
        self.restorers: dict[int, tuple[State, Callable[[], object]]] = {}  # by id of the state

    def __enter__(self) -> Self:
        journals.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        journals.remove(self)

    def undo(self) -> None:
        for state, restore in reversed(list(self.restorers.values())):
            about_to_change(state)  # for the journals around this one
            restore()
        self.restorers.clear()


journals: Stack[Journal] = Stack("journals")


def about_to_change(state: State) -> None:
    for journal in journals.get():
        if id(state) not in journal.restorers:
            journal.restorers[id(state)] = state, state.snapshot()


def all_or_nothing(step: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """If the function fails or is interrupted, it has changed no variable, and not the mode."""

    @wraps(step)
    def whole_step(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        journal, context = Journal(), copy_context()
        context.run(journals.push, journal)
        try:
            return context.run(step, *args, **kwargs)
        except BaseException:
            journal.undo()
            raise

    return whole_step
