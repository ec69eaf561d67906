"""How does the playground try a step without training? It runs it, and puts everything back."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.data.undo import Undo
from teachflow.watching.losses import unobserved


class Snapshot(Undo):
    """The state of all that a function can reach: weights, optimizers, counters, random streams."""

    def __init__(self, function: object) -> None:
        self.reached: list[Any] = []
        super().__init__(function)
        if self.irreversible:
            raise UsageError(
                f"The playground must be able to go back, but your function uses up a "
                f"{type(self.irreversible[0]).__name__}, which cannot be rewound.",
                "Put the batches in a list, and pick one with random.choice or a counter.",
            )

    def restore(self) -> None:
        with self:
            pass

    def _note(self, thing: Any, theirs: bool) -> tuple[Iterable[object], bool]:
        self.reached.append(thing)
        return super()._note(thing, theirs)


@contextmanager
def rehearsing(function: object) -> Iterator[None]:
    """Inside, the function may be called without being seen or heard, and to no lasting effect."""
    with unobserved(), Snapshot(function), redirect_stdout(io.StringIO()):
        yield
