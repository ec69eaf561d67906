"""Reaches the parts of an element: the arrays in its tuples and dicts. A list is one part."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from teachflow.graphs.nests import sorted_keys
from teachflow_kernels.arrays import Array


def as_part(value: Any) -> Array | None:
    """A new array of numbers or of text, or None if the value makes neither."""
    try:
        array = np.array(value)
    except ValueError:  # lists of different lengths
        return None
    if array.dtype == object and all(isinstance(item, str) for item in array.flat):
        return array.astype(str)
    return array if array.dtype.kind in "biufSU" else None


def parts(element: Any) -> list[Any]:
    """In order. Those of a dict are in the order of their sorted keys."""
    if isinstance(element, dict):
        return [part for key in sorted_keys(element) for part in parts(element[key])]
    if isinstance(element, tuple):
        return [part for item in element for part in parts(item)]
    return [element]


def with_parts(form: Any, new: Iterator[Any]) -> Any:
    """The same structure, around other parts."""
    if isinstance(form, dict):
        filled = {key: with_parts(form[key], new) for key in sorted_keys(form)}
        return type(form)((key, filled[key]) for key in form)
    if isinstance(form, tuple):
        return getattr(form, "_make", tuple)([with_parts(item, new) for item in form])
    return next(new)


def each_part(function: Callable[..., Any], *elements: Any) -> Any:
    return with_parts(elements[0], map(function, *map(parts, elements)))


def parts_like(form: Any, value: Any) -> list[Any] | None:
    """What the value has where the form has its parts, or None if their structures differ."""
    if isinstance(form, dict) and isinstance(value, dict) and form.keys() == value.keys():
        found = [parts_like(form[key], value[key]) for key in sorted_keys(form)]
    elif isinstance(form, tuple) and isinstance(value, tuple) and len(form) == len(value):
        found = [parts_like(*pair) for pair in zip(form, value)]
    else:
        return None if isinstance(form, dict | tuple) else [value]
    return None if None in found else [part for some in found for part in some or ()]


# What these two return runs for every sample, so it takes a shortcut for the usual structures.
def unpacker(form: Any) -> Callable[[Any], Sequence[Any]]:
    if not isinstance(form, dict | tuple):
        return lambda part: (part,)
    return tuple if _is_flat(form) else parts


def packer(form: Any) -> Callable[[Sequence[Any]], Any]:
    if not isinstance(form, dict | tuple):
        return itemgetter(0)
    return tuple if _is_flat(form) else lambda new: with_parts(form, iter(new))


def _is_flat(form: Any) -> bool:
    return type(form) is tuple and not any(isinstance(item, tuple | dict) for item in form)
