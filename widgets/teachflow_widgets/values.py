"""How does the stepper show the values of a step? Each as numbers, tagged cells or a picture."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from teachflow_widgets.cells import Cells, Tagged, cells
from teachflow_widgets.numbers import Array, Table, table
from teachflow_widgets.previews import Preview, Previews
from teachflow_widgets.workings import Origins

Named = tuple[str, Array | Tagged]
Shown = Table | Cells | Preview


class Values:
    """Many steps share a table, so each is sent once and referred to by number."""

    def __init__(self) -> None:
        self._numbers: dict[Shown, int] = {}
        self._previews = Previews()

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

        def shown(name: str, value: Array | Tagged, corner: Table | None = None) -> int:
            found: Shown
            if isinstance(value, Tagged):
                found = cells(name, value)
            else:
                found = corner or table(name, value)
                found = (None if in_digits else self._previews.of(found.name, value)) or found
            return self._numbers.setdefault(found, len(self._numbers))

        return {
            "inputs": [shown(name, value) for name, value in inputs if name not in changed],
            "outputs": [shown(name, value) for name, value in outputs if name not in changed],
            "changes": [
                [shown(name, before[name], old), shown(name, after[name], new)]
                for name, (old, new) in zip(changed, corners)
            ],
            "origins": None,
        }


def _change(name: str, before: Array, after: Array) -> tuple[Table, Table]:
    """An update can be tiny, so use as many digits as it takes to see it."""
    for digits in range(4, 8):
        old, new = table(name, before, digits), table(name, after, digits)
        if old.rows != new.rows:
            break
    return replace(old, name=f"{name} before"), replace(new, name=f"{name} after")
