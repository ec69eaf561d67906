"""A Trace, which is what tracing a function leaves: a Program that can be called in two ways.

`run` is the quick one: arrays go through a Plan of the optimized Program. `replay` applies each op
again, so that a tape, or a trace around this one, sees them all. Read `rewriter.py` next.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType
from typing import Any

import numpy as np

from teachflow.compiler.optimizing import optimize_trace
from teachflow.core.autodiff import depending_on
from teachflow.core.errors import UsageError
from teachflow.core.executor import Compiled
from teachflow.core.literals import as_tensor
from teachflow.core.place import Place
from teachflow.core.program import Block, Program, current_block
from teachflow.core.pruning import needed_for
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Tensor
from teachflow.core.variable import store_together
from teachflow.core.watch import observers
from teachflow.graphs.body import replay
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.snapshots import Snapshot
from teachflow_kernels.arrays import Array


@dataclass(frozen=True)
class Dialect:
    """The little that tracing needs to know of a dialect. The defaults are the core's own."""

    wrap: Callable[[Tensor], Any] = Tensor.read  # a core tensor, as the user's code should meet it
    convert: Callable[[Any], Tensor] = as_tensor  # the way back, and for numbers too
    # What a trace keeps of each leaf of its result. Only core tensors change from run to run.
    result: Callable[[Any], Any] = as_tensor
    # What stands in for a built-in function, such as `range`, when it is given a tensor.
    builtins: Mapping[Any, Callable[..., Any]] = field(default_factory=dict)
    collecting: str = "Carry one tensor between iterations instead."  # the fix for list.append


CORE = Dialect()


class Trace(Program):
    """What a function did to its `parameters`, and the nest that was its `result`."""

    def __init__(self, dialect: Dialect) -> None:
        super().__init__()
        self.parent = current_block()  # a nested function may use the tensors around it
        self.dialect = dialect
        self.parameters: list[Tensor] = []
        self.examples: dict[Tensor, Tensor] = {}  # what they were in the call that caused the trace
        self.result: Any = None
        self.place: Place | None = None  # a GPU that was asked for inside the function
        self.lost: dict[str, tuple[str, str]] = {}  # Python names that lost their value, and why
        self.assumptions: dict[Callable[[], Any], Any] = {}  # it is good while each answers so
        self.frozen: Snapshot | None = None  # what a dialect's graph keeps, even if it changes
        self.without_source: set[CodeType] = set()  # functions that could not be rewritten

    def use(self, tensor: Tensor) -> None:
        if self.parent is None and tensor.array is None and tensor not in self.tensors:
            raise UsageError(
                f"{tensor.label!r} was made inside a loop, a branch or another trace, and exists "
                "only there.",
                f"A Python list or global cannot bring it out. {self.dialect.collecting}",
            )
        super().use(tensor)

    @cached_property
    def outputs(self) -> list[Tensor]:
        return [leaf for leaf in leaves(self.result) if isinstance(leaf, Tensor)]

    def drop_unused(self) -> None:
        """Keep the nodes that a result, a variable, a loop, a branch or a call of Python needs.

        Unlike `prune`, it drops unused random ops, and changes what views and replays see too.
        """
        acting = [n for n in self.nodes if n.blocks or any(map(callable, n.attrs.values()))]
        targets = [*self.outputs, *(x for _, x in self.writes)]
        kept = set(needed_for(targets + [x for node in acting for x in node.inputs], self.nodes))
        kept.update(acting)
        self.nodes = [node for node in self.nodes if node in kept]

    def holds(self) -> bool:
        return not self.assumptions or all(ask() == x for ask, x in self.assumptions.items())

    @cached_property
    def differentiates(self) -> bool:
        return _has_backward(self)

    @cached_property
    def recomputes(self) -> bool:
        return any(node.segment for node in self.nodes)

    @cached_property
    def has_gradient(self) -> bool:
        """Whether a result depends on a parameter, which no training step in it then changes."""
        if any(v.trainable for v, _ in self.writes) and (self.differentiates or self.optimizers):
            return False
        sources = [x for v, x in [*self.reads.items(), *self.writes] if v.trainable]
        sources += [x for node in self.nodes for x in node.inputs if x.tracked]
        varying = depending_on(sources, self.nodes)
        return any(y in varying or y.tracked for y in self.outputs)

    @cached_property
    def _compiled(self) -> Compiled:
        return Compiled(self, self.outputs, self.parameters)

    @cached_property
    def _optimized(self) -> Compiled:
        return Compiled(optimize_trace(self, self.outputs), self.outputs, self.parameters)

    def run(self, arrays: Sequence[Array]) -> list[Array]:
        """An array for each of `outputs`, from one for each of `parameters`."""
        compiled = self._compiled if observers() else self._optimized  # a view shows the user's ops
        return compiled.run(arrays, self.place)

    def replay(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The same, on tensors, op by op: at once, or by appending to the Block being built."""
        counts = about_to_step(*self.optimizers)
        values = dict(zip(self.parameters, tensors))
        values |= {start: variable.read() for variable, start in self.reads.items()}
        made_at = {y: end for end, node in enumerate(self.nodes, 1) for y in node.outputs}
        done = 0
        for variable, tensor in self.writes:
            if variable.persistent:  # what is read after this write has a gradient of its own
                end = max(done, made_at.get(tensor, 0))
                replay(self.nodes[done:end], values)
                variable.bind(values.get(tensor, tensor))
                values[tensor], done = variable.read(), end
        replay(self.nodes[done:], values)
        store_together(counts)
        return [values.get(tensor, tensor) for tensor in self.outputs]

    def call(self, tensors: Sequence[Tensor], for_gradients: bool = False) -> Any:
        """What the function returns for these tensors, in the dialect's own kind of tensor."""
        if for_gradients or current_block():
            results = iter(self.replay(tensors))
        else:
            arrays = [x.numpy() if x.array is None else x.array for x in tensors]  # numpy() refuses
            results = map(Tensor.holding, self.run(arrays))

        def fresh(leaf: Any) -> Any:
            if isinstance(leaf, Tensor):
                return self.dialect.wrap(next(results))
            return leaf.copy() if isinstance(leaf, np.ndarray) else leaf

        return map_structure(fresh, self.result)


def _has_backward(block: Block) -> bool:
    return any(
        node.operator.phase == "backward" or any(map(_has_backward, node.blocks))
        for node in block.nodes
    )


def to_core(value: Any) -> Tensor:
    return current_dialect().convert(value)


def current_trace() -> Trace | None:
    block = current_block()
    return block.root if block and isinstance(block.root, Trace) else None


def current_dialect() -> Dialect:
    trace = current_trace()
    return trace.dialect if trace else CORE
