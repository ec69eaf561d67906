"""The rows that travel through a dataset: dicts from a column's name to a NumPy array.

Here are the functions that look inside them, which the shared stages call.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.tensor import fitted
from teachflow.data import batching
from teachflow.data.elements import as_part
from teachflow.dialects.mindspore.dataset._checks import DatasetError

Row = dict[str, Any]


def to_array(value: Any) -> Any:
    """A column's value, which shares no memory with what it was made from."""
    if isinstance(value, dict):
        return dict(value)
    if (array := as_part(value.asnumpy() if hasattr(value, "asnumpy") else value)) is None:
        raise DatasetError(
            f"A column holds an array of numbers or of text, which {brief(value)} is not.",
            "Check for a missing `return`, and for lists of different lengths.",
        )
    return array


def named(
    values: Sequence[Any],
    columns: Sequence[str],
    maker: str,
    argument: str,
    convert: Callable[[Any], Any] = to_array,
) -> Row:
    if len(values) != len(columns):
        raise DatasetError(
            f"{maker} gave {len(values)} value(s) for the columns {brief(list(columns))}.",
            f"Give one value for each column, or one name in {argument} for each value.",
        )
    return {column: convert(value) for column, value in zip(columns, values)}


def call(function: Callable[..., Any], values: Sequence[Any]) -> tuple[Any, ...]:
    """The results of a transform, or of a user's function, which may write to its arguments."""
    if not hasattr(function, "_apply"):
        values = [np.array(v) if isinstance(v, np.ndarray) else v for v in values]
    results = function(*values)
    return results if isinstance(results, tuple) else (results,)


def is_text(array: Any) -> bool:
    return array.dtype.kind in "SU"


def element_for(array: Any, value: Any) -> Any:
    """The value as an element of the array. None is 0, or an empty string."""
    if value is None:
        return np.zeros((), array.dtype)
    element = to_array(value)
    if element.ndim or is_text(element) != is_text(array):
        kind = "a string" if is_text(array) else "a number"
        raise DatasetError(
            f"{brief(value)} does not fit a column of {array.dtype}.", f"Give {kind}."
        )
    return element.astype(array.dtype.kind) if is_text(array) else fitted(element, array.dtype)


def padded(arrays: list[Any], shape: Sequence[int | None] | None, value: Any) -> Any:
    """The arrays stacked, after each axis is filled up or cut off at its end."""
    sizes = [None] * arrays[0].ndim if shape is None else shape
    if wrong := [array.shape for array in arrays if array.ndim != len(sizes)]:
        raise DatasetError(
            f"The shape {list(wrong[0])} cannot be padded to {list(sizes)}.",
            "Give one size for each axis.",
        )
    filler = element_for(arrays[0], value)
    widest = np.result_type(filler, *{array.dtype for array in arrays})
    return batching.pad_and_stack(arrays, sizes, filler.astype(widest))


def stack(column: str, values: list[Any]) -> Any:
    if isinstance(values[0], dict):
        return {key: stack(key, [to_array(one[key]) for one in values]) for key in values[0]}
    fix = "Make them equal first: vision.Decode and vision.Resize, or transforms.PadEnd."
    return batching.stack(values, lambda why: DatasetError(f"In the column {column!r}, {why}", fix))
