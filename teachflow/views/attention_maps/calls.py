"""The ops that ran lately, and the three ways to write a sum of products as one einsum."""

from collections.abc import Sequence
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import OPS
from teachflow.ops.shapes import checked_axes
from teachflow.views.cell_tracking import KEEP, MOVE
from teachflow.views.origins.parts import numbered
from teachflow_kernels.arrays import Array, host_copy

MOST_ARRAYS = 256  # enough to reach from the values back to the queries
MOVES = {*KEEP, *MOVE, "matrix_transpose"}


class Call(NamedTuple):
    node: Node
    inputs: Sequence[Array]
    outputs: Sequence[Array]

    @property
    def name(self) -> str:
        op = self.node.op
        return op.name if op is OPS.get(op.name) else ""  # a student's op may have any name

    def moved(self, cells: Sequence[Array]) -> Sequence[Array]:
        """The outputs of one of `MOVES`, if its first inputs held these numbers instead."""
        if self.name in KEEP:
            return cells
        given = [*cells, *map(host_copy, self.inputs[len(cells) :])]
        return self.node.op.run_checked(given, self.node.attrs, np)

    def sources(self, output: Array, at: Array) -> Array:
        """Where in the first input these cells of an output were, before a move."""
        outputs = zip(self.outputs, self.moved([numbered(self.inputs[0])]))
        return next(cells for y, cells in outputs if y is output).flat[at]


class Product(NamedTuple):
    """A letter names each axis, and those that the output lacks are summed."""

    call: Call  # whose two inputs are multiplied
    terms: Sequence[str]
    output: str

    def sizes(self, operand: int) -> dict[str, int]:
        return dict(zip(self.terms[operand], self.call.inputs[operand].shape))

    def summed(self, operand: int) -> list[str]:
        return [letter for letter in self.terms[operand] if letter not in self.output]


class Calls:
    """Arrays are known by identity, which holds across a trace, a loop or a dialect's wrapper."""

    def __init__(self) -> None:
        self._makers: dict[int, Call] = {}

    def add(self, call: Call) -> None:
        for y in call.outputs:
            if not any(y is x for x in call.inputs):
                self._makers.setdefault(id(y), call)
        while len(self._makers) > MOST_ARRAYS:
            del self._makers[next(iter(self._makers))]

    def maker(self, array: Array, *names: str) -> Call | None:
        """The op that made the array, if it has one of these names."""
        call = self._makers.get(id(array))
        return call if call and call.name in names else None

    def computer(self, array: Array, *names: str) -> Call | None:
        """The same, passing over ops that only move cells."""
        while call := self.maker(array, *MOVES):
            array = call.inputs[0]
        return self.maker(array, *names)

    def product(self, call: Call) -> Product | None:
        if call.name == "einsum" and len(call.inputs) == 2:
            return Product(call, call.node.attrs["inputs"], call.node.attrs["output"])
        if call.name == "matmul":
            x, y = call.inputs
            left, right = (LETTERS + "ik")[-x.ndim :], (LETTERS + "kj")[-y.ndim :]
            output = max(left, right, key=len)[:-2] + "i" * (x.ndim > 1) + "j" * (y.ndim > 1)
            return Product(call, [left, right if y.ndim > 1 else "k"], output)
        if call.name == "sum" and (multiply := self.maker(call.inputs[0], "multiply")):
            letters = LETTERS[: call.inputs[0].ndim]
            gone = checked_axes(call.node.attrs["axis"], len(letters))
            output = "".join(letter for axis, letter in enumerate(letters) if axis not in gone)
            return Product(
                multiply, [letters[len(letters) - x.ndim :] for x in multiply.inputs], output
            )
        return None
