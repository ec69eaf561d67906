"""Which nodes belong together? A dialect's one operator, such as `mul`, may take several ops.

Printouts and views show operators. Each belongs to a phase of training, and perhaps to a layer.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from teachflow.core.source import Source, user_source

Phase = Literal["forward", "backward", "update"]


@dataclass(eq=False)
class Operator:
    name: str
    phase: Phase
    layer: str
    source: Source
    forward: Operator | None = None  # the operator that this one is the gradient of
    details: Any = None  # whatever its dialect needs to print or save it


@dataclass
class _Context:
    phase: Phase = "forward"
    layer: str = ""
    operator: Operator | None = None


_context = _Context()


@contextmanager
def within(**changes: Any) -> Iterator[None]:
    """Put the ops applied inside into a `phase`, a `layer` or an `operator`."""
    before = dict(vars(_context))
    vars(_context).update(changes)
    try:
        yield
    finally:
        vars(_context).update(before)


def current_operator(name: str) -> Operator:
    """The operator that is open, or else a new one of this name."""
    return _context.operator or Operator(name, _context.phase, _context.layer, user_source())


@contextmanager
def operator(name: str) -> Iterator[Operator]:
    """Show the ops applied inside as one."""
    opened = current_operator(name)
    with within(operator=opened):
        yield opened
