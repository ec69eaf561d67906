"""Structures: tuples, lists and dicts inside one another, with tensors as leaves."""

from collections.abc import Callable, Sequence
from itertools import repeat
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.tensorflow._names import publish
from teachflow.graphs.nests import leaves, refill, sorted_keys


def is_nested(seq: Any) -> bool:
    return isinstance(seq, list | tuple | dict)


def flatten(structure: Any) -> list[Any]:
    """The leaves, in order. Those of a dict are in the order of their sorted keys."""
    return leaves(structure, exact=True)


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """The opposite of `flatten`: these leaves, in the form of `structure`."""
    if len(flat_sequence) != (count := len(flatten(structure))):
        raise UsageError(f"The structure has {count} leaves, but {len(flat_sequence)} were given.")
    return refill(structure, flat_sequence, exact=True)


def map_structure(func: Callable[..., Any], *structure: Any, check_types: bool = True) -> Any:
    """The function applied to the leaves at each position."""
    first, *others = structure
    for other in others:
        assert_same_structure(first, other, check_types)
    return refill(first, map(func, *map(flatten, structure)), exact=True)


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True) -> None:
    if not is_nested(nest1) and not is_nested(nest2):
        return
    problem = f"The structures differ: {_outline(nest1):.60} and {_outline(nest2):.60}."
    if not (is_nested(nest1) and is_nested(nest2) and len(nest1) == len(nest2)):
        raise UsageError(problem)
    if check_types and _kind(nest1) != _kind(nest2):
        raise WrongTypeError(problem, "Use lists, or tuples, in both.")
    if isinstance(nest1, dict) and isinstance(nest2, dict) and nest1.keys() != nest2.keys():
        raise UsageError(problem, "Give both the same keys.")
    for pair in zip(_items(nest1), _items(nest2)):
        assert_same_structure(*pair, check_types)


def _outline(structure: Any) -> str:
    return str(refill(structure, repeat("x"), exact=True))


def _kind(structure: Any) -> str:
    return "dict" if isinstance(structure, dict) else type(structure).__name__


def _items(nest: Any) -> Any:
    return [nest[key] for key in sorted_keys(nest)] if isinstance(nest, dict) else nest


__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]
publish(globals())
