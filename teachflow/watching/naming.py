"""Names an eager tensor after the user's variable, or else after the op that made it."""

from collections import Counter

from teachflow.core.grouping import Operator
from teachflow.core.naming import Labels, finish_naming, variable_holding
from teachflow.core.program import Node, name_values
from teachflow.core.tensor import Tensor


class Namer:
    """Names only what a reader sees, so that the values inside an operator use up no numbers."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._labels = Labels()
        self._makers: dict[Tensor, Node] = {}
        self._operator: Operator | None = None
        self._results: list[Tensor] = []  # of that operator, so far

    def saw(self, node: Node) -> None:
        if node.operator is not self._operator:
            self._name_results()
            self._operator = node.operator
        name_values(node, self._labels)
        for x in node.inputs:
            if x in self._makers and self._makers[x].operator is node.operator:
                self._results = [y for y in self._results if y is not x]
            else:
                self._name(x)
        self._makers.update(dict.fromkeys(node.outputs, node))
        self._results += node.outputs

    def finish(self) -> None:
        finish_naming()
        self._name_results()

    def _name_results(self) -> None:
        """The latest operator is over, so what it has not read itself is its result."""
        while self._results:
            self._name(self._results.pop(0))

    def _name(self, tensor: Tensor) -> None:
        if tensor.name:
            return
        stem = "tensor"
        if node := self._makers.get(tensor):
            stem = (node.op if node.operator.phase == "backward" else node.operator).name
        else:
            self._labels.give(tensor, variable_holding(tensor))
            tensor.name = tensor.alias
        while not tensor.name or (tensor.name in self._labels and not tensor.alias):
            tensor.name = f"{stem}_{self._counts[stem]}"
            self._counts[stem] += 1
        self._labels.setdefault(tensor.name, 1)
