"""Notices when a cell adds its network to a Program for the second time.

Running a cell again does not undo its first run. In a Program that outlives the cell, such as a
dialect's default one, the second network then sits beside the first, and both run.
"""

from typing import Any
from weakref import WeakKeyDictionary

from teachflow.core.program import Program
from teachflow_widgets.translation import tr, translatable

NOTICE = translatable(
    "This cell has added its ops to the same Program a second time. To start again, go back to\n"
    "the cell that starts the network, the one with teachflow.reset(), and run on from there.\n"
    "If there is no reset yet, put one above the network's first line."
)


class RerunNotice:
    def __init__(self) -> None:
        self._sizes = WeakKeyDictionary({p: len(p.nodes) for p in Program.alive})
        self._builders: WeakKeyDictionary[Program, set[str]] = WeakKeyDictionary()

    def cell_finished(self, result: Any) -> None:
        if result is None or result.info is None:
            return
        cell = result.info.cell_id or result.info.raw_cell  # an edited cell keeps its id
        grown = [p for p in Program.alive if len(p.nodes) > self._sizes.get(p, 0)]
        if any(cell in self._builders.get(program, ()) for program in grown):
            print(tr(NOTICE))
        for program in grown:
            self._sizes[program] = len(program.nodes)
            self._builders.setdefault(program, set()).add(cell)
