"""LoDTensor: sentences of unequal length end to end in one array, with offsets to say where.

Fluid calls the offsets a LoD, for "level of detail": a second level can group the sentences.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.journal import about_to_change, change
from teachflow.core.tensor import Tensor, to_array
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle._results import Result
from teachflow_kernels.arrays import Array, host_copy

__all__ = ["LoDTensor", "create_lod_tensor", "create_random_int_lodtensor"]

Levels = Sequence[Sequence[int]]
_C_TYPES = {"float32": "float", "float64": "double", "int32": "int", "int64": "int64_t"}


@dataclass
class _Contents:
    """Apart from its tensor, so that replacing it makes a journal forget the array."""

    array: Array = None


class LoDTensor:
    """An array, and the offsets of the sequences in it, if there are any."""

    def __init__(self) -> None:
        self._contents = _Contents()
        self._lod: list[list[int]] = []

    def set(self, array: Any, place: Any) -> None:
        """Hold a copy of the array. It moves to a Place when an Executor there needs it."""
        self._array = to_array(array)

    @property
    def _array(self) -> Array:
        return self._contents.array

    @_array.setter
    def _array(self, array: Array) -> None:
        if self._contents.array is not None:  # an undo goes back to the first value, and no further
            about_to_change(self._contents, "array")
        self._contents.array = array

    def __copy__(self) -> "LoDTensor":
        return holding(self._array, self._lod)

    def shape(self) -> list[int]:
        return [] if self._array is None else list(self._array.shape)

    def lod(self) -> list[list[int]]:
        return [list(level) for level in self._lod]

    def set_lod(self, lod: Levels) -> None:
        change(self, _lod=[[int(offset) for offset in level] for level in lod])

    def recursive_sequence_lengths(self) -> list[list[int]]:
        return [[end - start for start, end in pairwise(level)] for level in self._lod]

    def set_recursive_sequence_lengths(self, lengths: Levels) -> None:
        self.set_lod([[0, *accumulate(level)] for level in lengths])

    def has_valid_recursive_sequence_lengths(self) -> bool:
        """Whether each level adds up to the number of things in the level below."""
        below = [len(level) - 1 for level in self._lod[1:]] + self.shape()[:1]
        return all(
            level[:1] == [0] and level == sorted(level) and level[-1] == count
            for level, count in zip(self._lod, below)
        )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if self._array is None:
            raise UsageError(
                "This tensor holds nothing yet.", "Run the startup program, or set it."
            )
        return np.asarray(host_copy(self._array), dtype).view(Result)

    def _describe_(self) -> Tensor:
        return Tensor(np.array(self))

    def __repr__(self) -> str:
        if self._array is None:
            return "LoDTensor with no value"
        array = np.asarray(self)
        levels = "".join("{" + ", ".join(map(str, level)) + "}" for level in self._lod)
        kind = _C_TYPES.get(array.dtype.name, array.dtype.name)
        data = " ".join(c_style(number) for number in array.ravel().tolist())
        sizes = ", ".join(map(str, array.shape))
        lines = [f"lod: {{{levels}}}", f"dim: {sizes}", "layout: NCHW", f"dtype: {kind}"]
        return "".join(f"\t{line}\n" for line in [*lines, f"data: [{data}]"])


def c_style(number: float) -> str:
    """A number as C++ prints it."""
    return f"{number:g}" if isinstance(number, float) else f"{number:d}"


def holding(array: Array, lod: Levels = ()) -> LoDTensor:
    """A LoDTensor around an array that nobody will write to, without a copy."""
    tensor = LoDTensor()
    tensor._array = array
    tensor.set_lod(lod)
    return tensor


def check_lengths(tensor: LoDTensor) -> None:
    if not tensor.has_valid_recursive_sequence_lengths():
        raise UsageError(
            f"The lengths {tensor.recursive_sequence_lengths()!s:.80} do not add up to the "
            f"{tensor.shape()[0]} rows of the data.",
            "The last list must add up to the rows, and each other to the next one's length.",
        )


def create_lod_tensor(data: Any, recursive_seq_lens: Levels, place: Any) -> LoDTensor:
    """Sequences of these lengths, from one flat array or from a list of lists of ids."""
    if isinstance(data, list):
        if [len(sequence) for sequence in data] != list(recursive_seq_lens[-1]):
            raise UsageError(f"The lists do not have the lengths {recursive_seq_lens[-1]!s:.80}.")
        data = np.array([item for sequence in data for item in sequence])[..., np.newaxis]
    tensor = holding(to_array(data))
    tensor.set_recursive_sequence_lengths(recursive_seq_lens)
    check_lengths(tensor)
    return tensor


def create_random_int_lodtensor(
    recursive_seq_lens: Levels, base_shape: Sequence[int], place: Any, low: int, high: int
) -> LoDTensor:
    """Sequences of these lengths, of ids from `low` to `high`, drawn by `np.random`."""
    ids = np.random.randint(low, high + 1, [sum(recursive_seq_lens[-1]), *base_shape], "int64")
    return create_lod_tensor(ids, recursive_seq_lens, place)


publish(globals())
