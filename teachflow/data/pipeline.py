"""A pipeline is a chain of stages, each of which pulls one element at a time from the last.

    >>> from teachflow.data.stages import Batch, Repeat, Source
    >>> list(Batch(Repeat(Source("letters", lambda: "abc"), 2), 4))
    [['a', 'b', 'c', 'a'], ['b', 'c']]

Nothing is read until it is asked for, so a source may be huge or endless. An element can be
anything: only the functions that a dialect hands to a stage look inside. Read `stages.py` next.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from teachflow.core.errors import WrongTypeError
from teachflow.core.mode import Stack

# A preview hears of each stage that starts, even in a pipeline inside a user's reader.
previews: Stack[Callable[[Stage], object]] = Stack("previews")

Count = float | None  # of the elements in a pass: a whole number, math.inf, or None if unknown


@dataclass(frozen=True)
class Declared:
    """A dialect's words for one part of an element, such as `[?, 3] float32`."""

    words: str


class Stage:
    """A recipe for a pass over some elements. Each `iter(stage)` starts a new pass."""

    action = ""  # which of the view's descriptions fits it
    capacity: float = 0  # how many elements it can hold back
    count: Count = None
    user_code: object = None  # the function that it calls, or the object that it reads
    element: Any = None  # a nest of Declared, if the dialect knows the shapes before a pass

    def __init__(self, title: str, *inputs: Stage) -> None:
        self.title, self.inputs = title, inputs

    def titled(self, title: str) -> Self:
        """Call the stage what its dialect calls it."""
        self.title = title
        return self

    def running(self, user_code: object) -> Self:
        """Name the user's own function, where a dialect has wrapped it."""
        self.user_code = user_code
        return self

    def __iter__(self) -> Iterator[Any]:
        for tell in previews.get():
            tell(self)
        return self.run(Pass(self))

    def run(self, this: Pass) -> Iterator[Any]:
        raise NotImplementedError


class Pass:
    """How a running stage reaches its inputs, and the functions that look inside elements.

    Here each function is handed straight back, which costs nothing. The view runs the same stages
    with the Pass of `preview.py`, which notes what each element was made from.
    """

    def __init__(self, stage: Stage) -> None:
        self.stage = stage

    def read(self, number: int = 0, epoch: int | None = None) -> Iterator[Any]:
        """Start a pass over one of the stage's inputs."""
        return iter(self.stage.inputs[number])

    def inspecting(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """For a function whose result is not passed on."""
        return function

    def changing(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        """For a function from one element to another."""
        return function

    def joining(self, function: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
        """For a function from a list of elements to one."""
        return function

    def splitting(self, function: Callable[[Any], Iterable[Any]]) -> Callable[[Any], Iterable[Any]]:
        """For a function from one element to many."""
        return function


def length_of(stage: Stage) -> int:
    """What `len` of a dataset gives."""
    if stage.count == math.inf:
        raise WrongTypeError("The dataset is infinite.", "Use repeat(n), or take(n).")
    if stage.count is None:
        raise WrongTypeError(
            "The dataset length is unknown: only a whole epoch could tell it.",
            "Count the elements with sum(1 for _ in dataset).",
        )
    return int(stage.count)


def check_function(where: str, function: Any) -> Any:
    if not callable(function):
        raise WrongTypeError(
            f"{where} needs a function, not a {type(function).__name__}.",
            "Pass the function itself, without calling it. For samples, write lambda: samples.",
        )
    return function


def function_name(function: Any) -> str:
    """What to call a user's function in a stage's title."""
    name = getattr(function, "__name__", type(function).__name__)
    return "λ" if name == "<lambda>" else str(name)
