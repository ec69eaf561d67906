"""Tells whether a function names an iterator that can be read only once. Nothing is run."""

import io
import queue
from collections.abc import Iterator

from teachflow.graphs.reach import Reach

_LONGEST = 100  # of a list or a dict that is looked through: a longer one holds the data itself


def is_one_shot(thing: object) -> bool:
    if isinstance(thing, io.IOBase):  # a log is open for writing
        return not thing.closed and thing.readable() and "w" not in str(getattr(thing, "mode", ""))
    if isinstance(thing, Iterator):  # unless its `__iter__` does more than return it, and rewinds
        code = getattr(type(thing).__iter__, "__code__", None)
        return code is None or not code.co_names
    return isinstance(thing, queue.Queue | queue.SimpleQueue)


def draws_on_one_shot(reader: object) -> bool:
    """`reader` is a function, or an object that is called, iterated or indexed."""
    parts = list(getattr(reader, "__dict__", {}).values())  # a loader of ours keeps the user's here
    return any(is_one_shot(link.value) for link in Reach(parts, reader, _LONGEST).links)
