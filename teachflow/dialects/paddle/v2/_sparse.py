"""Rows that are mostly zeros, such as the millions of features of a click model."""

from typing import NamedTuple

from teachflow import ops
from teachflow.core.program import input
from teachflow.core.tensor import Tensor
from teachflow.ops.dynamic import blank
from teachflow.ops.selecting import untake_nd


class SparseRows(NamedTuple):
    counts: Tensor  # (rows,): how many entries each has
    positions: Tensor  # (entries, 2): the row and the column of each
    values: Tensor  # (entries,)

    @classmethod
    def fed(cls, name: str) -> "SparseRows":
        counts = input(f"{name}.counts", [None], "int64")
        positions = input(f"{name}.positions", [None, 2], "int64")
        return cls(counts, positions, input(f"{name}.values", [None]))

    def dense(self, width: int) -> Tensor:
        return self._added(self.values, self.positions, width)

    def __matmul__(self, weight: Tensor) -> Tensor:
        """Only the rows of `weight` that an entry names are read."""
        terms = self.values[:, None] * ops.take(weight, self.positions[:, 1])
        return self._added(terms, self.positions[:, :1], weight.shape[1])

    def _added(self, items: Tensor, places: Tensor, width: int | None) -> Tensor:
        return untake_nd(items, places, blank([ops.shape_of(self.counts)[0], width or 0]))
