"""Shows the values of a step, each as numbers, tagged cells or a picture."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from teachflow_widgets.cells import Cells, Tagged, cells
from teachflow_widgets.excerpts import frame
from teachflow_widgets.numbers import Array, Table, positions, table
from teachflow_widgets.previews import Preview, Previews
from teachflow_widgets.routes import Weight
from teachflow_widgets.translation import tr
from teachflow_widgets.workings import Operand, Origins, Workings

Named = tuple[str, Array | Tagged]
# Where a table shows a cell: its place among the numbers, a frame on the picture, or nowhere.
Spot = int | tuple[float, ...] | None
Shown = Table | Cells | Preview


class Values:
    """Many steps share a table, so each is sent once and referred to by number."""

    def __init__(self, weights: Sequence[Weight] = ()) -> None:
        self._numbers: dict[Shown, int] = {}
        self._previews = Previews()
        self._workings = Workings()
        self._weights = weights
        self._spots: dict[tuple[Spot, ...], int] = {}
        self._stops = defaultdict(list)  # by an array's id: its weight, trail and place on that
        for w, weight in enumerate(weights):
            for t, trail in enumerate(weight.trails):
                for s, stop in enumerate(trail):
                    if stop:
                        self._stops[id(stop.array)].append((w, t, s))

    @property
    def tables(self) -> list[dict[str, Any]]:
        return [asdict(found) for found in self._numbers]

    @property
    def spots(self) -> list[tuple[Spot, ...]]:
        return [*self._spots]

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
            "followed": [found for x in (*reads, *writes) for found in self._followed(x)],
        }

    def _followed(self, operand: Operand) -> Iterator[list[int]]:
        """If it is a weight's value, gradient or update: its table, which, and the cells' spots."""
        for weight, trail, stop in self._stops.get(id(operand.array), []):
            spots = tuple(_spot(operand, cell) for cell in self._weights[weight].positions)
            number = self._spots.setdefault(spots, len(self._spots))
            yield [operand.table, weight, trail, stop, number]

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


def _spot(operand: Operand, cell: int) -> Spot:
    if cell in operand.visible:
        return operand.visible.index(cell)
    box = operand.layout and frame(operand.layout, np.array([cell]))
    return tuple(box) if box else None


def _change(name: str, before: Array, after: Array) -> tuple[Table, Table]:
    """An update can be tiny, so use as many digits as it takes to see it."""
    for digits in range(4, 8):
        old, new = table(name, before, digits), table(name, after, digits)
        if old.rows != new.rows:
            break
    old_name, new_name = tr("{name} before", name=name), tr("{name} after", name=name)
    return replace(old, name=old_name), replace(new, name=new_name)
