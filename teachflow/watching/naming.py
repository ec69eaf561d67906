"""Names an eager tensor after the user's variable, or else after the op that made it."""

import sys
from collections import Counter

from teachflow.core.grouping import Operator
from teachflow.core.program import Node
from teachflow.core.source import OUR_PACKAGES, is_ours
from teachflow.core.tensor import Tensor


class Namer:
    """Names only what a reader sees, so that the values inside an operator use up no numbers."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._taken: set[str] = set()
        self._makers: dict[Tensor, Node] = {}
        self._operator: Operator | None = None
        self._results: list[Tensor] = []  # of that operator, so far

    def saw(self, node: Node) -> None:
        if node.operator is not self._operator:
            self.finish()
            self._operator = node.operator
        self._taken.update(x.name for x in node.inputs)
        for x in node.inputs:
            if x in self._makers and self._makers[x].operator is node.operator:
                self._results = [y for y in self._results if y is not x]
            else:
                self._name(x)
        self._makers.update(dict.fromkeys(node.outputs, node))
        self._results += node.outputs

    def finish(self) -> None:
        """The latest operator is over, so what it has not read itself is its result."""
        while self._results:
            self._name(self._results.pop(0))

    def _name(self, tensor: Tensor) -> None:
        if tensor.name:
            return
        if node := self._makers.get(tensor):
            stem = (node.op if node.operator.phase == "backward" else node.operator).name
        else:
            variable = variable_holding(tensor)
            stem, tensor.name = variable or "tensor", variable
        while not tensor.name or tensor.name in self._taken:
            tensor.name = f"{stem}_{self._counts[stem]}"
            self._counts[stem] += 1
        self._taken.add(tensor.name)


def variable_holding(thing: object) -> str:
    """Looks only at the names that the user's running code mentions, and calls none of theirs."""
    frame = sys._getframe(1)
    while frame.f_back and is_ours(frame):
        frame = frame.f_back
    code, local = frame.f_code, frame.f_locals
    for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names):
        value = local[name] if name in local else frame.f_globals.get(name)
        wraps = str(type(value).__module__).partition(".")[0] in OUR_PACKAGES
        if value is thing or (wraps and getattr(value, "_core", None) is thing):
            return name
    return ""
