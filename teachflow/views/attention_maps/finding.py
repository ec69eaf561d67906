"""Finds attention among the ops that run: a softmax whose result is multiplied into values.

Each cell of a softmax is numbered, and the numbers go through every later op that only moves or
scales it. At the product with the values, they tell which cell is which query's and which key's.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from teachflow.core.program import Node
from teachflow.core.watch import Observer
from teachflow.views.attention_maps.calls import MOVES, Call, Calls, Product
from teachflow.views.attention_maps.scoring import explained
from teachflow.views.origins.parts import numbered
from teachflow_kernels.arrays import Array, host_copy
from teachflow_widgets.attention.model import Attention

_DIVISIONS = ("divide", "guarded_divide")


class _Weights(NamedTuple):
    softmax: Call
    cells: Array  # for each cell of some later array, its position in the softmax's result
    altered: bool = False


class Finder(Observer):
    def __init__(self, inputs: Sequence[Array]) -> None:
        self.found: list[Attention] = []
        self._inputs, self._calls = inputs, Calls()
        self._weights: dict[int, tuple[Array, _Weights]] = {}  # held, so that its id is unique
        self._used: dict[int, list[Array]] = {}  # each softmax's cells that are already in `found`

    @np.errstate(all="ignore")
    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if node.operator.phase != "forward" or node.blocks or not hasattr(outputs[0], "shape"):
            return
        call = Call(node, inputs, outputs)
        self._calls.add(call)
        if self._is_softmax(call):
            self._follow(outputs[0], _Weights(call, numbered(outputs[0])))
        elif product := self._calls.product(call):
            self._look_at(product)
        elif call.name == "sequence_pool" and node.attrs["kind"] == "sum":
            self._look_at_sequences(call)
        elif any(map(self._of, inputs[: node.op.shapes_from])):
            self._pass_on(call)

    def _is_softmax(self, call: Call) -> bool:
        computer = self._calls.computer
        if call.name in _DIVISIONS:  # exp(x) / sum(exp(x))
            return bool(computer(call.inputs[0], "exp") and computer(call.inputs[1], "sum"))
        if call.name == "exp":
            return bool(computer(call.inputs[0], "log_softmax"))
        return call.name in ("softmax", "sequence_softmax", "attention_weights")

    def _of(self, array: Array) -> _Weights | None:
        return self._weights[id(array)][1] if id(array) in self._weights else None

    def _follow(self, array: Array, weights: _Weights) -> None:
        self._weights.setdefault(id(array), (array, weights))

    def _pass_on(self, call: Call) -> None:
        known = list(map(self._of, call.inputs))
        first, y = next(filter(None, known)), call.outputs[0]
        if call.name in MOVES:
            data = known if call.name == "concat" else known[:1]
            cells = [each.cells for each in data if each and each.softmax is first.softmax]
            if len(cells) == len(data):
                for output, moved in zip(call.outputs, call.moved(cells)):
                    self._follow(output, first._replace(cells=moved))
        elif (
            call.name == "where"
            or (call.name in _DIVISIONS and known[0])
            or (call.name == "multiply" and _is_mask(call.inputs[1 if known[0] else 0]))
        ):
            at = np.broadcast_to(first.cells, y.shape)
            altered = not np.allclose(host_copy(y), host_copy(first.softmax.outputs[0]).flat[at])
            self._follow(y, _Weights(first.softmax, at, altered))

    def _look_at(self, product: Product) -> None:
        for side, (x, values) in enumerate([product.call.inputs, product.call.inputs[::-1]]):
            if not (weights := self._of(x)) or not x.size:
                continue
            cells = _by_query_and_key(weights.cells, product, side)
            if cells is None:
                continue
            if product.call.name == "multiply" and cells.size >= max(x.size, values.size):
                is_stretched = np.broadcast(x, values).size > cells.size
                if not is_stretched and (values.size == x.size or _is_mask(values)):
                    continue  # such as a classifier's probabilities times its labels
            return self._add(weights, self._by_sample_and_head(cells, weights.softmax, values))

    def _look_at_sequences(self, pool: Call) -> None:
        """Each flat sequence is a sample with one query. Position −1 pads it."""
        multiply = self._calls.computer(pool.inputs[0], "multiply")
        weights = multiply and next(filter(None, map(self._of, multiply.inputs)), None)
        if weights and weights.softmax.outputs[0].size == len(pool.inputs[0]) > 0:
            offsets = np.array(pool.inputs[1][-1])
            cells = offsets[:-1, None] + np.arange(np.diff(offsets).max())
            self._add(weights, np.where(cells < offsets[1:, None], cells, -1)[:, None, None])

    def _by_sample_and_head(self, cells: Array, softmax: Call, values: Array) -> Array:
        """[batch, heads, queries, keys]. A lone leading axis is the batch, unless it cannot be."""
        *leading, queries, keys = cells.shape
        shape, reshape = softmax.outputs[0].shape, self._calls.maker(values, *MOVES)
        before = reshape.inputs[0].shape if reshape and "reshape" in reshape.name else ()
        if len(shape) > cells.ndim and shape[-2:] == (queries, keys):
            is_whole = np.array_equal(cells.ravel(), np.arange(np.prod(shape)))
            leading = shape[:-2] if is_whole else leading
        elif len(leading) == 1 and len(before) == 4 and before[2:] == values.shape[1:]:
            leading = before[:2] if len(values) == len(cells) else leading
        if len(leading) == 1 and self._has_one_sample(queries, keys):
            leading = []
        return cells.reshape(leading[0] if leading else 1, -1, queries, keys)

    def _has_one_sample(self, *lengths: int) -> bool:
        """Whether each input is a batch of one, or is one sentence of ids or of vectors."""
        return bool(self._inputs) and all(
            len(x) == 1 or (len(x) in lengths and x.ndim == (1 if x.dtype.kind in "iu" else 2))
            for x in self._inputs
        )

    def _add(self, weights: _Weights, cells: Array) -> None:
        used = self._used.setdefault(id(weights.softmax), [])
        if any(np.array_equal(cells, other) for other in used):
            return
        attention = explained(weights.softmax, cells, self._calls)
        # Rows that are no softmax, but were not rearranged, are attention along the wrong axis.
        is_summed_across = (abs(attention.weights.sum(axis=-1, dtype="float64") - 1) > 0.01).any()
        if attention.scores is None and is_summed_across and (np.diff(cells) != 1).any():
            return  # such as a mean of a classifier's probabilities over some samples
        used.append(cells)
        self.found.append(replace(attention, altered=weights.altered))


def _is_mask(array: Array) -> bool:
    """Whether it holds only one number besides 0, as dropout's does."""
    numbers = host_copy(array)
    return bool(np.all((numbers == 0) | (numbers == numbers.max(initial=0))))


def _by_query_and_key(cells: Array, product: Product, side: int) -> Array | None:
    """[..., queries, keys]. Keys are what the product sums over; the values lack the queries."""
    term, keys, theirs = product.terms[side], product.summed(side), product.sizes(1 - side)
    for axis in range(cells.ndim):  # undo any tiling
        first = cells.take([0], axis)
        cells = first if (cells == first).all() else cells
    own = dict(zip(term, cells.shape))
    widths = [letter for letter in term if own[letter] == 1 < theirs.get(letter, 1)]
    if not keys or set(keys) & set(widths):
        return None
    rest = [letter for letter in term if letter not in keys + widths]
    lacked = [letter for letter in rest if theirs.get(letter, 1) == 1]
    queries = sorted(lacked, key=lambda letter: (letter not in theirs, own[letter] > 1))[-1:]
    leading = [letter for letter in rest if letter not in queries]
    cells = cells.transpose([term.index(letter) for letter in leading + queries + keys + widths])
    return cells.reshape(*cells.shape[: len(leading)], own[queries[0]] if queries else 1, -1)
