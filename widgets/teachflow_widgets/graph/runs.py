"""Finds the neighbouring ops that belong together: those of one layer, and copies of one block.

A repeat is found from names and shapes alone, so it needs no help from the dialect.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

import numpy as np

from teachflow_widgets.graph.model import Op
from teachflow_widgets.translation import ptr, tr

MOST_ROWS = 30  # in one picture
SHORTEST_REPEAT = 6  # ops, in all its copies together
LONGEST_BLOCK = 200  # layers and ops, in one copy


@dataclass(frozen=True)
class Run:
    """One op (with no name), one layer, or a block and its copies."""

    copies: Sequence[Sequence[Op]]
    name: str = ""
    contents: Sequence[str] = ()  # what one copy is made of

    @property
    def ops(self) -> list[Op]:
        return [op for copy in self.copies for op in copy]

    @property
    def kind(self) -> str:
        """`fc` for the layer `fc_3`, and `norm` for `blocks.3.norm`."""
        if len(self.ops) == 1 and re.search(r"(^|[. ])\d+$", self.name):  # one of a Sequential
            return self.ops[0].name
        last = re.split(r"(?:[./]|: )(?=\D)", self.name)[-1]
        return re.sub(r"[_./]\d+$", "", last) or self.copies[0][0].name


def runs(ops: Sequence[Op]) -> list[Run]:
    """Models, if there are several. Else the innermost layers that are few enough, or parts."""
    models = {op.layer.partition(": ")[0] for op in ops if ": " in op.layer}
    if len(models) > 1 and len(apart := _layers(ops, 1)) <= MOST_ROWS:
        return apart
    depth = max((len(_path(op)) for op in ops), default=0)
    found = _with_repeats(_layers(ops, depth))
    for outer in range(depth - 1, 0, -1):
        if len(found) > MOST_ROWS:
            found = min(found, _with_repeats(_layers(ops, outer)), key=len)
    if len(found) <= MOST_ROWS:
        return found
    size = max(MOST_ROWS // 2, math.ceil(len(found) / MOST_ROWS))
    parts = [found[start : start + size] for start in range(0, len(found), size)]
    return [
        Run(
            [[op for run in part for op in run.ops]],
            tr("part {number}", number=number),
            [run.kind for run in part],
        )
        for number, part in enumerate(parts, 1)
    ]


def shared_layer(ops: Sequence[Op]) -> str:
    """The innermost layer around all of these ops: `head` for `head.0` and `head.1`."""
    levels = takewhile(lambda names: len(set(names)) == 1, zip(*map(_path, ops)))
    return "".join(names[0] for names in levels)


def _path(op: Op) -> list[str]:
    return re.findall(r"(?:[./]|: )?(?:[^./:]|:(?! ))+", op.layer)


def _layers(ops: Sequence[Op], depth: int) -> list[Run]:
    around = shared_layer(ops)  # folding that one would leave nothing to see
    found = []
    for name, group in groupby(ops, key=lambda op: "".join(_path(op)[:depth])):
        members = list(group)
        has_parameters = any(value.kind == "parameter" for value in members[0].inputs)
        if len(name) > len(around) and (len(members) > 1 or has_parameters):
            found.append(Run([members], name, [op.name for op in members]))
        else:
            found += [Run([[op]]) for op in members]
    return found


def _with_repeats(units: list[Run]) -> list[Run]:
    """The same runs, with each stretch that repeats joined into one. Longer stretches go first."""
    found = dict(enumerate(units))
    free = np.ones(len(units), bool)
    for start, end, period in sorted(
        _stretches(units), key=lambda s: -((s[1] - s[0]) // s[2]) * s[2]
    ):
        left = start + np.flatnonzero(free[start:end])
        length = len(left) // period * period
        if length < 2 * period or left[-1] - left[0] >= len(left):
            continue
        starts = left[: len(left) - length + 1].tolist()
        first = min(starts, key=lambda at: _awkwardness(units[at : at + 2 * period]))
        repeat = _repeat(units[first : first + length], period)
        if len(repeat.ops) >= SHORTEST_REPEAT:
            free[first : first + length] = False
            found[first] = repeat
    return [run for at, run in found.items() if free[at] or len(run.copies) > 1]


def _stretches(units: Sequence[Run]) -> Iterator[tuple[int, int, int]]:
    """Start, end and period of each stretch in which units look like those one period later."""
    numbers: dict[object, int] = {}
    looks = np.array([numbers.setdefault(tuple(map(_look, u.ops)), len(numbers)) for u in units])
    for period in range(1, min(len(units) // 2, LONGEST_BLOCK) + 1):
        alike = looks[period:] == looks[:-period]
        edges = np.flatnonzero(np.diff(alike, prepend=False, append=False)).reshape(-1, 2)
        for start, end in edges[edges[:, 1] - edges[:, 0] >= period].tolist():
            yield start, end + period, period


def _look(op: Op) -> object:
    weights = [value for value in op.inputs if value.kind == "parameter"]
    return op.name, *(value.shape for value in (*weights, *op.outputs))


def _awkwardness(two_copies: Sequence[Run]) -> tuple[int, bool]:
    """A block is best cut where the fewest values cross, and just before a layer."""
    half = len(two_copies) // 2
    written = {value.id for run in two_copies[:half] for op in run.ops for value in op.outputs}
    read = {value.id for run in two_copies[half:] for op in run.ops for value in op.inputs}
    return len(written & read), not two_copies[0].name


def _repeat(units: Sequence[Run], period: int) -> Run:
    copies = [
        [op for unit in units[start : start + period] for op in unit.ops]
        for start in range(0, len(units), period)
    ]
    first = units[0]
    name = shared_layer(copies[0] + copies[-1]) or (
        first.kind if period == 1 else ptr("of layers", "block")
    )
    contents = first.contents if period == 1 else [unit.kind for unit in units[:period]]
    return Run(copies, f"{name} × {len(copies)}", contents)
