"""A function that is traced once for each kind of call, and then runs as that trace.

Two calls are of one kind if their tensors have the same shapes and dtypes, and their other
arguments are equal. `jit`, `tf.function` and MindSpore's graphs are all subclasses.
"""

from collections.abc import Hashable, Mapping, Sequence
from copy import copy
from functools import update_wrapper
from inspect import isfunction
from typing import Any, Self

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Spec, Tensor
from teachflow.graphs.nests import map_structure, sorted_keys
from teachflow.graphs.reach import PLAIN
from teachflow.graphs.snapshots import Snapshot, identity
from teachflow.graphs.trace import Trace

KINDS_KEPT = 256


class Call:
    """The arguments of one call. Looking for its trace fills in the rest."""

    def __init__(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        self.args, self.kwargs = args, kwargs
        self.tensors: list[Tensor] = []  # the arguments that are fed to a trace
        self.objects: list[Any] = []  # those whose insides may change
        self.traces: dict[Trace, Snapshot] = {}  # that are kept for this kind of call


class TracedFunction:
    title: str  # of the decorator
    traces_kept = 4  # for one kind of call, such as those for training and for testing
    keeps_order = False  # whether dicts whose keys are in another order make another kind of call
    __wrapped__: Any

    def __init__(self, function: Any) -> None:
        if not callable(function):
            raise WrongTypeError(
                f"{self.title} needs a function, not a {type(function).__name__}.",
                f"Write {self.title}(f)(x), not {self.title}(f(x)).",
            )
        update_wrapper(self, function, updated=())
        self._kept: dict[Hashable, dict[Trace, Snapshot]] = {}
        self._latest: Trace | None = None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError

    def _fed(self, argument: Any) -> tuple[Any, Tensor | None] | None:
        """If a trace takes it as a tensor: its (shape, dtype), and that tensor if there is one."""
        raise NotImplementedError

    def _snapshot(self, call: Call) -> Snapshot:
        """The Python values that must stay the same for a trace to serve again."""
        raise NotImplementedError

    def _trace(self, call: Call, now: Snapshot) -> tuple[Trace, Snapshot | None]:
        """A new trace, and the snapshot that it is good for if it can serve again at all."""
        raise NotImplementedError

    def _find(self, call: Call) -> Trace:
        """The trace for this call, which is made now if there is none."""
        key = self._key(call.args, call), self._key(call.kwargs, call) if call.kwargs else None
        call.traces = self._kept.get(key, {})
        for trace, snapshot in call.traces.items():
            if snapshot.is_current(call.objects) and trace.holds():
                break
        else:
            trace = self._look_again(key, call)
        self._latest = trace
        return trace

    def _look_again(self, key: Hashable, call: Call) -> Trace:
        now, traces = self._snapshot(call), call.traces
        for trace, snapshot in traces.items():
            if snapshot.difference(now) is None and trace.holds():  # new objects, but equal ones
                traces[trace] = now
                return trace
        trace, good_for = self._trace(call, now)
        if good_for:
            self._kept[key] = dict([(trace, good_for), *traces.items()][: self.traces_kept])
            if len(self._kept) > KINDS_KEPT:
                del self._kept[next(iter(self._kept))]
        return trace

    def _key(self, argument: Any, call: Call) -> Any:
        """It meets the tensors in the order of `nests.leaves`."""
        if isinstance(argument, (tuple, list)):
            return type(argument), *[self._key(item, call) for item in argument]
        if isinstance(argument, dict):
            names = sorted_keys(argument)
            order = tuple(map(identity, argument if self.keeps_order else names))
            return dict, order, *[self._key(argument[name], call) for name in names]
        if fed := self._fed(argument):
            spec, tensor = fed
            call.tensors += () if tensor is None else (tensor,)
            return spec
        call.objects += () if isinstance(argument, PLAIN) else (argument,)
        return identity(argument)

    def _specs(self, arguments: Any) -> Any:
        """The same nest, with a Spec in place of each tensor."""
        return map_structure(lambda x: Spec(*fed[0]) if (fed := self._fed(x)) else x, arguments)

    def __get__(self, instance: Any, owner: type | None = None) -> Self:
        """As a method it has other traces for each object, which keeps them."""
        if instance is None or not isfunction(self.__wrapped__):
            return self
        methods = getattr(instance, "__dict__", vars(self)).setdefault("__traced__", _Methods())
        if (key := (self, id(instance))) not in methods:
            methods[key] = copy(self)
            methods[key].__wrapped__ = self.__wrapped__.__get__(instance)
        method: Self = methods[key]
        return method

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts with no traces, since those read the original's parameters."""
        return {**vars(self), "_kept": {}, "_latest": None}

    def _describe_call_(self, /, *args: Any, **kwargs: Any) -> Trace:
        return self._find(Call(args, kwargs))

    def _describe_(self) -> Trace:
        if self._latest is None:
            raise UsageError(
                "This function has not been traced yet, so it has no graph.",
                "Call it first, or give example arguments: show(function, x).",
            )
        return self._latest

    def __repr__(self) -> str:
        name = getattr(self, "__name__", type(self.__wrapped__).__name__)
        return f"<{self.title} {name}, traces: {sum(map(len, self._kept.values()))}>"


class _Methods(dict[Any, Any]):
    def __reduce__(self) -> Any:
        return _Methods, ()  # a copy of an object binds its own
