"""Reaches the tensors inside a *nest*: a structure of lists, tuples and dicts."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Any

from teachflow.core.tensor import Spec


def map_structure(function: Callable[[Any], Any], structure: Any, exact: bool = False) -> Any:
    """The same nest, with `function` applied to each leaf. A None is no leaf, and stays.

    With `exact` a None is a leaf like any other, and a subclass of list or tuple keeps its class.
    """
    if isinstance(structure, dict):
        twin = copy(structure)
        for key in sorted_keys(structure):
            twin[key] = map_structure(function, structure[key], exact)
        return twin
    if isinstance(structure, (list, tuple)) and not isinstance(structure, Spec):
        items = [map_structure(function, item, exact) for item in structure]
        plain = list if isinstance(structure, list) else tuple
        return getattr(structure, "_make", type(structure) if exact else plain)(items)
    return function(structure) if exact or structure is not None else None


def sorted_keys(mapping: dict[Any, Any]) -> list[Any]:
    """An order for a dict's leaves that does not depend on how the dict was filled."""
    try:
        return sorted(mapping)
    except TypeError:  # keys of several types
        return sorted(mapping, key=str)


def leaves(structure: Any, exact: bool = False) -> list[Any]:
    found: list[Any] = []
    map_structure(found.append, structure, exact)
    return found


def refill(structure: Any, values: Iterable[Any], exact: bool = False) -> Any:
    """The same nest, with other leaves."""
    remaining = iter(values)
    return map_structure(lambda leaf: next(remaining), structure, exact)


def outline(structure: Any) -> Any:
    """The nest without its leaves, for comparing with another."""
    return map_structure(lambda leaf: "tensor", structure)
