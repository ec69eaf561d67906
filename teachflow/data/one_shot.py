"""Tells whether a function names an iterator that can be read only once. Nothing is run."""

import dis
import inspect
import io
import queue
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from types import CodeType, FunctionType, MethodType

from teachflow.graphs.definitions import codes_in

_WAYS_TO_READ = ("__call__", "__iter__", "__next__", "__getitem__")
_MOST_ITEMS = 100  # of a list or a dict, which may hold a whole data set


def is_one_shot(thing: object) -> bool:
    if isinstance(thing, io.IOBase):  # a log is open for writing
        return not thing.closed and thing.readable() and "w" not in str(getattr(thing, "mode", ""))
    if isinstance(thing, Iterator):  # unless its `__iter__` does more than return it, and rewinds
        code = getattr(type(thing).__iter__, "__code__", None)
        return code is None or not code.co_names
    return isinstance(thing, queue.Queue | queue.SimpleQueue)


def draws_on_one_shot(reader: object) -> bool:
    """`reader` is a function, or an object that is called, iterated or indexed."""
    return is_one_shot(reader) or any(map(is_one_shot, _named_by(reader, set())))


def _named_by(reader: object, seen: set[object]) -> Iterator[object]:
    """The values that its code names, as in `rows`, `self.rows` or `splits["train"]`.

    The functions and methods that it names are read too, but not those that it imports.
    """
    given: list[object] = []
    while isinstance(reader, partial):
        given, reader = [*given, *reader.args, *reader.keywords.values()], reader.func
    functions: list[object] = [reader]
    if inspect.ismethod(reader):
        given, functions = [*given, reader.__self__], [reader.__func__]
    elif not isinstance(reader, FunctionType):
        given, functions = [*given, reader], _methods(reader, _WAYS_TO_READ)
    yield from given
    for function in functions:  # which grows
        if not isinstance(function, FunctionType) or function in seen:
            continue
        seen.add(function)
        names = _names_in(function.__code__)
        functions += [method for value in given for method in _methods(value, names)]
        for value in [*given, *_variables(function)]:
            for part in [value, *_parts(value, names)]:
                yield part
                if isinstance(part, FunctionType | MethodType) and not inspect.ismodule(value):
                    yield from _named_by(part, seen)


def _methods(thing: object, names: Iterable[str]) -> list[object]:
    return [getattr(type(thing), name, None) for name in names]


def _parts(value: object, names: set[str]) -> list[object]:
    if isinstance(value, list | tuple | dict):
        return list(islice(value.values() if isinstance(value, dict) else value, _MOST_ITEMS))
    return [getattr(value, "__dict__", {}).get(name) for name in names]


def _variables(function: FunctionType) -> list[object]:
    found = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            found.append(cell.cell_contents)
    for step in chain.from_iterable(map(dis.get_instructions, codes_in(function.__code__))):
        value = function.__globals__.get(step.argval) if step.opname == "LOAD_GLOBAL" else None
        if value is not None and not _is_imported(value, function):
            found.append(value)
    return found


def _is_imported(value: object, user: FunctionType) -> bool:
    return isinstance(value, FunctionType) and value.__globals__ is not user.__globals__


def _names_in(code: CodeType) -> set[str]:
    return {name for each in codes_in(code) for name in each.co_names}
