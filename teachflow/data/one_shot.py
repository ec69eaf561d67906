"""Tells whether a function names an iterator that can be read only once. Nothing is run."""

import dis
import inspect
import io
import queue
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType

_WAYS_TO_READ = ("__call__", "__iter__", "__next__", "__getitem__")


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


def _named_by(reader: object, seen: set[CodeType]) -> Iterator[object]:
    """The values that its code names, as in `rows`, `self.rows` or `splits["train"]`.

    The functions that it names are read too, if they are from the same module.
    """
    given: list[object] = []
    functions: list[object]
    while isinstance(reader, partial):
        given, reader = [*given, *reader.args, *reader.keywords.values()], reader.func
    if inspect.ismethod(reader):
        given, functions = [*given, reader.__self__], [reader.__func__]
    elif isinstance(reader, FunctionType):
        functions = [reader]
    else:
        given.append(reader)
        functions = [getattr(type(reader), name, None) for name in _WAYS_TO_READ]
    yield from given
    for function in functions:
        if not isinstance(function, FunctionType) or function.__code__ in seen:
            continue
        seen.add(function.__code__)
        names = _names_in(function.__code__)
        for value in [*given, *_variables(function)]:
            holds = value if type(value) is dict else getattr(value, "__dict__", {})
            yield from (value, *(holds.get(name) for name in names))
            if isinstance(value, FunctionType) and value.__globals__ is function.__globals__:
                yield from _named_by(value, seen)


def _variables(function: FunctionType) -> list[object]:
    found = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # it has no value yet
            found.append(cell.cell_contents)
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    return found + [function.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL"]


def _names_in(code: CodeType) -> set[str]:
    """Its attributes and string keys."""
    return {n for c in _codes(code) for n in (*c.co_names, *c.co_consts) if isinstance(n, str)}


def _codes(code: CodeType) -> list[CodeType]:
    """It, and the functions and comprehensions inside it."""
    inner = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return [code, *(each for one in inner for each in _codes(one))]
