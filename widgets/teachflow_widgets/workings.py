"""The working behind a cell, as data for `static/workings.js`.

A page has no kernel to ask, so the working of every cell that can be pointed at is sent along.
"""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from teachflow_widgets.excerpts import frame, patch, window
from teachflow_widgets.numbers import Array, number_text

MOST_BYTES = 400_000  # of workings in one stepper
MOST_PATHS = 4  # rows of the chain rule


class Chain(NamedTuple):
    """The chain rule for one cell, with an entry for each upstream cell that it hears from."""

    inputs: Array
    cells: Array
    upstream: Array
    local: Array


class Aside(NamedTuple):
    """A number in the arithmetic that is worked out on a line of its own."""

    name: str
    symbols: str
    text: str
    value: str


@dataclass(frozen=True)
class Working:
    symbols: str  # the arithmetic with names in place of its numbers, where that helps
    text: str  # the arithmetic, in which the inputs' numbers are `marked`
    reads: dict[int, Array]  # by the position of an input, the cells that were read
    chain: Chain | None
    asides: Sequence[Aside]


@dataclass(frozen=True)
class Origins:
    """What a step can tell about its results. Cells are counted in reading order."""

    forward_op: int | None  # the id of the op that a backward step belongs to
    explain: Callable[[int, int], Working | None]  # from an output's position and a cell of it


class Operand(NamedTuple):
    name: str
    array: Array
    table: int  # the number of the table that shows it
    visible: Sequence[int | None]  # the cell at each place in that table; a picture has none
    layout: tuple[int, ...] | None  # of its first picture


def marked(operand: int, cell: int, number: str) -> str:
    return f"{{{operand}:{cell}:{number}}}"


def largest(numbers: Array, most: int) -> Array:
    """The positions of all the numbers if they are few, or else of the largest, in order."""
    if numbers.size <= most:
        return np.arange(numbers.size)
    sizes = np.nan_to_num(np.abs(numbers.astype("float64")), nan=np.inf)
    return np.sort(np.argsort(-sizes, kind="stable")[: most // 2 + 1])


class Workings:
    """Writes the workings of one step after another, until the page has no more room."""

    def __init__(self) -> None:
        self._bytes = 0

    def of(self, origins: Origins, inputs: list[Operand], outputs: list[Operand]) -> dict[str, Any]:
        if self._bytes >= MOST_BYTES:
            return {"forward": origins.forward_op, "results": [], "cut": True}
        results = [_result(origins, i, output, inputs) for i, output in enumerate(outputs)]
        data = {"forward": origins.forward_op, "results": [r for r in results if any(r["cells"])]}
        if data["results"]:
            data["sources"] = [_described(x) for x in inputs]
            self._bytes += len(json.dumps(data, separators=(",", ":")))
        return data


def _described(operand: Operand) -> dict[str, Any]:
    return {"name": operand.name, "shape": operand.array.shape, "table": operand.table}


def _result(
    origins: Origins, number: int, output: Operand, inputs: list[Operand]
) -> dict[str, Any]:
    result, visible = _described(output), output.visible
    if not visible and output.array.size:
        visible, result["patch"] = patch(output.array)

    def explained(cell: int) -> dict[str, Any] | None:
        working = origins.explain(number, cell)
        if working is None:
            return None
        value = number_text(output.array.flat[cell])
        found = {"at": cell, "value": value, "text": working.text} | _evidence(working, inputs)
        found |= {"symbols": working.symbols} if working.symbols else {}
        found |= {"asides": working.asides} if working.asides else {}
        marks = [(output, np.array([cell])), *((inputs[i], at) for i, at in working.reads.items())]
        frames = [(x.table, box) for x, at in marks if x.layout and (box := frame(x.layout, at))]
        return found | ({"frames": frames} if frames else {})

    return result | {"cells": [None if cell is None else explained(cell) for cell in visible]}


def _evidence(working: Working, inputs: list[Operand]) -> dict[str, Any]:
    """The places to light in each input's table, and a window on any cells that it leaves out."""
    found: dict[str, Any] = {"lit": [[] for _ in inputs]}
    for i, reads in working.reads.items():
        few = set(reads[reads <= max(filter(None, inputs[i].visible), default=0)].tolist())
        found["lit"][i] = [place for place, cell in enumerate(inputs[i].visible) if cell in few]
        if len(few.intersection(inputs[i].visible)) < reads.size:
            written = re.search(rf"\{{{i}:(\d+):", working.text)
            excerpt = window(inputs[i].array, reads, int(written[1] if written else reads[0]))
            found.setdefault("windows", []).append({"source": i} | excerpt)
    return found | ({"chain": _paths(working.chain)} if working.chain else {})


def _paths(chain: Chain) -> dict[str, Any]:
    shares = chain.upstream * chain.local
    chosen = largest(shares, MOST_PATHS)
    rows = [
        [int(chain.inputs[i]), int(chain.cells[i])]
        + [number_text(column[i]) for column in (chain.upstream, chain.local, shares)]
        for i in chosen
    ]
    rest = np.delete(shares, chosen)
    return {"paths": rows, "rest": [rest.size, number_text(math.fsum(rest))] if rest.size else None}
