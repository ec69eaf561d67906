"""Tapes. A tape is a list of the nodes that came from watched values while it was open.

It is the list that `autodiff.backward` walks, for dialects in which recording has a scope.
"""

from __future__ import annotations

from teachflow.core.autodiff import depending_on
from teachflow.core.mode import Stack
from teachflow.core.program import Node, current_block
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable

tapes: Stack[Tape] = Stack("tapes")  # every op that is applied tells them


class Tape:
    def __init__(self, watches_trainable: bool = True) -> None:
        self.block = current_block()  # a loop's inside is the business of the loop's own node
        self.watches_trainable = watches_trainable
        self.nodes: list[Node] = []
        self.watched: set[Tensor] = set()
        self.readings: dict[Variable, list[Tensor]] = {}  # the values of each watched variable

    def record(self, node: Node) -> None:
        if current_block() is not self.block or node.op.name == "assign":
            return
        for x in node.inputs:
            if x.variable is not None:
                self.notice(x, x.variable)
        if not self.watched.isdisjoint(node.inputs):
            self.nodes.append(node)
            self.watched.update(node.outputs)

    def watches(self, tensor: Tensor) -> bool:
        return tensor in self.watched

    def follows(self, tensor: Tensor) -> bool:
        """Whether a gradient can flow from this tensor back to something that is watched."""
        made = {y for node in self.nodes for y in node.outputs}
        sources = [x for x in self.watched if x not in made]
        return tensor.variable in self.readings or tensor in depending_on(sources, self.nodes)

    def values_of(self, source: Tensor | Variable) -> list[Tensor]:
        """Those that it has watched."""
        if isinstance(source, Tensor):
            return [source] if source in self.watched else []
        return self.readings.get(source, [])

    def notice(self, value: Tensor, variable: Variable) -> None:
        """A variable that is assigned to has one value after another, and each of them counts."""
        wanted = variable in self.readings or (self.watches_trainable and variable.trainable)
        if wanted and not any(value is seen for seen in self.readings.setdefault(variable, [])):
            self.readings[variable].append(value)
            self.watched.add(value)
