"""What does `tf.function` do? It keeps one trace for each kind of call, and runs that instead.

Two calls are of one kind if their tensors have the same shapes and dtypes, and their other
arguments are equal. `teachflow/graphs/tracing.py` does the tracing.
"""

from __future__ import annotations

import functools
import inspect
import weakref
from collections.abc import Callable, Hashable
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.errors import TeachflowError, UsageError, WrongTypeError
from teachflow.core.program import current_block
from teachflow.core.session import on_reset
from teachflow.core.tape import tapes
from teachflow.dialects.surface import note_frozen
from teachflow.dialects.tensorflow import _variable
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._seeds import streams_in
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._signatures import Given, as_tensor_spec, marked
from teachflow.dialects.tensorflow._tracing import DIALECT
from teachflow.dialects.tensorflow.errors import translated
from teachflow.graphs.cache_keys import call_key, contents
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.trace import Trace
from teachflow.graphs.tracing import trace

Graph = Trace
_run_eagerly = False


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Have every tf.function call its Python function instead of a trace, to debug it."""
    global _run_eagerly
    _run_eagerly = bool(run_eagerly)


def functions_run_eagerly() -> bool:
    return _run_eagerly


on_reset.append(lambda: run_functions_eagerly(False))


def function(
    func: Any = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_relax_shapes: bool | None = None,
    experimental_compile: bool | None = None,
) -> Any:
    """Have a function traced into a graph when it is first called, and run as one from then on."""
    if input_signature is not None and not (
        isinstance(input_signature, list | tuple)
        and all(isinstance(leaf, TensorSpec) for leaf in leaves(input_signature))
    ):
        raise WrongTypeError("input_signature is a list, with a tf.TensorSpec for each argument.")
    decorate = functools.partial(Function, input_signature=input_signature, autograph=autograph)
    return decorate if func is None else decorate(func)


@dataclass
class _Memory:
    """What a function, or a method of one object, has traced."""

    traces: dict[Hashable, Trace] = field(default_factory=dict)
    contents: dict[Hashable, list[Any]] = field(default_factory=dict)  # of each one's arguments
    concrete: dict[Hashable, ConcreteFunction] = field(default_factory=dict)
    latest: Trace | None = None
    count: int = 0


class Function:
    """What `tf.function` makes of a Python function."""

    def __init__(self, func: Callable[..., Any], input_signature: Any, autograph: bool) -> None:
        if not callable(func):
            raise WrongTypeError(
                f"tf.function needs a function, not a {type(func).__name__}.",
                "Write tf.function(f)(x), not tf.function(f(x)).",
            )
        functools.update_wrapper(self, func, updated=())
        self.python_function, self._autograph = func, autograph
        self.input_signature = input_signature and tuple(input_signature)
        self._signature, self._memory = inspect.signature(func), _Memory()
        self._memories: dict[int, _Memory] = {}  # if it is a method: one for each object

    def __get__(self, instance: Any, owner: type | None = None) -> Function:
        if instance is None or not inspect.isfunction(self.python_function):
            return self
        if id(instance) not in self._memories:
            self._memories[id(instance)] = _Memory()
            weakref.finalize(instance, self._memories.pop, id(instance))
        method = copy(self)
        method.python_function = self.python_function.__get__(instance)
        method._signature = inspect.signature(method.python_function)
        method._memory = self._memories[id(instance)]
        return method

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _run_eagerly:
            return self.python_function(*args, **kwargs)
        return self._run(*self._bind(args, kwargs, self._declared()))

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """The trace for arguments like these, in which a TensorSpec may stand for a tensor."""
        declared = self._declared()
        if declared and not args and not kwargs:
            args = self.input_signature
        call, tensors = self._bind(args, kwargs, declared)
        self._trace_for(call, tensors)
        names = [name for name in call.arguments if name not in declared]
        key = call_key([call.arguments[name] for name in names])
        concrete = ConcreteFunction(self, call, declared)
        return self._memory.concrete.setdefault(key, concrete)

    def experimental_get_tracing_count(self) -> int:
        return self._memory.count

    def _declared(self) -> dict[str, Any]:
        """The TensorSpecs of the input_signature, by the names of their parameters."""
        if not self.input_signature:
            return {}
        return self._matched(self._signature.bind_partial, self.input_signature, {}).arguments

    def _matched(self, bind: Any, args: Any, kwargs: Any) -> inspect.BoundArguments:
        try:
            call: inspect.BoundArguments = bind(*args, **kwargs)
        except TypeError as error:
            name = getattr(self, "__name__", "The function")
            raise WrongTypeError(f"{name}: {error}.", f"It takes {self._signature}.") from None
        return call

    def _bind(
        self, args: Any, kwargs: Any, declared: dict[str, Any]
    ) -> tuple[inspect.BoundArguments, list[core.Tensor]]:
        """The call with a Spec in place of each tensor, and those tensors."""
        call = self._matched(self._signature.bind, args, kwargs)
        call.apply_defaults()
        for name, value in call.arguments.items():
            call.arguments[name] = marked(name, value, declared.get(name))
        given = [x for x in leaves([call.args, call.kwargs]) if isinstance(x, Given)]
        for name, value in call.arguments.items():
            if any(isinstance(x, Given) for x in leaves(value)):
                call.arguments[name] = map_structure(Given.spec_of, value)
        return call, [x.tensor for x in given if x.tensor is not None]

    def _run(self, call: inspect.BoundArguments, tensors: list[core.Tensor]) -> Any:
        traced = self._trace_for(call, tensors)
        if len(tensors) < len(traced.parameters):
            raise WrongTypeError("A call needs tensors, and a TensorSpec has no numbers.")
        try:
            return traced.call(tensors, for_gradients=bool(tapes.get()))
        except TeachflowError as error:
            raise translated(error) from None

    def _trace_for(self, call: inspect.BoundArguments, tensors: list[core.Tensor]) -> Trace:
        arguments = list(call.arguments.values())
        memory, key = self._memory, call_key(arguments)
        traced = earlier = memory.traces.get(key)
        if traced is None or memory.contents[key] != contents(arguments):
            traced, made_variables = self._trace(call, tensors)
            if made_variables and not memory.traces:  # a second trace must find them, and use them
                traced, made_variables = self._trace(call, tensors)
            if made_variables:
                raise UsageError(
                    f"{getattr(self, '__name__', 'This function')} creates a tf.Variable each time "
                    "it is traced, but a graph can only use variables that exist already.",
                    "Create it outside the function, or only once: `if self.w is None: ...`.",
                )
            if not traced.captures:  # the tensors of a trace around it would not outlive that
                memory.traces[key], memory.contents[key] = traced, contents(arguments)
            for old, new in zip(streams_in(earlier) if earlier else (), streams_in(traced)):
                new.position = old.position  # or seeded random numbers would start over
        else:
            note_frozen(traced.frozen.changed())
        memory.latest = traced
        return traced

    def _trace(
        self, call: inspect.BoundArguments, tensors: list[core.Tensor]
    ) -> tuple[Trace, bool]:
        made: list[Any] = []

        def notice(variable: Any) -> None:
            if current_block():  # and so not in an init_scope
                made.append(variable)

        with _variable.on_creation.pushed(notice):
            self._memory.count += 1
            traced = trace(
                self.python_function, call.args, call.kwargs, DIALECT, self._autograph, tensors
            )
        return traced, bool(made)

    def _describe_(self) -> Trace:
        if self._memory.latest is None and not self.input_signature and self._signature.parameters:
            raise UsageError(
                "This function has not been traced yet, so it has no graph.",
                "Call it first, or give example arguments: show(function, x).",
            )
        return self._memory.latest or self._describe_call_()

    def _describe_call_(self, /, *args: Any, **kwargs: Any) -> Trace:
        self.get_concrete_function(*args, **kwargs)
        return self._describe_()

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Function", name)

    def __repr__(self) -> str:
        return f"<tf.function {getattr(self, '__name__', '')}, traces: {len(self._memory.traces)}>"


class ConcreteFunction:
    """One trace of a Function. It takes only tensors like those that it was traced for."""

    def __init__(self, owner: Function, call: inspect.BoundArguments, declared: Any) -> None:
        self._owner, self._specs, self._fixed = owner, dict(declared), {}
        self.graph = owner._memory.latest
        for name, value in call.arguments.items():
            if any(isinstance(leaf, core.Spec) for leaf in leaves(value)):
                self._specs.setdefault(name, map_structure(as_tensor_spec, value))
            else:
                self._fixed[name] = value

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        owner = self._owner
        call = owner._matched(owner._signature.bind_partial, args, kwargs)
        for name, value in self._fixed.items():
            if call_key(given := call.arguments.setdefault(name, value)) != call_key(value):
                raise WrongTypeError(
                    f"This was traced with {name}={value!r:.40}, not {given!r:.40}."
                )
        return owner._run(*owner._bind(call.args, call.kwargs, self._specs))

    def _describe_(self) -> Trace | None:
        return self.graph

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "ConcreteFunction", name)
