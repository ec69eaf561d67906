"""One trace serves two calls if their keys are equal, and no object among them has changed."""

import hashlib
import sys
from array import array
from collections import deque
from functools import lru_cache
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

import numpy as np

from teachflow.core.literals import is_tensor
from teachflow.core.source import LIBRARY_FOLDERS, OUR_PACKAGES
from teachflow.core.tensor import Spec
from teachflow.graphs.nests import leaves


def call_key(value: Any) -> Any:
    """Equal for two arguments if one trace serves both."""
    if isinstance(value, dict):
        return dict, frozenset((call_key(key), call_key(item)) for key, item in value.items())
    if isinstance(value, list | tuple) and not isinstance(value, Spec):
        return type(value), tuple(map(call_key, value))
    if isinstance(value, set):
        return set, frozenset(map(call_key, value))
    if is_tensor(value):  # a variable, whose == compares numbers
        return _Same(value)
    try:
        hash(value)
    except TypeError:
        return _Same(value)
    return repr(value) if type(value) is float else (type(value), value)  # NaN is not == itself


def contents(arguments: Any) -> list[Any]:
    """All that can be reached from the objects among the arguments, for comparing later.

    The key knows such an object only by its identity or its own `==`, which outlast a change.
    """
    found: list[Any] = []
    seen: dict[_Same, int] = {}
    waiting = [x for x in leaves(arguments) if not isinstance(x, Spec)]
    while waiting:
        value = waiting.pop()
        if value is None or isinstance(value, int | float | str | bytes | np.generic):
            found.append(call_key(value))
        elif isinstance(value, np.ndarray) and value.dtype == object:
            waiting += [value.shape, *value.flat]
        elif isinstance(value, np.ndarray | bytearray | array):
            numbers = np.asarray(value)
            found.append((numbers.shape, numbers.dtype, hashlib.sha256(numbers.tobytes()).digest()))
        elif is_tensor(value):  # a variable stays live, and a tensor is built into the trace
            found.append(_Same(value._frozen_() if hasattr(type(value), "_frozen_") else value))
        elif _Same(value) in seen:
            found.append(seen[_Same(value)])
        else:
            seen[_Same(value)], parts = len(found), _parts(value)
            is_nest = isinstance(value, list | tuple | dict | set)
            found.append((type(value) if is_nest else call_key(value), len(parts)))
            waiting += parts
    return found


def _parts(value: Any) -> list[Any]:
    """Its items and its attributes, each after its name."""
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, type | ModuleType):  # as in `class Config: ...` or `import config`
        bases = list(getattr(value, "__bases__", ()))
        own = vars(value).items() if _is_users(value) else ()
        return [part for pair in own if not pair[0].startswith("__") for part in pair] + bases
    if isinstance(value, FunctionType):
        return []
    if type(value).__module__.startswith("pandas") and hasattr(value, "to_numpy"):
        return [value.to_numpy(), *(axis.to_numpy() for axis in getattr(value, "axes", ()))]
    pairs = list(value.items()) if isinstance(value, dict) else []
    pairs += enumerate(value) if isinstance(value, list | tuple | set | deque) else []
    attributes = dict(vars(value)) if type(value).__dictoffset__ else {}
    attributes |= {name: getattr(value, name, None) for name in _slots(value.__class__)}
    if type(value).__module__.partition(".")[0] in OUR_PACKAGES:  # leave out our bookkeeping
        attributes = {name: x for name, x in attributes.items() if not name.startswith("_")}
    pairs += [("class", type(value))] if _is_users(value.__class__) else []
    return [part for pair in (*pairs, *attributes.items()) for part in pair]


@lru_cache(maxsize=256)
def _is_users(owner: type | ModuleType) -> bool:
    module = owner if isinstance(owner, ModuleType) else sys.modules.get(owner.__module__)
    name, file = getattr(module, "__name__", ""), getattr(module, "__file__", None) or ""
    is_ours = name.partition(".")[0] in OUR_PACKAGES
    return not (is_ours or name in sys.builtin_module_names or file.startswith(LIBRARY_FOLDERS))


@lru_cache(maxsize=256)
def _slots(kind: type) -> list[str]:
    members = [item for base in kind.__mro__ for item in vars(base).items()]
    return [name for name, member in members if isinstance(member, MemberDescriptorType)]


class _Same:
    """A key for one very object, which it keeps alive so that no other takes its id."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)
