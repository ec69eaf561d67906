"""What is a structure? Tuples, lists and dicts inside one another, with tensors as leaves."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow._names import publish


def is_nested(seq: Any) -> bool:
    return isinstance(seq, list | tuple | dict)


def flatten(structure: Any) -> list[Any]:
    """The leaves, in order. Those of a dict are in the order of their sorted keys."""
    if not isinstance(structure, list | tuple | dict):
        return [structure]
    items = (
        [structure[key] for key in sorted(structure)] if isinstance(structure, dict) else structure
    )
    return [leaf for item in items for leaf in flatten(item)]


def pack_sequence_as(structure: Any, flat_sequence: Sequence[Any]) -> Any:
    """The opposite of `flatten`: these leaves, in the form of `structure`."""
    if len(flat_sequence) != (count := len(flatten(structure))):
        raise UsageError(f"The structure has {count} leaves, but {len(flat_sequence)} were given.")
    return _refilled(structure, iter(flat_sequence))


def map_structure(func: Callable[..., Any], *structure: Any) -> Any:
    """The function applied to the leaves at each position."""
    first, *others = structure
    for other in others:
        assert_same_structure(first, other)
    return _refilled(first, map(func, *map(flatten, structure)))


def assert_same_structure(nest1: Any, nest2: Any) -> None:
    forms = [map_structure(lambda leaf: ..., structure) for structure in (nest1, nest2)]
    if forms[0] != forms[1]:
        raise UsageError(
            f"The structures differ: {forms[0]} and {forms[1]}.".replace("Ellipsis", "_")
        )


def _refilled(structure: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(structure, dict):
        filled = {key: _refilled(structure[key], leaves) for key in sorted(structure)}
        twin = structure.copy()  # keeps its class and the order of its keys
        twin.update(filled)
        return twin
    if not isinstance(structure, list | tuple):
        return next(leaves)
    items = [_refilled(item, leaves) for item in structure]
    return getattr(structure, "_make", type(structure))(items)


__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]
publish(globals())
