"""What travels through a dataset? Rows: dicts from a column's name to a NumPy array.

Here are the functions that look inside them, which the shared stages call.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.tensor import fitted
from teachflow.dialects.mindspore.dataset._checks import DatasetError

Row = dict[str, Any]


def to_array(value: Any) -> Any:
    """A column's value, which shares no memory with what it was made from."""
    if isinstance(value, dict):
        return dict(value)
    try:
        array = np.array(value.asnumpy() if hasattr(value, "asnumpy") else value)
    except ValueError:
        array = np.array(None)
    if array.dtype == object and all(isinstance(item, str) for item in array.flat):
        return array.astype(str)
    if array.dtype.kind not in "biufSU":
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


def padded(array: Any, shape: Sequence[int | None], value: Any) -> Any:
    """Each axis filled up or cut off at its end."""
    if len(shape) != array.ndim:
        raise DatasetError(
            f"The shape {list(array.shape)} cannot be padded to {list(shape)}.",
            "Give one size for each axis.",
        )
    fill = element_for(array, value)
    sizes = [own if size is None else size for size, own in zip(shape, array.shape)]
    result = np.full(sizes, fill, np.result_type(array, fill))
    shared = tuple(slice(min(pair)) for pair in zip(sizes, array.shape))
    result[shared] = array[shared]
    return result


def stacked(rows: list[Row]) -> Row:
    return {column: stack(column, [row[column] for row in rows]) for column in rows[0]}


def stack(column: str, values: list[Any]) -> Any:
    if isinstance(values[0], dict):
        return stacked([{key: to_array(part) for key, part in one.items()} for one in values])
    for value in values:
        if value.shape != values[0].shape:
            raise DatasetError(
                f"A batch cannot hold both the shapes {list(values[0].shape)} and "
                f"{list(value.shape)} in its column {column!r}.",
                "Make them equal first: vision.Decode and vision.Resize, or transforms.PadEnd.",
            )
    return np.array(values)
