"""Explains one number: the cells that made it, its arithmetic, and the chain rule.

`rules.py` says how each core op makes one cell. A dialect's operator is a few such ops in a row, so
`sources.py` and `writing.py` follow a cell through them to the inputs of the step.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from teachflow.core.grouping import Operator
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.parts import MOST_TERMS, Arrays, Unexplained
from teachflow.views.origins.sources import Sources
from teachflow.views.origins.writing import written
from teachflow.watching.recording import Event
from teachflow_widgets.numbers import Array
from teachflow_widgets.workings import MOST_PATHS, Chain, Origins, Working

MOST_NODES = 100  # in a step


class Explainer:
    """Explains the steps of one graph."""

    def __init__(self, op_ids: Mapping[Node, int]) -> None:
        self._ids = {node.operator: number for node, number in op_ids.items()}
        self._touched: defaultdict[Operator, set[Tensor]] = defaultdict(set)
        for node in op_ids:
            self._touched[node.operator].update(node.inputs, node.outputs)
        self._gradients = {y for n in op_ids if n.operator.phase == "backward" for y in n.outputs}

    def origins(self, event: Event) -> Origins:
        """Inputs and outputs are counted as the stepper shows them: only those that are arrays."""
        step, forward = event.step, event.step.operator.forward
        arrays: Arrays = dict(event.arrays.items())
        inputs, outputs = (
            [x for x in tensors if isinstance(arrays.get(x), np.ndarray)]
            for tensors in (step.inputs, step.outputs)
        )
        # What is made from no numbers, such as a count, is written as the number that it is.
        makers = {y: n for n in step.nodes if n.data_inputs for y in n.outputs if y in arrays}
        places = {x: i for i, x in enumerate(inputs)}
        upstream = self._upstream(forward, inputs) if forward else []
        names = _new_memory(inputs, makers) if event.phase == "update" else {}
        sources = Sources(makers, arrays, upstream)
        is_numeric = all(arrays[x].dtype.kind in "biuf" for x in inputs + outputs)

        @np.errstate(all="ignore")
        def explain(output: int, cell: int) -> Working | None:
            y = outputs[output]
            if y not in makers or not is_numeric or len(step.nodes) > MOST_NODES:
                return None
            try:
                found = sources.of(y, cell)
                paths = [(places[g], *found[g], arrays[g]) for g in upstream if g in found]
                chain = _chain(paths, arrays[y].flat[cell])
                most = MOST_PATHS if chain else MOST_TERMS
                symbols, text, asides = written(y, cell, makers, arrays, places, names, most)
            except Unexplained:
                return None
            reads = {i: found[x][0] for x, i in places.items() if x in found}
            return Working(symbols, text, reads, chain, asides)

        return Origins(self._ids.get(forward) if forward else None, explain)

    def _upstream(self, forward: Operator, inputs: list[Tensor]) -> list[Tensor]:
        """A gradient op reads values of its forward op, and gradients."""
        if forward in self._touched:
            return [x for x in inputs if x not in self._touched[forward]]
        return [x for x in inputs if x in self._gradients]  # the forward pass was not recorded


def _new_memory(inputs: list[Tensor], made: Iterable[Tensor]) -> dict[Tensor, str]:
    """In an update of many ops, such as Adamax, each value to remember has its variable's name."""
    weight = next((x.name for x in inputs if x.role == "parameter"), "")
    memory = {x.name for x in inputs if x.role == "state"}
    return {y: "new " + y.name.removeprefix(f"{weight}_") for y in made if y.name in memory}


def _chain(paths: list[tuple[int, Array, Array, Array]], result: float) -> Chain | None:
    """None unless it adds up to the result: a custom gradient need not be linear."""
    if not paths:
        return None
    columns = [(np.full(at.size, i), at, g.flat[at], local) for i, at, local, g in paths]
    chain = Chain(*map(np.concatenate, zip(*columns)))
    shares = chain.upstream * chain.local
    return chain if abs(shares.sum() - result) <= 1e-3 * abs(shares).sum() < np.inf else None
