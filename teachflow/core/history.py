"""How an eager result remembers where it came from, and yet is freed when it is dropped.

A node holds its outputs. If they held the node too, only the garbage collector could free them, and
it seldom comes by. So they hold a History instead, which refers to them weakly.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from weakref import ref

from teachflow.core.mode import keeps_history
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor


@contextmanager
def tracking(enabled: bool) -> Iterator[None]:
    """Choose whether eager results remember how they were made, as gradients require."""
    with keeps_history.pushed(enabled):
        yield


def is_tracked(inputs: Sequence[Tensor]) -> bool:
    """Whether a gradient may have to flow back through an op on these inputs."""
    for x in inputs:
        if x.tracked and not x.stop_gradient:
            return keeps_history.innermost(True)
    return False


def remember(node: Node) -> None:
    history = History(node)
    for output in node.outputs:
        output.tracked, output.history = True, history


class History:
    def __init__(self, node: Node) -> None:
        self.inputs, self.serial = node.inputs, node.serial
        self._op, self._attrs, self._operator = node.op, node.attrs, node.operator
        self._outputs = [(ref(output), output.array) for output in node.outputs]

    def node(self) -> Node:
        """The node again. An output that was dropped comes back, since a gradient may read it."""
        outputs = []
        for position, (weak, array) in enumerate(self._outputs):
            if (output := weak()) is None:
                output = Tensor.holding(array)
                output.tracked, output.history = True, self
                self._outputs[position] = ref(output), array
            outputs.append(output)
        return Node(self._op, self.inputs, outputs, self._attrs, self._operator, self.serial)
