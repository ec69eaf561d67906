"""Must a training loop work out its backward pass anew on every step? Not if its tape repeats.

When a tape has the same ops, wiring and shapes as an earlier one, `backward` is run once more, into
a Block. That becomes a Plan, which serves every later step. It changes no result: skip this file.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.autodiff import backward, seed_gradient
from teachflow.core.plan import Plan
from teachflow.core.program import Block, Node, open_blocks
from teachflow.core.tape import tapes
from teachflow.core.tensor import Tensor
from teachflow.core.watch import observers
from teachflow_kernels.arrays import array_module

_REMEMBERED = 32


class _Compiled(NamedTuple):
    plan: Plan
    reads: list[int]  # tensors go by their numbers, in order of appearance on the tape
    finds: list[int]


_seen: dict[Any, _Compiled | None] = {}


def by_plan(
    nodes: Sequence[Node], targets: Sequence[Tensor], sources: Sequence[Tensor]
) -> dict[Tensor, Tensor] | None:
    """The gradients of the sources, or None if the tape has to be walked op by op."""
    if observers() or tapes.get() or open_blocks.get():  # each of them wants to see every op
        return None
    numbers: dict[Tensor, int] = {}
    outline: list[Any] = [len(targets), len(sources)]
    for x in (*targets, *sources):
        outline.append(numbers.setdefault(x, len(numbers)))
    for node in nodes:
        if not node.op.is_plain or node.op.name == "take":  # whose own gradient may be asked for
            return None
        outline += (node.op, repr(node.attrs) if node.attrs else "")
        for x in node.inputs + node.outputs:
            outline.append(numbers.setdefault(x, len(numbers)))
    for x in numbers:  # a gradient rule may look at a literal, as that of x ** 2 does
        outline += (
            x.shape,
            x.dtype,
            x.stop_gradient,
            x.array.tobytes() if x.role == "literal" else None,
        )
    tensors, key = list(numbers), tuple(outline)
    if key not in _seen:
        if len(_seen) == _REMEMBERED:
            _seen.clear()
        _seen[key] = None
        return None
    compiled = _seen[key] = _seen[key] or _compile(nodes, targets, sources, numbers)
    arrays = [tensors[number].array for number in compiled.reads]
    if array_module(*arrays) is not np:
        return None
    with np.errstate(all="ignore"):
        gradients = compiled.plan.run(arrays)
    return {tensors[n]: Tensor.holding(g) for n, g in zip(compiled.finds, gradients)}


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
        seeds = [seed_gradient(twin[y]) for y in targets if y.dtype.kind == "f"]
        found = backward(twins, seeds, [twin[x] for x in sources])
    used = {x for node in block.nodes for x in node.inputs}
    read = [x for x in numbers if twin[x] is not x and twin[x] in used]
    reached = [x for x in sources if twin[x] in found]
    plan = Plan(block.nodes, [twin[x] for x in read], [found[twin[x]] for x in reached], np)
    return _Compiled(plan, [numbers[x] for x in read], [numbers[x] for x in reached])
