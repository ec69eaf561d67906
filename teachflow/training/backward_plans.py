"""A shortcut for a backward pass that repeats, as in a training loop. It changes no result.

When the nodes have the same ops, wiring and shapes as earlier ones, `backward` is run once more,
into a Block. That becomes a Plan, which serves every later step.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.autodiff import backward
from teachflow.core.eager import quietly
from teachflow.core.history import is_tracked
from teachflow.core.place import current_place
from teachflow.core.plan import Plan
from teachflow.core.program import Block, Node, open_blocks
from teachflow.core.tape import tapes
from teachflow.core.tensor import OPS, Tensor
from teachflow.core.watch import attached, observers, tell_loss
from teachflow.watching.losses import objective_of
from teachflow_kernels.arrays import ON_HOST

_REMEMBERED = 32


class _Compiled(NamedTuple):
    plan: Plan
    reads: list[int]  # tensors go by where they first appear among the targets, sources and nodes
    finds: list[int]


_seen: dict[Any, _Compiled | None] = {}


def by_plan(
    nodes: Sequence[Node], targets: Sequence[Tensor], sources: Sequence[Tensor]
) -> dict[Tensor, Tensor] | None:
    """The gradients of the sources, or None if the nodes have to be walked one by one."""
    if observers() or tapes.get() or open_blocks.get():  # each of them wants to see every op
        return None
    if not targets or is_tracked(targets):  # the gradients would need a history of their own
        return None
    wiring = [*targets, *sources]
    outline: list[Any] = [len(targets), len(sources)]
    for node in nodes:
        if not node.op.is_plain or node.operator.phase == "update":
            return None
        wiring += node.inputs
        wiring += node.outputs
        outline += node.op, len(wiring), repr(node.attrs) if node.attrs else ""
    numbers: dict[Tensor, int] = {}
    for position, x in enumerate(wiring):
        if x in numbers:
            outline.append(numbers[x])
        elif isinstance(x.array, ON_HOST):
            numbers[x] = position
            literal = x.array.tobytes() if x.role == "literal" else None  # x ** 2 looks at the 2
            outline += x.shape, x.dtype, x.stop_gradient, literal
        else:
            return None
    if current_place().xp is not np:
        return None
    if (compiled := _seen.get(key := tuple(outline))) is None:
        if key not in _seen:
            if len(_seen) == _REMEMBERED:
                _seen.clear()
            _seen[key] = None
            return None
        compiled = _seen[key] = _compile(nodes, targets, sources, numbers)
    plan, reads, finds = compiled
    arrays = [wiring[position].array for position in reads]
    gradients = quietly(plan.run, arrays, True)  # the key has settled their shapes
    for y in targets if attached.get() else ():  # the plan cannot, as it may serve several losses
        tell_loss(y.array, objective_of(y, nodes, sources))
    return {wiring[position]: Tensor.holding(g) for position, g in zip(finds, gradients)}


def _compile(
    nodes: Sequence[Node],
    targets: Sequence[Tensor],
    sources: Sequence[Tensor],
    numbers: dict[Tensor, int],
) -> _Compiled:
    twin = {x: x if x.role == "literal" else Tensor.symbolic(x.spec, "") for x in numbers}
    for x in numbers:
        twin[x].stop_gradient = x.stop_gradient
    twins = [
        replace(
            node, inputs=[twin[x] for x in node.inputs], outputs=[twin[y] for y in node.outputs]
        )
        for node in nodes
    ]
    with Block() as block:
        block.tensors.update(twin.values())
        seeds = [(twin[y], OPS["ones_like"](twin[y])) for y in targets]
        found = backward(twins, seeds, [twin[x] for x in sources])
    used = {x for node in block.nodes for x in node.inputs}
    read = [x for x in numbers if twin[x] is not x and twin[x] in used]
    reached = [x for x in sources if twin[x] in found]
    plan = Plan(block.nodes, [twin[x] for x in read], [found[twin[x]] for x in reached], np)
    return _Compiled(plan, [numbers[x] for x in read], [numbers[x] for x in reached])
