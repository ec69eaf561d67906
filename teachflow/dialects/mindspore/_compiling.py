"""What do GRAPH_MODE and `jit` do? Trace a function once for each kind of call, and run that.

Two calls are of one kind if their tensors have the same shapes and dtypes, and their other
arguments are equal. `teachflow/graphs/tracing.py` does the tracing, as it does for tf.function.
"""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.mode import Stack
from teachflow.core.program import current_block
from teachflow.core.tape import tapes
from teachflow.dialects.mindspore._tensor import Function, Tensor, as_type, promoted, unwrap, wrap
from teachflow.dialects.mindspore.common.parameter import Parameter
from teachflow.dialects.surface import note_frozen
from teachflow.graphs.cache_keys import call_key, contents
from teachflow.graphs.nests import leaves, map_structure, refill
from teachflow.graphs.recompiling import rewritten
from teachflow.graphs.trace import Dialect, Trace
from teachflow.graphs.tracing import trace
from teachflow.ops import creation

on_compile: list[Callable[[str, Trace], object]] = []  # each is told of every new graph, by name
# While there is one, nothing is compiled, and it is told of each Cell's inputs and result.
listeners: Stack[Callable[[Any, Any, Any], object]] = Stack("listeners")
_modes_met: Stack[dict[Any, Any]] = Stack("modes_met")
_KEPT = 3  # earlier graphs for one kind of call, such as those for training and for testing


def _range(*bounds: Any) -> Tensor:
    start, limit, step = (0, *bounds, 1) if len(bounds) == 1 else (*bounds, 1)[:3]
    scalars = [ops.reshape(x, []) if x.shape else x for x in promoted(start, limit, step)]
    return wrap(creation.arange(*scalars, length=None))


def _extreme(of_two: Function, *values: Any) -> Tensor:
    return wrap(functools.reduce(of_two, promoted(*(values if values[1:] else values[0]))))


DIALECT = Dialect(
    wrap,
    unwrap,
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
    if _modes_met:
        _modes_met.innermost({}).setdefault(cell, cell._assumptions_())


class _Graph(NamedTuple):
    trace: Trace
    result: Any  # as the function returned it: only the tensors in it change from run to run
    modes: dict[Any, Any]
    contents: list[Any]  # of the objects among its arguments


class Graphs:
    """Those that one function, or one Cell's construct, has been compiled to."""

    def __init__(self) -> None:
        self._graphs: dict[Hashable, list[_Graph]] = {}
        self.latest: Trace | None = None

    def run(
        self, function: Function, args: Sequence[Any], kwargs: Mapping[str, Any], like: Any = None
    ) -> Any:
        """The graph's inputs are named as the arguments of `like` are, if that is given."""
        if listeners.get():
            return function(*args, **kwargs)
        graph = self.find(function, args, kwargs, like)
        tensors = [x._core for x in leaves([args, kwargs]) if _is_fed(x)]
        computed = iter(graph.trace.call(tensors, for_gradients=bool(tapes.get())))
        return map_structure(lambda x: next(computed) if isinstance(x, Tensor) else x, graph.result)

    def find(
        self, function: Function, args: Sequence[Any], kwargs: Mapping[str, Any], like: Any = None
    ) -> _Graph:
        """The graph for arguments like these, which is compiled now if there is none yet."""
        specs = map_structure(lambda x: x._core.spec if _is_fed(x) else x, [args, kwargs])
        candidates = self._graphs.setdefault(call_key(specs), [])
        now = contents(specs)
        for graph in candidates:
            same_modes = all(cell._assumptions_() == mode for cell, mode in graph.modes.items())
            if same_modes and graph.contents == now:
                note_frozen(graph.trace.frozen.changed())
                break
        else:
            del candidates[:-_KEPT]
            candidates.append(graph := _compile(function, like or function, *specs))
        self.latest = graph.trace
        return graph

    def __deepcopy__(self, memo: Any) -> Graphs:
        return Graphs()  # a copy of a Cell has other parameters


def _is_fed(value: Any) -> bool:
    """A Parameter is not: the graph reads it, and may assign to it."""
    return isinstance(value, Tensor) and not isinstance(value, Parameter)


def _compile(
    function: Function, like: Function, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> _Graph:
    result: Any = None

    @functools.wraps(like, updated=())
    def tensors_of(*args: Any, **kwargs: Any) -> list[Tensor]:
        nonlocal result
        result = rewritten(function, always=True)(*args, **kwargs)
        return [x for x in leaves(result) if isinstance(x, Tensor)]

    with _modes_met.pushed({}) as modes:
        traced = trace(tensors_of, args, kwargs, DIALECT, rewrite=False)
    owner = getattr(function, "__self__", function)
    for callback in on_compile:
        callback(getattr(owner, "__name__", type(owner).__name__), traced)
    return _Graph(traced, result, modes, contents([args, kwargs]))


class Jitted:
    """What `jit` makes of a function or a method."""

    def __init__(self, function: Function) -> None:
        if not callable(function):
            raise WrongTypeError(
                f"jit needs a function, not a {type(function).__name__}.",
                "Write jit(f)(x), not jit(f(x)).",
            )
        functools.update_wrapper(self, function, updated=())
        self._function, self._graphs = function, Graphs()
        self._graphs_of: dict[int, Graphs] = {}  # if it is a method: by its object's id

    def __get__(self, instance: Any, owner: type | None = None) -> Jitted:
        if instance is None:
            return self
        if id(instance) not in self._graphs_of:
            self._graphs_of[id(instance)] = Graphs()
            weakref.finalize(instance, self._graphs_of.pop, id(instance))
        method = Jitted(self._function.__get__(instance))
        method._graphs = self._graphs_of[id(instance)]
        return method

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if current_block():  # it becomes part of the graph around it
            return rewritten(self._function, always=True)(*args, **kwargs)
        return self._graphs.run(self._function, args, kwargs)

    def _describe_call_(self, /, *args: Any, **kwargs: Any) -> Trace:
        return self._graphs.find(self._function, args, kwargs).trace

    def _describe_(self) -> Trace:
        if self._graphs.latest is None:
            raise UsageError(
                "This function has not been compiled yet, so it has no graph.",
                "Call it first, or give example arguments: show(function, x).",
            )
        return self._graphs.latest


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
