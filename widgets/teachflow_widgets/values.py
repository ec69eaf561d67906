"""Shows the values of a step, each as numbers, tagged cells or a picture."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from teachflow_widgets.cells import Cells, Tagged, cells
from teachflow_widgets.numbers import Array, Table, positions, table
from teachflow_widgets.previews import Preview, Previews
from teachflow_widgets.workings import Operand, Origins, Workings

Named = tuple[str, Array | Tagged]
Shown = Table | Cells | Preview


class Values:
    """Many steps share a table, so each is sent once and referred to by number."""

    def __init__(self) -> None:
        self._numbers: dict[Shown, int] = {}
        self._previews = Previews()
        self._workings = Workings()

    @property
    def tables(self) -> list[dict[str, Any]]:
        return [asdict(found) for found in self._numbers]

    def of(
        self, inputs: Sequence[Named], outputs: Sequence[Named], phase: str, origins: Origins | None
    ) -> dict[str, Any]:
        """What a step reads, what it writes, and what it changes from a before to an after."""
        before: dict[str, Any] = dict(inputs)
        after: dict[str, Any] = dict(outputs)
        changed = [name for name in after if name in before and phase == "update"]
        corners = [_change(name, before[name], after[name]) for name in changed]
        # A small change shows in digits and not in colours, so an update keeps its numbers.
        in_digits = bool(corners) and corners[0][0].rows != corners[0][1].rows
        olds = {name: old for name, (old, _) in zip(changed, corners)}
        news = {name: new for name, (_, new) in zip(changed, corners)}
        reads = [self._operand(name, value, olds.get(name), in_digits) for name, value in inputs]
        writes = [self._operand(name, value, news.get(name), in_digits) for name, value in outputs]
        old_tables, new_tables = ({x.name: x.table for x in side} for side in (reads, writes))
        return {
            "inputs": [x.table for x in reads if x.name not in changed],
            "outputs": [y.table for y in writes if y.name not in changed],
            "changes": [[old_tables[name], new_tables[name]] for name in changed],
            "origins": origins and self._workings.of(origins, reads, writes),
        }

    def _operand(
        self, name: str, value: Array | Tagged, corner: Table | None, in_digits: bool
    ) -> Operand:
        found: Shown
        visible: Sequence[int | None]
        layout = None
        if isinstance(value, Tagged):
            found, visible, value = cells(name, value), value.origins, value.array
        else:
            found = corner or table(name, value)
            visible = positions(found, value)
            if not in_digits and (preview := self._previews.of(found.name, value)):
                found, visible, layout = preview, [], preview.layout
        number = self._numbers.setdefault(found, len(self._numbers))
        return Operand(name, value, number, visible, layout)


def _change(name: str, before: Array, after: Array) -> tuple[Table, Table]:
    """An update can be tiny, so use as many digits as it takes to see it."""
    for digits in range(4, 8):
        old, new = table(name, before, digits), table(name, after, digits)
        if old.rows != new.rows:
            break
    return replace(old, name=f"{name} before"), replace(new, name=f"{name} after")
