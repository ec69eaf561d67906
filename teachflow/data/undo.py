"""How can a pipeline be run without leaving a trace? Note what it can reach, and put that back.

A reader is any function. It may count its epochs, shuffle its list in place or own a random
generator. So we follow the variables that it names, and what those hold, as far as they lead.
What cannot be put back, such as a generator that is under way, is reported before anything runs.
"""

import dis
import io
import operator
import queue
import random
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from types import CodeType, FunctionType, GeneratorType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from teachflow.core.session import default_stream

# What any function may use without naming it. A dialect adds the function that picks its seeds.
shared_state: list[object] = [default_stream]

MOST_OBJECTS = 300_000
MOST_BYTES = 64_000_000  # of arrays to copy; the rest are made read-only for the while
_ATOMS = (int, float, str, bytes, range, type(None), np.generic, np.dtype, ModuleType)
_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))


class Undo:
    """`with Undo(things):` puts back whatever those things can reach."""

    def __init__(self, *things: object) -> None:
        self.irreversible: list[object] = []
        self._steps: list[Callable[[], object]] = [
            partial(random.setstate, random.getstate()),
            partial(np.random.set_state, np.random.get_state()),
        ]
        self._too_large: list[Any] = []
        self._bytes = 0
        # Each comes with whether it is the user's. Our own arrays never change.
        waiting = deque((thing, False) for thing in (*things, *shared_state))
        seen: dict[tuple[int, bool], object] = {}
        while waiting and len(seen) < MOST_OBJECTS:
            thing, theirs = waiting.popleft()
            if (id(thing), theirs) not in seen:
                seen[id(thing), theirs] = thing
                held, theirs = self._note(thing, theirs)
                if len(waiting) < MOST_OBJECTS:
                    waiting.extend((x, theirs) for x in held if not isinstance(x, _ATOMS))

    def __enter__(self) -> None:
        for array in self._too_large:
            array.flags.writeable = False

    def __exit__(self, *exception: object) -> None:
        for array in sorted(self._too_large, key=lambda array: array.base is not None):
            array.flags.writeable = True  # a view can be unlocked only after its base
        for step in self._steps:
            step()

    def _note(self, thing: Any, theirs: bool) -> tuple[Iterable[object], bool]:
        """Remember one thing's state. Returns what it holds, and whether that is the user's."""
        author = _author(thing.__module__ if isinstance(thing, type) else type(thing).__module__)
        if isinstance(thing, np.ndarray):
            if theirs and thing.flags.writeable:
                self._note_array(thing)
        elif isinstance(thing, tuple):
            return thing, theirs
        elif isinstance(thing, list | deque | set | dict):
            self._steps.append(partial(_refill, thing, thing.copy()))
            return _members(thing), theirs
        elif isinstance(thing, FunctionType):
            theirs = _author(thing.__module__) == "user"
            return self._variables(thing, with_globals=theirs or thing in shared_state), theirs
        elif isinstance(thing, partial):
            return [thing.func, *thing.args, *thing.keywords.values()], True
        elif step := _rewinding(thing):
            self._steps.append(step)
        elif theirs and author != "user" and _gets_used_up(thing):
            self.irreversible.append(thing)
        elif isinstance(thing, type):
            return list(vars(thing).values()) if author == "user" else (), True
        elif author != "library" or isinstance(thing, SimpleNamespace):
            attributes = getattr(thing, "__dict__", {})
            return [attributes, type(thing)], author != "teachflow"
        elif callable(thing):  # a method, or a function inside a decorator
            return [getattr(thing, key, None) for key in ("__self__", "__func__")], True
        return (), theirs

    def _note_array(self, array: Any) -> None:
        if self._bytes + array.nbytes > MOST_BYTES:
            self._too_large.append(array)
        else:
            self._bytes += array.nbytes
            self._steps.append(partial(np.copyto, array, array.copy()))

    def _variables(self, function: FunctionType, with_globals: bool) -> list[object]:
        values: list[object] = [function.__defaults__, function.__kwdefaults__, vars(function)]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that has no value yet
                values.append(cell.cell_contents)
                self._steps.append(partial(setattr, cell, "cell_contents", cell.cell_contents))
        if with_globals:
            names = _global_names(function.__code__) & function.__globals__.keys()
            named = {name: function.__globals__[name] for name in names}
            self._steps.append(partial(function.__globals__.update, named))
            values += named.values()
        return values


def _members(container: Any) -> Iterable[object]:
    return chain(container, container.values()) if isinstance(container, dict) else container


def _refill(container: Any, contents: Any) -> None:
    same = map(operator.is_, _members(container), _members(contents))
    if len(container) == len(contents) and all(same):
        return
    container.clear()
    if isinstance(container, set | dict):
        container.update(contents)
    else:
        container.extend(contents)


def _rewinding(thing: Any) -> Callable[[], object] | None:
    """For a random generator, the step that takes it back to where it is now."""
    if isinstance(thing, random.Random) and not isinstance(thing, random.SystemRandom):
        return partial(thing.setstate, thing.getstate())
    if isinstance(thing, np.random.RandomState):
        return partial(thing.set_state, thing.get_state(legacy=False))
    if isinstance(thing, np.random.Generator):
        return partial(setattr, thing.bit_generator, "state", thing.bit_generator.state)
    return None


def _gets_used_up(thing: object) -> bool:
    if isinstance(thing, io.IOBase):
        return not thing.closed and thing.readable()
    if isinstance(thing, GeneratorType):
        return thing.gi_frame is not None
    return isinstance(thing, Iterator | queue.Queue | queue.SimpleQueue)


def _global_names(code: CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname.endswith("_GLOBAL")}
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return names.union(*map(_global_names, inner))


@cache
def _author(module: str | None) -> str:
    """Whose code this is. A library's objects, such as a logger, are left alone."""
    package = str(module).partition(".")[0]
    if package.startswith("teachflow"):
        return "teachflow"
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    installed = package in sys.stdlib_module_names or file.startswith(_LIBRARIES)
    return "library" if installed and package != "__main__" else "user"
