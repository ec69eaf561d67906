"""Tries a student's MindSpore code in a known mode, which is then put back."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from teachflow.notebook.exercises import Mistake, tr

ms = import_module("teachflow.dialects.mindspore")  # by name, as its names are not typed


@contextmanager
def in_mode(mode: int = ms.PYNATIVE_MODE) -> Iterator[None]:
    before = ms.get_context("mode")
    ms.set_context(mode=mode)
    try:
        yield
    finally:
        ms.set_context(mode=before)


def instance(kind: Any, base: type, *arguments: Any) -> Any:
    """A new object of the student's class."""
    if not isinstance(kind, type):
        raise Mistake("Give the check the class itself, with no brackets after its name.")
    if not issubclass(kind, base):
        raise Mistake(tr("Your class must derive from `{name}`.", name=base.__name__))
    return kind(*arguments)


def numbers(result: Any) -> Any:
    if isinstance(result, tuple):
        raise Mistake(
            tr("You returned a tuple of {count}. Return only the answer.", count=len(result))
        )
    return result.asnumpy() if hasattr(result, "asnumpy") else result
