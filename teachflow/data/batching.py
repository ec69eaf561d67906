"""Joins samples into a batch: part by part along a new first axis, perhaps after padding."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import shape_text
from teachflow.data.elements import packer, unpacker
from teachflow.data.stages import Join
from teachflow_kernels.arrays import TEXT, Array

Column = Sequence[Array]  # one part of each sample in a batch


def by_columns(form: Any, joins: Sequence[Callable[[Column], Any]]) -> Join:
    """Joins samples of this form, with one function for each of their parts."""
    unpack, pack = unpacker(form), packer(form)
    return lambda group: pack([join(col) for join, col in zip(joins, zip(*map(unpack, group)))])


def stack(column: Column, refusal: Callable[[str], Exception]) -> Array:
    """`refusal` makes the dialect's own error out of the problem."""
    try:
        return np.stack(column) if column[0].dtype == TEXT else np.array(column)
    except ValueError:
        number, other = next((n, x) for n, x in enumerate(column) if x.shape != column[0].shape)
        raise refusal(
            "batch stacks samples of one shape, but the first of this batch has shape "
            f"{shape_text(column[0].shape)} and number {number} has {shape_text(other.shape)}."
        ) from None


def pad_and_stack(column: Column, shape: Sequence[int | None], filler: Array) -> Array:
    """Each axis is filled up or cut off at its end. A size of None is the largest in the batch."""
    largest = map(max, zip(*(array.shape for array in column)))
    sizes = [most if size is None else size for size, most in zip(shape, largest)]
    batch: Array = np.full([len(column), *sizes], filler, filler.dtype)
    for number, array in enumerate(column):
        kept = tuple(map(slice, map(min, array.shape, sizes)))
        batch[number, *kept] = array[kept]
    return batch


def row_count(where: str, shapes: Sequence[Any], refusal: Callable[[str, str], Exception]) -> Any:
    """Of arrays that each give one row to a sample. It is None if no first size is known yet."""
    counts = dict.fromkeys(shape[0] for shape in shapes if len(shape) and shape[0] is not None)
    if len(counts) > 1:
        problem = f"they have {' and '.join(map(str, list(counts)[:6]))} rows"
    elif not all(map(len, shapes)):
        problem = "a single value has none"
    else:
        return next(iter(counts), None)
    raise refusal(
        f"{where} takes one row of each tensor for a sample, but {problem}.",
        "Make the first sizes equal: as many labels as there are rows of features.",
    )
