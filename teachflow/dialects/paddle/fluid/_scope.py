"""The Scope, which keeps each parameter's value under its name, apart from any Program."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import change
from teachflow.core.mode import Stack
from teachflow.core.session import on_reset
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.dialects.paddle.fluid.lod_tensor import LoDTensor
from teachflow_kernels.arrays import Array


class ScopeVariable:
    def __init__(self) -> None:
        self._tensor = LoDTensor()

    def get_tensor(self) -> LoDTensor:
        return self._tensor


class Scope:
    """The values that last from one run to the next."""

    def __init__(self) -> None:
        self._variables: dict[str, ScopeVariable] = {}

    def find_var(self, name: str) -> ScopeVariable | None:
        return self._variables.get(name)

    def var(self, name: str) -> ScopeVariable:
        """The variable of this name, made now if there is none."""
        if name not in self._variables:
            self._variables[name] = ScopeVariable()
        return self._variables[name]


_outermost = [Scope()]
_scopes: Stack[Scope] = Stack("scopes")
on_reset.append(lambda: _outermost.__setitem__(0, Scope()))


def global_scope() -> Scope:
    return (_scopes.get() or _outermost)[-1]


@contextmanager
def scope_guard(scope: Scope) -> Iterator[None]:
    """Make this the global scope inside."""
    if not isinstance(scope, Scope):
        raise WrongTypeError(f"Expected a Scope, but got {scope!r:.60}.", "Write fluid.Scope().")
    with _scopes.pushed(scope):
        yield


def start_anew(names: Iterable[str]) -> None:
    """These may be a newer model's from now on, so a playground's Reset must leave them alone."""
    for found in filter(None, map(global_scope().find_var, names)):
        change(found._tensor, _contents=copy(found._tensor._contents))


class Cell(Variable):
    """The core's side of a Fluid variable."""

    gradient: Tensor | None = None  # where dygraph's backward() leaves it
    gradient_is_fresh = False  # until it is cleared
    is_spent = False  # backward() has freed what it was computed from


class ScopedCell(Cell):
    """One in a Program: between runs, its value is in the global scope."""

    def load(self) -> Array:
        found = global_scope()._variables.get(self.name)
        if found is None or (array := found._tensor._contents.array) is None:
            raise UsageError(
                f"{self.name!r} has no value yet. The startup program gives it one.",
                "Call exe.run(fluid.default_startup_program()) after building the whole network, "
                "optimizer included.",
            )
        return array

    def store(self, array: Array) -> None:
        global_scope().var(self.name)._tensor._array = array
