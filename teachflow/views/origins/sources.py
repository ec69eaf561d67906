"""Finds the input cells that made one cell, by walking the step's nodes backwards from it.

A backward step is linear in its upstream gradient. So the walk also carries a weight for each cell,
and the weight that reaches an upstream cell is the local derivative that it was multiplied by.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.parts import (
    Arrays,
    Cells,
    Formula,
    Named,
    Part,
    Series,
    Unexplained,
    value,
)
from teachflow.views.origins.rules import parts_of, takes_many
from teachflow_widgets.numbers import Array

MOST_SUMS = 512  # of one node, behind one cell
Weighted = tuple[Array, Array]  # positions, and a weight for each


class Sources:
    def __init__(self, makers: dict[Tensor, Node], arrays: Arrays, upstream: Iterable[Tensor]):
        self._makers, self._arrays = makers, arrays
        self._carriers = set(upstream)  # and all that is computed from them
        for y, node in makers.items():
            if not self._carriers.isdisjoint(node.data_inputs):
                self._carriers.add(y)

    def of(self, output: Tensor, cell: int) -> dict[Tensor, Weighted]:
        reached: defaultdict[Tensor, list[Weighted]] = defaultdict(list)
        reached[output].append((np.array([cell]), np.ones(1)))
        for y, node in reversed(self._makers.items()):
            if y not in reached:
                continue
            at, weights = _merged(reached.pop(y))
            count = 1 if takes_many(node, self._arrays) else at.size
            if count > MOST_SUMS:
                raise Unexplained
            for some, weight in zip(at.reshape(count, -1), weights.reshape(count, -1)):
                for cells, share in self._leaves(parts_of(node, self._arrays, y, some), weight):
                    if cells.at.size:
                        reached[cells.tensor].append((cells.at, share + np.zeros(cells.at.size)))
        return {x: _merged(found) for x, found in reached.items()}

    def _leaves(self, part: Part, weight: Array) -> Iterator[tuple[Cells, Array]]:
        if isinstance(part, Cells):
            yield part, weight
        elif isinstance(part, Named):
            yield from self._leaves(part.part, weight)
        elif isinstance(part, Series):
            yield from self._leaves(part.terms, weight)
        elif isinstance(part, Formula):
            for operand in part.operands:
                carries = self._carries(operand)
                share = weight * self._slope(part, operand) if carries else np.zeros(1)
                yield from self._leaves(operand, share)

    def _slope(self, formula: Formula, operand: Part) -> Array:
        """What the formula gives if this gradient is 1, and any other is 0."""
        if formula.compute is None:
            return np.array([np.nan])
        given = [
            np.array([float(other is operand)])
            if self._carries(other)
            else value(other, self._arrays)
            for other in formula.operands
        ]
        return np.asarray(formula.compute(*given))

    def _carries(self, part: Part) -> bool:
        if isinstance(part, Formula):
            return any(map(self._carries, part.operands))
        if isinstance(part, Named):
            return self._carries(part.part)
        if isinstance(part, Series):
            return self._carries(part.terms)
        return isinstance(part, Cells) and part.tensor in self._carriers


def _merged(found: list[Weighted]) -> Weighted:
    """A cell that is reached by several paths gets the sum of their weights."""
    if len(found) == 1 and found[0][0].size == 1:
        return found[0]
    positions, weights = map(np.concatenate, zip(*found))
    at, which = np.unique(positions, return_inverse=True)
    return at, np.bincount(which, weights)
