"""Undoing. A Journal keeps what each piece of teachflow's own state held before its first change.

>>> from teachflow import Parameter
>>> w = Parameter(1.0)
>>> with Journal() as journal:
...     w.assign(5.0)
>>> journal.undo()
>>> w.item()
1.0

Code that changes such state calls `about_to_change` first. The user's own names and objects never
report, so they are never touched.
"""

import pickle
import random
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial, wraps
from typing import Any, ParamSpec, Self, TypeVar
from weakref import ref

import numpy as np

from teachflow.core.mode import Stack

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Journal:
    """Notes the changes that are made inside `with journal:`, which may be entered many times."""

    def __init__(self) -> None:
        self.entries: dict[tuple[int, str], tuple[ref[Any], Any]] = {}

    def __enter__(self) -> Self:
        journals.push(self)
        return self

    def __exit__(self, *exception: object) -> None:
        journals.remove(self)

    def note(self, owner: object, attribute: str, old: Any) -> None:
        """The entry goes when its owner does, or a long run would keep every step's temporaries."""
        key = id(owner), attribute
        self.entries.setdefault(key, (ref(owner, partial(self.entries.pop, key)), old))

    def has_values(self) -> bool:
        """Whether a variable or a Scope has changed, and not only streams or counts."""
        return any(attribute in ("_saved", "array") for _, attribute in self.entries.copy())

    def undo(self) -> None:
        for (_, attribute), (weak, old) in reversed(self.entries.copy().items()):
            if (owner := weak()) is not None:
                about_to_change(owner, attribute)  # for the journals around this one
                setattr(owner, attribute, old)
        self.entries.clear()


journals: Stack[Journal] = Stack("journals")


def about_to_change(owner: object, attribute: str) -> None:
    """The attribute's value is kept, not copied: replace it, and do not change it in place."""
    for journal in journals.get():
        if (id(owner), attribute) not in journal.entries:
            journal.note(owner, attribute, getattr(owner, attribute))


def change(owner: object, **values: Any) -> None:
    """Set these attributes in a way that can be undone."""
    for attribute, value in values.items():
        about_to_change(owner, attribute)
        setattr(owner, attribute, value)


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
        finally:
            journal.entries.clear()  # frees the old weights now

    return whole_step


class GlobalGenerators:
    """Those of `random` and `np.random`, which `teachflow.seed` seeds and readers shuffle with."""

    @property
    def state(self) -> tuple[Any, bytes]:
        """In a form that `==` compares, which NumPy's arrays are not."""
        return random.getstate(), pickle.dumps(np.random.get_state(legacy=False))

    @state.setter
    def state(self, state: tuple[Any, bytes]) -> None:
        random.setstate(state[0])
        np.random.set_state(pickle.loads(state[1]))


global_generators = GlobalGenerators()
name_counters: list[Callable[[], Counter[str]]] = []  # each gives one that `undone` puts back


@contextmanager
def noting(journal: Journal) -> Iterator[None]:
    """`with journal:`, for the user's code. The global generators cannot report, so compare."""
    before = global_generators.state
    try:
        with journal:
            yield
    finally:
        if global_generators.state != before:
            journal.note(global_generators, "state", before)


@contextmanager
def undone() -> Iterator[None]:
    """For code that runs only to be looked at: all of teachflow's own state is then put back.

    Only here do name counters go back too. By the time of a later undo, a newer model may have
    taken the next names, and they would be given out twice.
    """
    counts = [(counter, counter.copy()) for counter in (find() for find in name_counters)]
    journal = Journal()
    with journals.emptied():
        try:
            with noting(journal):
                yield
        finally:
            journal.undo()
            for counter, before in counts:
                counter.clear()
                counter.update(before)
