"""Finds where a step moves each number, by running its kernels on the cells' own indices.

Whatever a step does to its values, it then does to the cell numbers, in any dialect. A reduction or
a broadcast makes new cells, which share a tag with those that they were made from.
"""

from itertools import count
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.watching.recording import Event
from teachflow_kernels import reductions
from teachflow_widgets.cells import can_draw, letter
from teachflow_widgets.numbers import Array
from teachflow_widgets.translation import translatable

KEEP = {"identity", "copy", "cast", "stop_gradient"}
MOVE = {
    "transpose", "reshape", "reshape_like", "dynamic_reshape", "expand_dims", "squeeze", "concat",
    "split", "split_like", "spread", "index", "take", "take_nd",
}  # fmt: skip
REDUCE = {"sum", "mean", "prod", "max", "min", "argmax", "argmin", "unbroadcast"}
BROADCAST = {
    "add", "subtract", "multiply", "divide", "power", "floor_divide", "remainder", "maximum",
    "minimum", "less", "less_equal", "greater", "greater_equal", "equal", "not_equal",
    "logical_and", "logical_or", "where", "guarded_divide", "guarded_power",
}  # fmt: skip

MOVED = translatable("Each cell keeps its tag and its colour.")
REDUCED = translatable("The cells that share a tag make the result with that tag.")
STRETCHED = translatable(
    "Broadcasting: a tagged cell is used again for each result that has its tag."
)


class Picture(NamedTuple):
    legend: str
    tags: dict[Tensor, Array]  # a string for each cell


class Follower:
    """Tags the cells of one step after another. Through a run of moves, the tags stay the same."""

    def __init__(self) -> None:
        self._earlier: dict[Tensor, tuple[Event, Array]] = {}  # with the step that first gave them

    def picture(self, event: Event) -> Picture | None:
        """None if the step does something else, or its tensors are too large to draw."""
        step, arrays = event.step, event.arrays
        if event.phase == "update" or not all(y in arrays for n in step.nodes for y in n.outputs):
            return None
        trail = _Trail(arrays, step.inputs)
        if not all(map(trail.follow, step.nodes)) or not trail.legend:
            return None
        inputs = [x for x in step.inputs if x in trail.used]
        shown = [*inputs, *step.outputs]
        if not inputs or not all(tensor in trail.cells for tensor in shown):
            return None
        if trail.legend != MOVED:
            return Picture(trail.legend, {tensor: trail.tags_of(tensor) for tensor in shown})
        if sum(arrays[x].size for x in inputs) < 2:
            return None
        first, tags = self._starting_tags(event, inputs)
        for x in inputs:
            trail.tags.update(zip(trail.cells[x].flat, tags[x].flat))
        tags = {tensor: trail.tags_of(tensor) for tensor in shown}
        self._earlier |= {y: (first, tags[y]) for y in step.outputs}
        return Picture(MOVED, tags)

    def _starting_tags(
        self, event: Event, inputs: list[Tensor]
    ) -> tuple[Event, dict[Tensor, Array]]:
        """A letter for each row and a number for each column, unless they have tags already."""
        earlier = {x: self._earlier[x] for x in inputs if x in self._earlier}
        firsts = {first for first, _ in earlier.values()}
        if len(earlier) == len(inputs) and len(firsts) == 1:
            return firsts.pop(), {x: tags for x, (_, tags) in earlier.items()}
        letters, found = map(letter, count()), {}
        for x in inputs:
            array = event.arrays[x]
            width = array.shape[-1] if array.ndim else 1
            if len(inputs) == 1 and width == array.size:
                width = 1  # one row alone would have one colour
            rows = [next(letters) for _ in range(array.size // width)]
            tags = [f"{row}{i + 1}" if width > 1 else row for row in rows for i in range(width)]
            found[x] = np.array(tags, object).reshape(array.shape)
        return event, found


class _Trail:
    """The cell numbers on their way through one step."""

    def __init__(self, arrays: dict[Tensor, Any], inputs: list[Tensor]) -> None:
        self.arrays, self.legend, self._numbers = arrays, "", count()
        self.cells: dict[Tensor, Array] = {}
        self.tags: dict[int, str] = {}  # by cell number
        self.used: set[Tensor] = set()
        self._stretched: dict[Tensor, tuple[int, ...]] = {}
        for x in [*inputs, *(tensor for tensor in arrays if tensor.role == "literal")]:
            self._number(x)

    def _number(self, tensor: Tensor) -> None:
        array = self.arrays.get(tensor)
        if isinstance(array, np.ndarray) and can_draw(array):
            self.cells[tensor] = np.fromiter(self._numbers, int, array.size).reshape(array.shape)

    def tags_of(self, tensor: Tensor) -> Array:
        cells = self.cells[tensor]
        tags = np.array([self.tags.get(cell, "") for cell in cells.flat], object)
        return np.broadcast_to(tags.reshape(cells.shape), self._stretched.get(tensor, cells.shape))

    def follow(self, node: Node) -> bool:
        """False if no picture can come of the step. Cells that meet any other op simply vanish."""
        if not node.outputs:  # it only checks its inputs
            return True
        name, output = node.op.name, node.outputs[0]
        data = node.inputs if name in {"concat", *BROADCAST} else node.inputs[:1]
        if name not in KEEP | MOVE | REDUCE | BROADCAST or not all(x in self.cells for x in data):
            return True
        if not all(can_draw(self.arrays[y]) for y in node.outputs):
            return False
        self.used.update(data)
        same_shape = self.cells[data[0]].shape == self.arrays[output].shape
        finishing = self.legend == REDUCED and name in BROADCAST and data[1].role == "literal"
        if name in KEEP or (same_shape and (finishing or name in ("unbroadcast", "reshape_like"))):
            self.cells[output] = self.cells[data[0]]
            return True
        if name in MOVE:
            given = [self.cells[x] for x in data] + [
                self.arrays[x] for x in node.inputs[len(data) :]
            ]
            self.cells.update(zip(node.outputs, node.op.run_checked(given, node.attrs, np)))
            self.legend = self.legend or MOVED
            return True
        if self.legend not in ("", MOVED):  # one picture can tell of one reduction or broadcast
            return False
        self._number(output)
        return self._reduce(node) if name in REDUCE else self._broadcast(node)

    def _reduce(self, node: Node) -> bool:
        sources, results = self.cells[node.inputs[0]], self.cells[node.outputs[0]]
        along = {"axis": node.attrs.get("axis"), "keepdims": node.attrs.get("keepdims", False)}
        self.tags = {cell: letter(i) for i, cell in enumerate(results.flat)}
        goes_to = reductions.spread(results, sources, **along)
        self.tags |= {cell: self.tags[result] for cell, result in zip(sources.flat, goes_to.flat)}
        self.legend = REDUCED
        return results.size > 1

    def _broadcast(self, node: Node) -> bool:
        results, letters = self.cells[node.outputs[0]], map(letter, count())
        stretched = [x for x in node.inputs if 1 < self.cells[x].size < results.size]
        for x in stretched:
            self.tags |= {cell: next(letters) for cell in self.cells[x].flat}
            self._stretched[x] = results.shape
        for result, *tags in zip(results.flat, *(self.tags_of(x).flat for x in stretched)):
            self.tags[result] = " ".join(tags)
        self.legend = STRETCHED
        return bool(stretched)
