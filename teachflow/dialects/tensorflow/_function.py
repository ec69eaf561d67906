"""`tf.function`: its signatures, its concrete functions, and variables made on the first call."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.errors import TeachflowError, UsageError, WrongTypeError
from teachflow.core.program import current_block
from teachflow.core.session import on_reset
from teachflow.core.tape import tapes
from teachflow.dialects.compiling import Compiling
from teachflow.dialects.tensorflow import _variable
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._seeds import streams_in
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._signatures import Fitted, fitted
from teachflow.dialects.tensorflow._tensor import Tensor, unwrap
from teachflow.dialects.tensorflow._tracing import DIALECT
from teachflow.dialects.tensorflow.errors import translated
from teachflow.graphs.function import Call
from teachflow.graphs.nests import leaves, map_structure
from teachflow.graphs.trace import Trace
from teachflow.graphs.tracing import trace
from teachflow.nn.tree import call_listeners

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


class Function(Compiling):
    """What `tf.function` makes of a Python function."""

    title, traces_kept = "tf.function", 1

    def __init__(self, func: Callable[..., Any], input_signature: Any, autograph: bool) -> None:
        super().__init__(func)
        self.input_signature, self._autograph = tuple(input_signature or ()) or None, autograph
        self._count = 0

    @property
    def python_function(self) -> Any:
        return self.__wrapped__

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if _run_eagerly or call_listeners.get():  # a trace would call no Module
            return self.python_function(*args, **kwargs)
        return self._run(self._bind(args, kwargs, self._declared()))

    def get_concrete_function(self, /, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """The trace for arguments like these, in which a TensorSpec may stand for a tensor."""
        declared = self._declared()
        bound = self._bind(args if args or kwargs else tuple(declared.values()), kwargs, declared)
        traced = self._find(Call(bound.args, bound.kwargs))
        new = ConcreteFunction(self, traced, self._specs(bound.arguments), declared)
        concrete: ConcreteFunction = vars(traced).setdefault("_concrete", new)
        return concrete

    def experimental_get_tracing_count(self) -> int:
        return self._count

    def _declared(self) -> dict[str, Any]:
        """The TensorSpecs of the input_signature, by the names of their parameters."""
        if not self.input_signature:
            return {}
        return self._matched(self.input_signature, {}, partly=True).arguments

    def _matched(self, args: Any, kwargs: Any, partly: bool = False) -> inspect.BoundArguments:
        try:
            return (self._signature.bind_partial if partly else self._signature.bind)(
                *args, **kwargs
            )
        except TypeError as error:
            name = getattr(self, "__name__", "The function")
            raise WrongTypeError(f"{name}: {error}.", f"It takes {self._signature}.") from None

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.python_function)

    def _bind(self, args: Any, kwargs: Any, declared: dict[str, Any]) -> inspect.BoundArguments:
        bound = self._matched(args, kwargs)
        bound.apply_defaults()
        for name, specs in declared.items():
            bound.arguments[name] = fitted(name, bound.arguments[name], specs)
        return bound

    def _fed(self, argument: Any) -> tuple[core.Spec, core.Tensor | None] | None:
        if isinstance(argument, Tensor | np.ndarray | np.generic):
            tensor = unwrap(argument)
            return tensor.spec, tensor
        if isinstance(argument, Fitted):
            return argument.spec, argument.tensor
        return (argument._core, None) if isinstance(argument, TensorSpec) else None

    def _run(self, bound: inspect.BoundArguments) -> Any:
        traced = self._find(call := Call(bound.args, bound.kwargs))
        if len(call.tensors) < len(traced.parameters):
            raise WrongTypeError("A call needs tensors, and a TensorSpec has no numbers.")
        try:
            return traced.call(call.tensors, for_gradients=bool(tapes.get()))
        except TeachflowError as error:
            raise translated(error) from None

    def _compile(self, call: Call) -> Trace:
        traced, made_variables = self._trace_once(call)
        if made_variables and not self._kept:  # a second trace must find them, and use them
            traced, made_variables = self._trace_once(call)
        if made_variables:
            raise UsageError(
                f"{getattr(self, '__name__', 'This function')} creates a tf.Variable each time "
                "it is traced, but a graph can only use variables that exist already.",
                "Create it outside the function, or only once: `if self.w is None: ...`.",
            )
        traced.drop_unused()  # so an op whose result is never used cannot fail either
        earlier = [stream for graph in call.traces for stream in streams_in(graph)]
        for old, new in zip(earlier, streams_in(traced)):
            new.position = old.position  # or seeded random numbers would start over
        return traced

    def _trace_once(self, call: Call) -> tuple[Trace, bool]:
        blocks: list[Any] = []  # in which variables were made: None, in an init_scope
        self._count += 1
        with _variable.on_creation.pushed(lambda variable: blocks.append(current_block())):
            args, kwargs = self._specs([call.args, call.kwargs])
            traced = trace(self.__wrapped__, args, kwargs, DIALECT, self._autograph, call.tensors)
        return traced, any(blocks)

    def _describe_(self) -> Trace:
        if self._latest is None and (self.input_signature or not self._signature.parameters):
            return self._describe_call_()
        return super()._describe_()

    def _describe_call_(self, /, *args: Any, **kwargs: Any) -> Trace:
        return self.get_concrete_function(*args, **kwargs).graph

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__() | {"_count": 0}
        state.pop("_signature", None)  # a bound method's has no `self`
        return state

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Function", name)


class ConcreteFunction:
    """One trace of a Function. It takes only tensors like those that it was traced for."""

    def __init__(self, owner: Function, graph: Trace, arguments: Any, declared: Any) -> None:
        self._owner, self.graph, self._specs, self._fixed = owner, graph, dict(declared), {}
        for name, value in arguments.items():
            if any(isinstance(leaf, core.Spec) for leaf in leaves(value)):
                self._specs.setdefault(name, map_structure(_as_tensor_spec, value))
            else:
                self._fixed[name] = value

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        owner, bound = self._owner, self._owner._matched(args, kwargs, partly=True)
        for name, value in self._fixed.items():
            given = bound.arguments.setdefault(name, value)
            if owner._key(given, Call((), {})) != owner._key(value, Call((), {})):
                raise WrongTypeError(
                    f"This was traced with {name}={value!r:.40}, not {given!r:.40}."
                )
        return owner._run(owner._bind(bound.args, bound.kwargs, self._specs))

    def _describe_(self) -> Trace:
        return self.graph

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "ConcreteFunction", name)


def _as_tensor_spec(leaf: Any) -> Any:
    return TensorSpec(*leaf) if isinstance(leaf, core.Spec) else leaf
