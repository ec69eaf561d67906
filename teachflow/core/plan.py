"""How do nodes run? In order, each kernel on the arrays that earlier ones made.

A Plan does the looking-up once, so that running it is a short loop. Read `executor.py` next.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from teachflow.core.op import explained
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.core.watch import observers
from teachflow_kernels.arrays import Array, ArrayModule, move

_SIGNATURES_REMEMBERED = 1000


class _Instruction(NamedTuple):
    node: Node
    kernel: Callable[..., Any]  # with the node's settings filled in
    last_uses: list[Tensor]  # what can be freed once it has run


class Plan:
    def __init__(
        self,
        nodes: Sequence[Node],
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        xp: ArrayModule,
    ) -> None:
        self.inputs, self.outputs, self.xp = inputs, outputs, xp
        self._instructions: list[_Instruction] = []
        needed_later = set(outputs)
        for node in reversed(nodes):
            settings = {**node.attrs, "xp": xp} if node.op.needs_xp else node.attrs
            kernel = partial(node.op.kernel, **settings) if settings else node.op.kernel
            last_uses = {*node.inputs, *node.outputs} - needed_later
            needed_later |= last_uses
            self._instructions.append(_Instruction(node, kernel, list(last_uses)))
        self._instructions.reverse()
        self._constants = {t: move(t.array, xp) for t in needed_later if t.array is not None}
        self._checked: set[tuple[Any, ...]] = set()

    def run(self, arguments: Sequence[Array]) -> list[Array]:
        """The outputs for these inputs. The shape rules run too, if the shapes are new."""
        signature = tuple([(array.shape, array.dtype) for array in arguments])
        check = signature not in self._checked
        values = dict(zip(self.inputs, arguments)) | self._constants
        for node, kernel, last_uses in self._instructions:
            arrays = [values[tensor] for tensor in node.inputs]
            for observer in observers:
                observer.op_started()
            try:
                if check:
                    node.op.shape_rule(*arrays, **node.attrs)
                results = kernel(*arrays)
            except Exception as error:
                refusal = explained(error, node.operator.name, node.inputs, arrays)
                refusal.written_at = refusal.written_at or node.operator.source
                raise refusal from None
            if type(results) is tuple:
                values.update(zip(node.outputs, results))
            else:
                values[node.outputs[0]] = results
            for observer in observers:
                observer.ran(node, arrays, [values[tensor] for tensor in node.outputs])
            for tensor in last_uses:
                del values[tensor]
        if check and len(self._checked) < _SIGNATURES_REMEMBERED:
            self._checked.add(signature)
        return [values[tensor] for tensor in self.outputs]
