"""A Dataset's samples: a NumPy array, or a tuple or a dict of them. A list is one array."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.data.batching import stack
from teachflow.data.elements import as_part, each_part
from teachflow_kernels.arrays import Array

_UNEVEN = partial(ShapeError, fix="Pad or resize them to one shape, in a map before batch.")


def to_sample(value: Any) -> Any:
    """A copy in NumPy's arrays, with floats as float32, and a target's whole numbers as int64."""
    sample = each_part(_to_array, value)
    target = sample[-1] if isinstance(sample, tuple) and len(sample) > 1 else None
    if isinstance(target, np.ndarray | np.generic) and target.dtype.kind in "iu":
        return (*sample[:-1], target.astype("int64"))
    return sample


def _to_array(part: Any) -> Array:
    if (array := as_part(part)) is None:
        raise WrongTypeError(
            f"A sample is made of arrays, each of numbers or of text, which {brief(part)} is not.",
            "Check for a missing `return`, and write a pair as (x, y), not [x, y]. For a table "
            "with words use from_csv, and for rows of different lengths from_generator.",
        )
    return (array.astype("float32", copy=False) if array.dtype.kind == "f" else array)[()]


def stacked(samples: list[Any]) -> Any:
    form, *others = (each_part(lambda _: None, sample) for sample in samples)
    if any(other != form for other in others):
        raise ShapeError(
            "The samples of this batch differ in their parts.",
            "Give every sample the same form, such as (x, y).",
        )
    return each_part(lambda *column: stack(column, _UNEVEN), *samples)


class Rows(NamedTuple):
    """Samples that are rows of arrays in memory. To shuffle or split them is to pick numbers."""

    arrays: Any
    numbers: Array
    are_pixels: bool = False  # kept as bytes, which take a quarter of the memory of floats

    def views(self) -> Iterator[Any]:
        """Each sample as it is stored, without a copy."""
        return map(self._at, self.numbers.tolist())

    def batches(self, size: int, drop_last: bool = False) -> Iterator[Any]:
        """Each is copied out of the arrays in one go."""
        end = len(self.numbers) - (size - 1) * drop_last
        batches = (self._at(self.numbers[start : start + size]) for start in range(0, end, size))
        return map(from_0_to_1, batches) if self.are_pixels else batches

    def samples(self) -> Iterator[Any]:
        return (each_part(lambda array: array[0], batch) for batch in self.batches(1))

    def _at(self, index: Any) -> Any:
        return each_part(lambda array: array[index], self.arrays)


def from_0_to_1(sample: tuple[Array, Array]) -> tuple[Array, Array]:
    pixels, label = sample
    return np.divide(pixels, 255, dtype="float32"), label
