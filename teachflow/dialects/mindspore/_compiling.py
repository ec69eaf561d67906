"""GRAPH_MODE and `jit`: how the tracer speaks MindSpore, and when a graph is compiled again."""

import functools
from collections.abc import Callable
from typing import Any

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.program import current_block
from teachflow.core.tape import tapes
from teachflow.dialects.compiling import Compiling
from teachflow.dialects.mindspore._tensor import Function, Tensor, as_type, promoted, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.graphs.function import Call
from teachflow.graphs.nests import leaves, refill
from teachflow.graphs.recompiling import rewritten
from teachflow.graphs.trace import Dialect, Trace, current_trace
from teachflow.graphs.tracing import trace
from teachflow.nn.tree import call_listeners
from teachflow.ops import creation

on_compile: list[Callable[[str, Trace], object]] = []  # each is told of every new graph, by name


def _range(*bounds: Any) -> Tensor:
    start, limit, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    scalars = [ops.reshape(x, []) if x.shape else x for x in promoted(start, limit, step)]
    return wrap(creation.arange(*scalars, length=None))


def _extreme(of_two: Function, *values: Any) -> Tensor:
    return wrap(functools.reduce(of_two, promoted(*(values if values[1:] else values[0]))))


DIALECT = Dialect(
    wrap,
    unwrap,
    result=lambda leaf: unwrap(leaf) if isinstance(leaf, Tensor) else leaf,
    builtins={
        range: _range,
        int: lambda x: wrap(as_type(unwrap(x), "int64")),
        float: lambda x: wrap(as_type(unwrap(x), "float32")),
        max: functools.partial(_extreme, ops.maximum),
        min: functools.partial(_extreme, ops.minimum),
        print: lambda *values, **options: print_on_each_run(*values, **options),
    },
)


def print_on_each_run(*values: Any, style: Function = str, **options: Any) -> None:
    """Like `print`, but an op, so that in a graph it shows each run's values."""
    shown = leaves(values)

    def remember(position: int, array: Any) -> None:
        shown[position] = wrap(core.Tensor.holding(array))

    def write(_: Any) -> None:
        print(*(style(x) if isinstance(x, Tensor) else x for x in refill(values, shown)), **options)

    for position, value in enumerate(shown):
        if isinstance(value, Tensor):
            ops.tap(unwrap(value), functools.partial(remember, position))
    ops.tap(0, write)


def note_mode(cell: Any) -> None:
    """A graph is good only while each Cell in it keeps its `_assumptions_()`."""
    if traced := current_trace():
        traced.assumptions.setdefault(cell._assumptions_, cell._assumptions_())


class Jitted(Compiling):
    """What `jit` makes of a function or a method, and GRAPH_MODE of a Cell."""

    title = "jit"

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if current_block() or call_listeners.get():  # it becomes part of the graph around it
            return rewritten(self.__wrapped__, always=True)(*args, **kwargs)
        call = Call(args, kwargs)
        return self._find(call).call(call.tensors, for_gradients=bool(tapes.get()))

    def _fed(self, argument: Any) -> tuple[core.Spec, core.Tensor] | None:
        if not isinstance(argument, Tensor) or isinstance(argument, Parameter):
            return None  # the graph reads a Parameter, and may assign to it
        return argument._core.spec, argument._core

    def _compile(self, call: Call) -> Trace:
        function = self.__wrapped__
        owner = getattr(function, "__self__", function)
        named_like = owner.construct if function == getattr(owner, "_as_layer", None) else function
        args, kwargs = self._specs([call.args, call.kwargs])
        traced = trace(function, args, kwargs, DIALECT, named_like=named_like)
        for callback in on_compile:
            callback(getattr(owner, "__name__", type(owner).__name__), traced)
        return traced


def jit(
    function: Any = None,
    *,
    capture_mode: str = "ast",
    jit_level: str = "O0",
    fullgraph: bool = False,
    backend: str = "",
) -> Any:
    """Have a function compiled to a graph when it is first called, in either mode."""
    return Jitted if function is None else Jitted(function)
