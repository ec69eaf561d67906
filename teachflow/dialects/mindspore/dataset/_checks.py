"""Is this argument usable? If not, say so now, and not in the middle of a pass."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

from teachflow.core.arguments import brief, whole_number
from teachflow.core.errors import UsageError, WrongTypeError, suggestion


class DatasetError(UsageError, RuntimeError):
    """Rows do not fit a stage. MindSpore raises RuntimeError for whatever fails inside a pass."""


def number(name: str, value: Any, least: float = -1e38, most: float = 1e38) -> float:
    if not isinstance(value, Real):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Make it a number.")
    if not least <= float(value) <= most:
        raise UsageError(f"{name} is {value}.", f"Make it a number from {least:g} to {most:g}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Make it True or False.")
    return value


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Make it a string.")
    return str(value)


def sizes(name: str, value: Any) -> list[int | None]:
    if not isinstance(value, list | tuple):
        raise WrongTypeError(f"{name} is {brief(value)}.", "Give a list with a size for each axis.")
    return [None if size is None else whole_number(f"A size in {name}", size) for size in value]


def function(name: str, value: Any) -> Any:
    if isinstance(value, type) and hasattr(value, "_apply"):
        raise WrongTypeError(
            f"{name} was given the class {value.__name__}, and not a transform made from it.",
            f"Add the brackets: {value.__name__}(...).",
        )
    if not callable(value):
        raise WrongTypeError(f"{name} was given {brief(value)}, which cannot be called.")
    return value


def names(name: str, value: Any, known: Sequence[str] | None = None) -> list[str]:
    """One name of a column, or several different ones, perhaps from among the `known`."""
    listed = [value] if isinstance(value, str) else value
    if not isinstance(listed, list | tuple) or not all(isinstance(n, str) for n in listed):
        raise WrongTypeError(
            f"{name} is {brief(value)}.", "Give a column's name, or a list of names."
        )
    if not listed or not all(listed) or len(set(listed)) < len(listed):
        raise DatasetError(f"{name} is {brief(value)}.", "Give each column a name of its own.")
    for column in listed:
        if known is not None and column not in known:
            raise DatasetError(
                f"There is no column {column!r}. This dataset has {brief(list(known))}.",
                suggestion(column, known) or f"Set {name} to some of those.",
            )
    return list(listed)
