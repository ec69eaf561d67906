"""How do nodes run? In order, each kernel on the arrays that earlier ones made.

A Plan does the looking-up once. Each tensor gets a slot in a list of values, and each node becomes
an instruction: read these slots, call this kernel, fill those. A loop carries them out while the
shapes are new, or a view is watching. After that they run as straight-line Python, which
`codegen.py` writes. Read `executor.py` next.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from traceback import walk_tb
from typing import Any

import numpy as np

from teachflow.core.codegen import FILENAME, FIRST_LINE, Code, Instruction
from teachflow.core.errors import TeachflowError, explained
from teachflow.core.journal import about_to_change
from teachflow.core.naming import finish_naming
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
        finish_naming()  # Fluid's default Program is never closed
        made = [y for node in nodes for y in node.outputs]
        used = dict.fromkeys([*outputs, *(x for node in nodes for x in node.inputs)])
        constants = [x for x in used if x.array is not None]
        self.tensors = [*inputs, *constants, *made]
        slots = {tensor: slot for slot, tensor in enumerate(self.tensors)}
        self._arguments, self._xp, self._empty = len(inputs), xp, [None] * len(made)
        self._constants = [placed(x.array, xp) for x in constants]
        self._outputs = [slots[y] for y in outputs]
        self._checked: set[tuple[Any, ...]] = set()
        self._streams = {node.attrs["stream"] for node in nodes if "stream" in node.attrs}
        self.instructions: list[Instruction] = []
        needed_later = set(outputs)
        for node in reversed(nodes):  # backwards, to meet each value's last use first
            settings = {**node.attrs, "xp": xp} if node.op.needs_xp else node.attrs
            if node.op.name == "seed_gradient":  # it tells the views which loss it has
                settings = {"operator": node.operator}
            kernel = partial(node.op.kernel, **settings) if settings else node.op.kernel
            if xp is not np and node.op.is_plain and has_text([*node.inputs, *node.outputs]):
                kernel = partial(on_host, kernel, xp)
            last_uses = {*node.inputs, *node.outputs} - needed_later
            needed_later |= last_uses
            reads, fills, frees = (
                [slots[x] for x in tensors] for tensors in (node.inputs, node.outputs, last_uses)
            )
            self.instructions.append(Instruction(node, kernel, reads, fills, frees))
        self.instructions.reverse()

    @cached_property
    def code(self) -> Code:
        on_cpu = self._xp is np
        return Code(self.instructions, self._arguments, self._constants, self._outputs, on_cpu)

    @cached_property
    def _function(self) -> Callable[..., list[Array]]:
        return self.code.function()

    def run(self, arguments: Sequence[Array], as_declared: bool = False) -> list[Array]:
        """The outputs for these inputs. The shape rules run too, if the shapes may be new."""
        signature = () if as_declared else tuple([(x.shape, x.dtype) for x in arguments])
        check = not as_declared and signature not in self._checked
        for stream in self._streams:
            about_to_change(stream, "state")
        if check or observers():
            results = self._interpret(arguments, check)
            if check and len(self._checked) < SIGNATURES_REMEMBERED:
                self._checked.add(signature)
            return results
        function = self._function
        try:
            return function(*arguments)
        except Exception as error:
            raise self._traced_back(error) from None

    def _interpret(self, arguments: Sequence[Array], check: bool) -> list[Array]:
        watching = observers()
        values = [*arguments, *self._constants, *self._empty]
        for node, kernel, reads, fills, frees in self.instructions:
            arrays = [values[slot] for slot in reads]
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
                refusal = _refusal(error, node, arrays)
                values, arrays, results = [], [], None  # a kept error must not keep a GPU full
                raise refusal from None
            if type(results) is tuple:
                for slot, result in zip(fills, results, strict=True):
                    values[slot] = result
            else:
                values[fills[0]] = results
            if watching:
                tell_ran(node, arrays, [values[slot] for slot in fills])
            for slot in frees:
                values[slot] = None
        return [values[slot] for slot in self._outputs]

    def _traced_back(self, error: Exception) -> Exception:
        """The line of generated code tells which node failed, and its variables with what."""
        frames = (x for x in walk_tb(error.__traceback__) if x[0].f_code.co_filename == FILENAME)
        frame, line = next(frames, (None, 0))
        if frame is None or not 0 <= line - FIRST_LINE < len(self.instructions):
            return error
        node, _, reads, _, _ = self.instructions[line - FIRST_LINE]
        variables = frame.f_locals
        values = {**self.code.namespace, **variables}
        frame.clear()  # a kept error must not keep the arrays
        if isinstance(variables, dict):  # and not only a view of the frame
            variables.clear()
        return _refusal(error, node, [values[self.code.name(slot)] for slot in reads])


def _refusal(error: Exception, node: Node, arrays: Sequence[Array]) -> TeachflowError:
    refusal = explained(error, node.operator.name, node.inputs, arrays)
    refusal.layer = refusal.layer or node.operator.layer
    refusal.written_at = refusal.written_at or node.operator.source
    return refusal
