"""How do we reach the tensors inside lists, tuples and dicts? Such a structure is a *nest*."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

from teachflow.core.tensor import Spec


def map_structure(function: Callable[[Any], Any], structure: Any) -> Any:
    """The same nest, with `function` applied to each leaf. A None is no leaf, and stays."""
    if isinstance(structure, dict):
        twin = copy(structure)
        for key in sorted(structure, key=str):
            twin[key] = map_structure(function, structure[key])
        return twin
    if isinstance(structure, list | tuple) and not isinstance(structure, Spec):
        items = [map_structure(function, item) for item in structure]
        if isinstance(structure, list):
            return items
        return structure._make(items) if hasattr(structure, "_make") else tuple(items)
    return None if structure is None else function(structure)


def leaves(structure: Any) -> list[Any]:
    found: list[Any] = []
    map_structure(found.append, structure)
    return found


def refill(structure: Any, values: Iterable[Any]) -> Any:
    """The same nest, with other leaves."""
    remaining = iter(values)
    return map_structure(lambda leaf: next(remaining), structure)


def outline(structure: Any) -> Any:
    """The nest without its leaves, for comparing with another."""
    return map_structure(lambda leaf: "tensor", structure)
