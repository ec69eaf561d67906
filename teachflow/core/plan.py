"""How do nodes run? In order, each kernel on the arrays that earlier ones made.

A Plan does the looking-up once. Each tensor gets a slot in a list of values, and each node becomes
an instruction: gather these slots, call this kernel, fill those. Read `executor.py` next.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from teachflow.core.errors import explained
from teachflow.core.journal import about_to_change
from teachflow.core.place import placed
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.core.watch import observers, tell_failed, tell_ran
from teachflow_kernels.arrays import Array, ArrayModule, has_text, on_host

SIGNATURES_REMEMBERED = 1000  # a signature is the shapes and dtypes that passed a shape rule


class Plan:
    """Nodes made ready to run many times, from arrays for `inputs` to arrays for `outputs`."""

    def __init__(
        self,
        nodes: Sequence[Node],
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        xp: ArrayModule,
    ) -> None:
        made = [y for node in nodes for y in node.outputs]
        used = dict.fromkeys([*outputs, *(x for node in nodes for x in node.inputs)])
        constants = [x for x in used if x.array is not None]
        slots = {tensor: slot for slot, tensor in enumerate([*inputs, *constants, *made])}
        self._start = [placed(x.array, xp) for x in constants] + [None] * len(made)
        self._outputs = _gatherer([slots[y] for y in outputs])
        self._checked: set[tuple[Any, ...]] = set()
        self._streams = {node.attrs["stream"] for node in nodes if "stream" in node.attrs}
        self._instructions = []
        needed_later = set(outputs)
        for node in reversed(nodes):  # backwards, to meet each value's last use first
            settings = {**node.attrs, "xp": xp} if node.op.needs_xp else node.attrs
            kernel = partial(node.op.kernel, **settings) if settings else node.op.kernel
            if xp is not np and node.op.is_plain and has_text([*node.inputs, *node.outputs]):
                kernel = partial(on_host, kernel, xp)
            last_uses = {*node.inputs, *node.outputs} - needed_later
            needed_later |= last_uses
            reads, fills, frees = (
                [slots[x] for x in tensors] for tensors in (node.inputs, node.outputs, last_uses)
            )
            self._instructions.append((node, _gatherer(reads), kernel, fills, frees))
        self._instructions.reverse()

    def run(self, arguments: Sequence[Array], as_declared: bool = False) -> list[Array]:
        """The outputs for these inputs. The shape rules run too, if the shapes may be new."""
        signature = () if as_declared else tuple([(x.shape, x.dtype) for x in arguments])
        check = not as_declared and signature not in self._checked
        watching = observers()
        for stream in self._streams:
            about_to_change(stream, "state")
        values = [*arguments, *self._start]
        for node, gather, kernel, fills, frees in self._instructions:
            arrays = gather(values)
            if watching:  # much faster than an empty loop
                for observer in watching:
                    observer.op_started()
            try:
                if check:
                    node.op.shape_rule(*arrays, **node.attrs)
                results = kernel(*arrays)
            except BaseException as error:
                tell_failed(node, arrays, error)
                if not isinstance(error, Exception):
                    raise
                refusal = explained(error, node.operator.name, node.inputs, arrays)
                refusal.layer = refusal.layer or node.operator.layer
                refusal.written_at = refusal.written_at or node.operator.source
                values, arrays, results = [], [], None  # a kept error must not keep a GPU full
                raise refusal from None
            if type(results) is tuple:
                for slot, result in zip(fills, results):
                    values[slot] = result
            else:
                values[fills[0]] = results
            if watching:
                tell_ran(node, arrays, [values[slot] for slot in fills])
            for slot in frees:
                values[slot] = None
        if check and len(self._checked) < SIGNATURES_REMEMBERED:
            self._checked.add(signature)
        return list(self._outputs(values))


def _gatherer(slots: list[int]) -> Callable[[list[Array]], Sequence[Array]]:
    """A fast `lambda values: [values[slot] for slot in slots]`."""
    if len(slots) > 1:
        return itemgetter(*slots)
    return itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))
