"""Groups of nodes. A dialect's one operator, such as `mul`, may take several ops.

Printouts and views show operators. Each belongs to a phase of training, and perhaps to a layer.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from teachflow.core.source import Source, user_source

Phase = Literal["forward", "backward", "update"]


class Objective(NamedTuple):
    """What tells one loss from another. `watching/losses.py` says how."""

    name: str | Callable[[], str]  # of the user's variable, or a function that looks for it
    lines: Hashable  # those that compute it and minimize it
    trains: frozenset[Hashable] = frozenset()  # parameters


@dataclass(eq=False)
class Operator:
    name: str
    phase: Phase
    layer: str
    source: Source
    forward: Operator | None = None  # the operator that this one is the gradient of
    details: Any = None  # whatever its dialect needs to print or save it
    objective: Objective | None = None  # the loss, if it starts a backward pass


_OUTERMOST = {"phase": "forward", "layer": "", "operator": None}
_grouping: ContextVar[dict[str, Any]] = ContextVar("grouping", default=_OUTERMOST)


class within:
    """Put the ops applied inside `with within(...):` into a `phase`, a `layer` or an `operator`."""

    def __init__(self, **changes: Any) -> None:
        self.changes = changes

    def __enter__(self) -> Any:
        self.before = _grouping.get()
        _grouping.set(now := self.before | self.changes)
        return now["operator"]

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        _grouping.set(self.before)


def current_operator(name: str) -> Operator:
    """The operator that is open, or else a new one of this name."""
    now = _grouping.get()
    return now["operator"] or Operator(name, now["phase"], now["layer"], user_source(ours=2))


def operator(name: str) -> AbstractContextManager[Operator]:
    """Show the ops applied inside as one."""
    return within(operator=current_operator(name))
