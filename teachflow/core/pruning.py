"""A copy of a Program that keeps only some of its nodes.

This is what `clone(for_test=True)` and saving a model for inference do.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor

if TYPE_CHECKING:
    from teachflow.core.program import Block, Node

AnyBlock = TypeVar("AnyBlock", bound="Block")


def needed_for(targets: Iterable[Tensor], nodes: Sequence[Node]) -> list[Node]:
    """The nodes without which the targets cannot be computed."""
    wanted, kept = set(targets), []
    for node in reversed(nodes):
        if not wanted.isdisjoint(node.outputs):
            wanted.update(node.inputs)
            kept.append(node)
    return kept[::-1]


def keeping(block: AnyBlock, nodes: Iterable[Node]) -> AnyBlock:
    """A copy that has only these nodes. The tensors are shared, since they never change."""
    twin = copy(block)
    for name, value in vars(block).items():
        if isinstance(value, list | set | dict):
            setattr(twin, name, copy(value))
    twin.root = block.root if block.parent else twin
    twin.nodes, twin.plans = list(nodes), {}
    twin.tensors.difference_update(t for node in block.nodes for t in node.outputs)
    twin.tensors.update(t for node in twin.nodes for t in node.outputs)
    twin.writes = [(v, t) for v, t in block.writes if t in twin.tensors or t.array is not None]
    twin.latest = {**block.reads, **dict(twin.writes)}
    if not any(node.operator.phase == "update" for node in twin.nodes):
        twin.optimizers = []
    return twin


def for_testing(block: AnyBlock) -> AnyBlock:
    """The forward nodes that need no gradient. They see each parameter before its update."""
    gone = {y for node in block.nodes if node.operator.phase != "forward" for y in node.outputs}
    if gone and block.parent:
        raise UsageError("This Program trains inside a loop or a branch, so it has no test clone.")
    untrained, before = {}, dict(block.reads)
    for variable, tensor in block.writes:
        if tensor not in gone:
            before[variable] = tensor
        elif variable.persistent and variable in before:
            untrained[tensor] = before[variable]
    kept = []
    for node in block.nodes:
        inputs = [untrained.get(x, x) for x in node.inputs]
        if node.operator.phase == "forward" and gone.isdisjoint(inputs):
            kept.append(replace(node, inputs=inputs, attrs=_test_settings(node)))
        else:
            gone.update(node.outputs)
    twin = keeping(block, kept)
    twin.preconditions, twin.minimized = [], {}
    return twin


def _test_settings(node: Node) -> dict[str, Any]:
    """Dropout and batch norm stop training, in the bodies of loops and branches too."""
    bodies = {id(body): for_testing(body) for body in node.blocks}
    return {
        key: False if key == "training" else bodies.get(id(value), value)
        for key, value in node.attrs.items()
    }
