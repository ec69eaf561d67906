"""Tells whether the Python values that a trace was made from are still the same.

>>> settings = {"scale": 2}
>>> before = Snapshot([], f := lambda x: x * settings["scale"])
>>> settings["scale"] = 3
>>> before.is_current([]), before.difference(Snapshot([], f))
(False, "settings['scale']")
"""

import pickle
import random
import sys
from array import array
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from operator import call, is_, setitem
from typing import Any

import numpy as np

from teachflow.core.literals import is_tensor
from teachflow.core.variable import Variable
from teachflow.graphs.reach import CONTAINERS, PLAIN, Link, Reach


def identity(value: Any) -> Any:
    """A key that is equal for equal values. If it is an id, keep the value alive."""
    if isinstance(value, PLAIN):  # NaN is not equal to itself, and -0.0 is equal to 0.0
        return type(value), value if isinstance(value, int | str | bytes) else repr(value)
    with suppress(TypeError):
        value = frozenset(value) if isinstance(value, set) else value
        return id(value) if is_tensor(value) else (type(value), hash(value), value)
    return id(value)


class Snapshot(Reach):
    """What could be reached when it was taken. It also has a quick way to look again."""

    def __init__(self, objects: Sequence[Any], function: Any = None, longest: int = sys.maxsize):
        super().__init__(objects, function, longest)
        self._objects = objects
        self._copies: list[Any] = [
            (x, x.copy())
            for x in [*self.containers, *(link.value for link in self.links if not link.is_read)]
            if isinstance(x, list | deque | dict) and len(x) <= longest
        ]
        self._identical = [link.get for link in self.links]  # each gives the same object again
        self._equal: list[Callable[[], Any]] = [  # and each of these an equal one
            partial(len if isinstance(x, list | deque) or len(x) > longest else tuple, x)
            for x in {id(x): x for x in self.containers if not isinstance(x, tuple)}.values()
        ]
        self._values = [(x.path, self._described(x)) for x in self.links if x.is_read]
        self._seen = list(map(call, self._identical)), list(map(call, self._equal))

    def is_current(self, objects: Sequence[Any]) -> bool:
        """True proves that nothing has changed. After False, `difference` has the last word."""
        try:
            return (
                all(map(is_, objects, self._objects))
                and all(map(is_, map(call, self._identical), self._seen[0]))
                and list(map(call, self._equal)) == self._seen[1]
            )
        except (LookupError, ValueError):  # something was deleted
            return False

    def difference(self, other: "Snapshot") -> str | None:
        """The path of the first value that is not the same in both."""
        pairs = zip_longest(self._values, other._values)
        return next(((b or a)[0] for a, b in pairs if a != b), None)

    def put_back(self) -> None:
        """Give each variable, attribute and item its old value, and drop those that are new."""
        for _, owner, key, value, get, _ in self.links:
            with suppress(LookupError, TypeError, AttributeError):
                if get() is not value and owner is not sys.modules:
                    (setitem if isinstance(owner, CONTAINERS) else setattr)(owner, key, value)
        for container, old in self._copies:
            if isinstance(container, dict):
                for key in container.keys() - old.keys():
                    del container[key]
                dict.update(container, old)
            else:
                container.clear()
                container.extend(old)

    def _described(self, link: Link) -> Any:
        value = link.value
        if isinstance(value, PLAIN):
            return identity(link.key), identity(value)
        if isinstance(value, CONTAINERS):
            return identity(link.key), type(value), len(value)
        if hasattr(type(value), "_frozen_"):  # a tensor that can be written to
            self._identical.append(value._frozen_)
            return identity(link.key), id(value._frozen_())
        if state := self._state_of(value):
            self._equal.append(state)
        return identity(link.key), identity(value), state and state()

    def _state_of(self, value: Any) -> Callable[[], Any] | None:
        """What can change in it that no link shows."""
        if is_tensor(value):
            return partial(getattr, value, "trainable") if isinstance(value, Variable) else None
        if hasattr(type(value), "__array__") or isinstance(value, bytearray | array):
            return partial(_contents, value) if np.size(value) <= self._longest else None
        if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
            return partial(pickle.dumps, value)
        return partial(type, value)


def _contents(value: Any) -> Any:
    """Of an array or a table. A hash, since a copy for each trace could fill the memory."""
    cells = np.asarray(value)
    flat = tuple(map(identity, cells.flat)) if cells.dtype == object else cells.tobytes()
    labels = [list(axis) for axis in getattr(value, "axes", ())]
    return cells.shape, cells.dtype, hash(flat), labels
