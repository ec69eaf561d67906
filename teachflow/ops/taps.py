"""Ops that call Python in the middle of a Program, such as to show a value in passing."""

from collections.abc import Callable, Sequence
from typing import Any

from teachflow.core.autodiff import Gradients, each
from teachflow.core.errors import UsageError
from teachflow.core.grouping import operator
from teachflow.core.op import Op
from teachflow.core.program import Node, current_block
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.shapes import same
from teachflow_kernels.arrays import Array, host_copy

Action = Callable[[Any], object] | None


def tap(x: Any, action: Action = print, on_gradient: Action = None) -> Tensor:
    """`x` itself. Whenever it is computed, `action` is called with it as a NumPy array.

    out = x
    gradient of x = g, which `on_gradient` is called with
    """
    return _tap(x, action=action, on_gradient=on_gradient)


def call_python(
    function: Callable[..., Sequence[Array]],
    inputs: Sequence[Any],
    specs: list[Spec],
    title: str,
    refuses_gradient: bool = False,
) -> list[Tensor]:
    """What a Python function makes of the inputs' arrays, on each run. No gradient passes it."""
    if not current_block():  # so that the function's own errors need no op to explain them
        return [Tensor.holding(result) for result in function(*(x.array for x in inputs))]
    with operator(title):
        return _call_python.apply(*inputs, function=function, specs=specs, refuses=refuses_gradient)


def _no_gradient(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    if node.attrs["refuses"] and any(
        w and x.dtype.kind == "f" for w, x in zip(wanted, node.inputs)
    ):
        raise UsageError(
            "In a graph, teachflow cannot differentiate a Python function.",
            "Call the function directly, or put stop_gradient around its inputs.",
        )
    return [None] * len(wanted)


def _pass_on(x: Array, action: Action, on_gradient: Action) -> Array:
    if action:
        action(host_copy(x))
    return x


_tap = Op(
    "tap", _pass_on, same, each(lambda g, out, x, action, on_gradient: tap(g, on_gradient)), "{0}"
)
_call_python = Op(
    "call_python",
    lambda *arrays, function, specs, refuses: tuple(function(*arrays)),
    lambda *inputs, function, specs, refuses: specs,
    _no_gradient,
)
