"""The Python values that traced functions read from outside. A trace keeps them as they were."""

import dis
import weakref
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

from teachflow.graphs.definitions import codes_in


class FrozenValues:
    """Globals, closure variables and `self`, with the attributes and dict items that are named."""

    def __init__(self) -> None:
        self._calls: dict[tuple[FunctionType, int], Any] = {}  # each with its `self`, held weakly
        self._frozen: dict[tuple[str, int], Any] = {}

    def add(self, function: FunctionType, owner: Any) -> None:
        with suppress(TypeError):  # an owner that cannot be held weakly
            self._calls[function, id(owner)] = None if owner is None else weakref.ref(owner)

    def freeze(self) -> None:
        self._frozen = dict(self._now())

    def changed(self) -> str | None:
        """A name that has been given another value since `freeze`."""
        for key, value in self._now():
            if self._frozen.get(key, value) != value:
                return key[0]
        return None

    def _now(self) -> Iterator[tuple[tuple[str, int], Any]]:
        for number, ((function, _), owner) in enumerate(self._calls.items()):
            for name, value in _captured(function, owner and owner()):
                is_plain = isinstance(value, int | float | str)
                yield (name, number), repr(value) if is_plain else id(value)


def _captured(function: FunctionType, owner: Any) -> Iterator[tuple[str, Any]]:
    outer, members = _names_read(function.__code__)
    found = {name: function.__globals__.get(name) for name in outer}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # it is empty
            if name in outer:
                found[name] = cell.cell_contents
    yield from found.items()
    for name, value in [*found.items(), ("self", owner)]:
        if isinstance(value, dict):
            yield from ((f"{name}[{key!r}]", value[key]) for key in members & value.keys())
        elif type(value).__dictoffset__ and not isinstance(value, ModuleType):
            own = vars(value)
            yield from ((f"{name}.{key}", own[key]) for key in members & own.keys())


@lru_cache(maxsize=1024)
def _names_read(code: CodeType) -> tuple[set[str], set[str]]:
    """Its outer variables, and its attributes and keys. What it also assigns to is left out."""
    steps = [step for inner in codes_in(code) for step in dis.get_instructions(inner)]

    def names(*opnames: str) -> set[str]:
        return {s.argval for s in steps if s.opname in opnames and isinstance(s.argval, str)}

    outer = names("LOAD_GLOBAL") | set(code.co_freevars)
    members = names("LOAD_ATTR", "LOAD_METHOD")
    members |= set() if any(s.opname == "STORE_SUBSCR" for s in steps) else names("LOAD_CONST")
    return outer - names("STORE_GLOBAL", "STORE_DEREF"), members - names("STORE_ATTR")
