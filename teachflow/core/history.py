"""How an eager result remembers where it came from, and yet is freed when it is dropped.

A node holds its outputs. If they held the node too, only the garbage collector could free them, and
it seldom comes by. So they hold a History instead, which refers to them weakly.
"""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import copy_context
from functools import wraps
from typing import ParamSpec, TypeVar
from weakref import ref

from teachflow.core.mode import keeps_history
from teachflow.core.program import Node
from teachflow.core.tensor import Tensor

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def tracking(enabled: bool) -> AbstractContextManager[bool]:
    """Choose whether eager results remember how they were made, as gradients require."""
    return keeps_history.pushed(enabled)


def untracked(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The whole function under `tracking(False)`, in a mode of its own that ends with the call."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        context = copy_context()
        context.run(keeps_history.set, (False,))
        return context.run(function, *args, **kwargs)

    return call


def is_tracked(inputs: Sequence[Tensor]) -> bool:
    """Whether a gradient may have to flow back through an op on these inputs."""
    for x in inputs:
        if x.tracked and not x.stop_gradient:
            return keeps_history.innermost(True)
    return False


class History:
    """Making one gives it to the node's outputs."""

    __slots__ = ("_attrs", "_op", "_operator", "_outputs", "inputs", "serial")

    def __init__(self, node: Node) -> None:
        self.inputs, self.serial = node.inputs, node.serial
        self._op, self._attrs, self._operator = node.op, node.attrs, node.operator
        self._outputs = []
        for output in node.outputs:
            output.tracked, output.history = True, self
            self._outputs.append((ref(output), output.array))

    def node(self) -> Node:
        """The node again. An output that was dropped comes back, since a gradient may read it."""
        outputs: list[Tensor] = []
        for weak, array in self._outputs:
            if (output := weak()) is None:
                output = Tensor.holding(array)
                output.tracked, output.history = True, self
                self._outputs[len(outputs)] = ref(output), array
            outputs.append(output)
        return Node(self._op, self.inputs, outputs, self._attrs, self._operator, self.serial)
