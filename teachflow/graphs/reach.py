"""Finds every Python value that a function may read, from the names in its code. Nothing is run.

>>> settings = {"scale": 2}
>>> [link.path for link in Reach([], lambda x: x * settings["scale"]).links if link.value == 2]
["settings['scale']"]
"""

import dis
import inspect
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise
from operator import getitem
from types import CodeType, FunctionType, MappingProxyType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.literals import is_tensor
from teachflow.core.source import OUR_PACKAGES, is_installed
from teachflow.graphs.definitions import codes_in
from teachflow.graphs.nests import leaves

PLAIN = (type(None), int, float, complex, str, bytes, np.generic)
CONTAINERS = (list, tuple, dict, set, frozenset, deque, MappingProxyType)
# Where a method, a decorator, a property, a partial or an op keeps the function that it calls.
_WRAPPED = {"__func__", "__self__", "__wrapped__", "fget", "func", "args", "keywords", "gradient"}
# Code that has one of these may read attributes that it does not name.
_READ_ANY = {"getattr", "hasattr", "vars", "__dict__", "asdict", "astuple", "attrgetter"}
_LOADS = {"LOAD_GLOBAL", "LOAD_DEREF", "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM"}
_STORES = {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR"}


class Link(NamedTuple):
    """An item, an attribute or a variable, and what it holds now."""

    path: str  # as the user would write it
    owner: Any
    key: Any
    value: Any
    get: Callable[[], Any]
    is_read: bool


def _link(path: str, owner: Any, key: Any, is_read: bool = True) -> Link:
    get: Callable[[], Any] = partial(getattr, owner, key, None)
    if isinstance(owner, CONTAINERS):
        get = partial(dict.get if isinstance(owner, dict) else getitem, owner, key)
    return Link(path, owner, key, get(), get, is_read)


class Reach:
    """The links from some objects and a function. With no function, every attribute counts.

    Of a container longer than `longest`, the items are left out.
    """

    def __init__(self, objects: Sequence[Any], function: Any = None, longest: int = sys.maxsize):
        self._follows_code, self._longest = function is not None, longest
        self._named: set[str] = set()  # by the user's code that has been found so far
        self._read: set[str] = set()  # those of them that it does more than write to
        self._packages: set[str] = set()  # installed ones that count as the user's code
        self._adopt(function)
        roots = [_link(type(x).__name__, (x,), 0) for x in objects]
        roots.append(_link("self", (function,), 0))
        known = -1
        while known < (known := len(self._named) + len(self._read) + len(self._packages)):
            self._walk(roots)  # a new name may lead on from an object that was passed already

    def _walk(self, roots: list[Link]) -> None:
        self.links = list(roots)
        self.containers: list[Any] = []  # with the namespaces of objects and classes
        seen: set[int] = set()
        for path, _, _, value, _, is_read in self.links:  # which grows
            if is_read and not (isinstance(value, PLAIN) or is_tensor(value) or id(value) in seen):
                seen.add(id(value))
                self.links += self._items(path, value) if isinstance(value, CONTAINERS) else ()
                self.links += self._variables(value) if isinstance(value, FunctionType) else ()
                self.links += self._attributes(path, value)
                self.links += self._class_attributes(path, value)

    def _items(self, path: str, container: Any) -> list[Link]:
        self.containers.append(container)
        if len(container) > self._longest:
            return []
        owner = tuple(container) if isinstance(container, set | frozenset) else container
        keys = owner if isinstance(owner, dict | MappingProxyType) else range(len(owner))
        return [_link(f"{path}[{k if isinstance(k, PLAIN) else ...!r}]", owner, k) for k in keys]

    def _variables(self, function: FunctionType) -> Iterator[Link]:
        """A library's function is not read, but its closure may hold one of the user's."""
        if not self._follows_code:
            return
        code, is_users = function.__code__, self._is_users(function.__globals__.get("__name__"))
        if is_users:
            names = _names_in(code)
            self._named |= names.all
            self._read |= names.read
            for name in ("__code__", "__defaults__", "__kwdefaults__"):
                yield _link(f"{function.__name__}.{name}", function, name)
            yield from (self._if_read(_link(x, function.__globals__, x)) for x in names.globals)
            yield from (_link(name, sys.modules, name) for name in names.imports)
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # it has no value yet
                link = _link(name, cell, "cell_contents", is_read=name != "__class__")
                yield self._if_read(link, name) if is_users else link

    def _attributes(self, path: str, thing: Any) -> Iterator[Link]:
        kind: Any = type(thing)
        is_module = _is_module(thing)
        if isinstance(thing, ModuleType):
            if not self._is_users(thing.__name__):
                return
        elif is_module:
            self._adopt(kind)
        is_users = self._is_users_class(kind)
        own = vars(thing) if kind.__dictoffset__ and not isinstance(thing, type) else {}
        self.containers += [own] if kind.__dictoffset__ else []
        for owner, name in [*((own, str(x)) for x in own), *((thing, x) for x in _slots(kind))]:
            if name in _WRAPPED and not is_users:
                yield _link("self" if name == "__self__" else path, owner, name)
                continue
            link = _link(f"{path}.{name}", owner, name)
            if is_module and (_is_part(link.value) or name in _our_settings(kind)):
                # `training` is the class's until it is first set, and that is no change.
                yield link._replace(is_read=link.value is not getattr(kind, name, link))
            elif self._is_wanted(name, is_users):
                yield self._if_read(link) if self._read.isdisjoint(_READ_ANY) else link
            elif is_module:  # a layer may yet take its place
                yield link._replace(is_read=False)

    def _class_attributes(self, path: str, thing: Any) -> Iterator[Link]:
        """Those that are named, and the methods that Python or a library's base class may call."""
        classes = (thing if isinstance(thing, type) else type(thing)).__mro__
        users = list(filter(self._is_users_class, classes))
        skipped = () if isinstance(thing, type) else ("__init__", "__post_init__", "__repr__")
        inherited = {name for base in classes if users and base not in users for name in vars(base)}
        for namespace in map(vars, users):
            self.containers.append(namespace)
            for name, value in namespace.items():
                is_special = name.startswith("__")
                is_hook = callable(value) if is_special else name in inherited
                if is_hook and name not in skipped:
                    yield _link(f"{path}.{name}", namespace, name)
                elif not is_special and self._is_wanted(name, True):
                    yield self._if_read(_link(f"{path}.{name}", namespace, name))

    def _is_wanted(self, name: str, is_users: bool) -> bool:
        if name in self._named or (self._follows_code and self._read.isdisjoint(_READ_ANY)):
            return name in self._named
        return not name.startswith("__" if is_users else "_")

    def _if_read(self, link: Link, name: str = "") -> Link:
        """A counter or a log that the code only writes to cannot change a result."""
        name = name or link.key
        only_written = name in self._named and name not in self._read
        is_idle = only_written and all(isinstance(leaf, PLAIN) for leaf in leaves(link.value))
        return link._replace(is_read=False) if is_idle else link

    def _adopt(self, thing: Any) -> None:
        package = str(getattr(thing, "__module__", "")).partition(".")[0]
        if package not in OUR_PACKAGES and package not in sys.stdlib_module_names:
            self._packages.add(package)

    def _is_users(self, module: Any) -> bool:
        package = str(module).partition(".")[0]
        if package in self._packages or package == "__main__":
            return True
        file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
        is_library = is_installed(file) if file else package in sys.stdlib_module_names
        return not is_library and package not in OUR_PACKAGES

    def _is_users_class(self, kind: type) -> bool:
        from_exec = vars(kind).get("__module__") == "builtins"
        return from_exec or self._is_users(kind.__module__)


class _Names(NamedTuple):
    all: set[str]
    read: set[str]
    globals: list[str]
    imports: list[str]


@lru_cache(maxsize=1024)
def _names_in(code: CodeType) -> _Names:
    steps = [step for inner in codes_in(code) for step in dis.get_instructions(inner)]

    def start(step: Any) -> Any:
        return step.positions.lineno, step.positions.col_offset

    def named_by(opnames: Collection[str]) -> list[str]:
        return sorted({step.argval for step in steps if step.opname in opnames} - {None})

    # In `counts[i] += 1` and `log.append(x)`, the first name is loaded only to be written to.
    targets = {start(step) for step in steps if step.opname in _STORES}
    read = {
        step.argval
        for step, following in pairwise(steps)
        if step.opname in _LOADS and start(step) not in targets
        if following.opname not in ("LOAD_ATTR", "LOAD_METHOD") or following.argval != "append"
    }
    variables = named_by(["LOAD_GLOBAL", "STORE_GLOBAL"])
    return _Names({*named_by(_LOADS | _STORES)}, read, variables, named_by(["IMPORT_NAME"]))


def _is_module(thing: Any) -> bool:
    return hasattr(type(thing), "_own_weights")  # of `nn`, or of a dialect


def _is_part(value: Any) -> bool:
    return _is_module(value) or is_tensor(value)


@lru_cache(maxsize=256)
def _our_settings(kind: type) -> set[str]:
    """The settings that a layer's own methods use. Its private names are bookkeeping."""
    ours = [base for base in kind.__mro__ if base.__module__.partition(".")[0] in OUR_PACKAGES]
    methods = [getattr(x, "fget", x) for base in ours for x in vars(base).values()]
    codes = [inspect.unwrap(x).__code__ for x in methods if isinstance(x, FunctionType)]
    return {name for code in codes for name in _names_in(code).all if name[0] != "_"}


@lru_cache(maxsize=256)
def _slots(kind: type) -> list[str]:
    members = [item for base in kind.__mro__ for item in vars(base).items()]
    slots = [name for name, member in members if isinstance(member, MemberDescriptorType)]
    return [*slots, "__self__"] if kind is type(len) else slots
