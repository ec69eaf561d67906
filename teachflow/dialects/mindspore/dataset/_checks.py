"""Checks of columns, shapes and transforms, made when they are given and not during an epoch."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.arguments import brief, strings, whole_number
from teachflow.core.errors import UsageError, WrongTypeError, suggestion
from teachflow.data.pipeline import check_function


class DatasetError(UsageError, RuntimeError):
    """Rows do not fit a stage. MindSpore raises RuntimeError for whatever fails inside a pass."""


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
    return check_function(name, value)


def names(name: str, value: Any, known: Sequence[str] | None = None) -> list[str]:
    """One name of a column, or several different ones, perhaps from among the `known`."""
    given = [value] if isinstance(value, str) else value
    listed = strings(name, given, "Give a column's name, or a list of names.")
    if not listed or not all(listed) or len(set(listed)) < len(listed):
        raise DatasetError(f"{name} is {brief(value)}.", "Give each column a name of its own.")
    for column in listed:
        if known is not None and column not in known:
            raise DatasetError(
                f"There is no column {column!r}. This dataset has {brief(list(known))}.",
                suggestion(column, known) or f"Set {name} to some of those.",
            )
    return listed
