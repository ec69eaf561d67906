"""How does a model find its variables? A Module looks through its own attributes."""

import functools
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow import nest
from teachflow.dialects.tensorflow._scopes import name_scope, scoped
from teachflow.dialects.tensorflow._variable import Variable


class Module:
    """A base class for anything that holds variables, or other modules."""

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

        @functools.wraps(method)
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


def _members(module: Module, seen: set[int]) -> Iterator[Any]:
    own = []
    for leaf in nest.flatten(vars(module)):
        if id(leaf) not in seen:
            seen.add(id(leaf))
            own.append(leaf)
    yield from own
    for leaf in own:
        if isinstance(leaf, Module):
            yield from _members(leaf, seen)
