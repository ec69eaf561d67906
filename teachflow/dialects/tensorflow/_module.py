"""`tf.Module`, which finds its variables among its attributes, in lists and dicts too."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from types import FunctionType, MethodType
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow._function import Function
from teachflow.dialects.tensorflow._scopes import name_scope, scoped
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.graphs.nests import sorted_keys
from teachflow.graphs.recompiling import around
from teachflow.nn.tree import Tree, joined


class Module(Tree):
    """A base class for anything that holds variables, or other modules."""

    _weight_type = Variable

    def __init_subclass__(cls, **options: Any) -> None:
        """Each subclass writes its own `__call__`, of which the views must hear."""
        super().__init_subclass__(**options)
        call = vars(cls).get("__call__")
        if isinstance(call, FunctionType):
            cls.__call__ = _as_layer(call)  # type: ignore[method-assign]
        elif isinstance(call, Function):
            call.__wrapped__ = _as_layer(call.__wrapped__)

    def __init__(self, name: str | None = None) -> None:
        if name is None:
            name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<!^)(?=[A-Z][a-z])", "_", type(self).__name__)
            name = name.lower()
        elif not isinstance(name, str) or not name.isidentifier():
            raise UsageError(f"{name!r:.40} is no module's name.", "Use letters, digits and _.")
        self._name, self._scope = name, f"{scoped(name)}/"

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> AbstractContextManager[str]:
        return name_scope(self._scope)

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Make a method run inside its module's `name_scope`."""

        @around(method, cls.with_name_scope)
        def inside(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return inside

    @property
    def variables(self) -> tuple[Variable, ...]:
        """Its own in the order of its attributes' names, and then those of its submodules."""
        return tuple(x for x in _members(self, {id(self)}) if isinstance(x, Variable))

    @property
    def trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def non_trainable_variables(self) -> tuple[Variable, ...]:
        return tuple(variable for variable in self.variables if not variable.trainable)

    @property
    def submodules(self) -> tuple["Module", ...]:
        return tuple(x for x in _members(self, {id(self)}) if isinstance(x, Module))

    def _own_attributes(self) -> Iterator[tuple[str, Any]]:
        return leaves_by_path("", vars(self))


def _as_layer(method: Callable[..., Any]) -> Callable[..., Any]:
    @around(method, _as_layer)
    def call(self: Module, /, *args: Any, **kwargs: Any) -> Any:
        return self._call_as_layer(MethodType(method, self), args, kwargs)

    return call


def leaves_by_path(path: str, nest: Any, in_order: bool = False) -> Iterator[tuple[str, Any]]:
    """A dict's are sorted by their keys, unless they are wanted `in_order` of insertion."""
    if isinstance(nest, list | tuple | dict):
        keys: Any = nest if isinstance(nest, dict) else range(len(nest))
        for key in sorted_keys(nest) if isinstance(nest, dict) and not in_order else keys:
            yield from leaves_by_path(joined(path, str(key)), nest[key], in_order)
    else:
        yield path, nest


def _members(module: Tree, seen: set[int]) -> Iterator[Any]:
    """In TensorFlow's order: all that a module holds, and only then what those hold."""
    parts = [*module._own_attributes(), *module._own_weights(), *module._named_children()]
    own = {id(leaf): leaf for _, leaf in parts if id(leaf) not in seen}
    seen.update(own)
    yield from own.values()
    for leaf in own.values():
        if module._is_kin(leaf):  # a Module, or a Keras layer
            yield from _members(leaf, seen)
