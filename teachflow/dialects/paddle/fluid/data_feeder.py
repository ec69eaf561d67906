"""DataFeeder, which turns the columns of a batch of samples into the arrays of a feed."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import to_array
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._builder import checked_variables
from teachflow.dialects.paddle.fluid._program import Program, default_main_program
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.lod_tensor import LoDTensor, holding
from teachflow.dialects.surface import note_quirk

__all__ = ["DataFeeder"]


class DataFeeder:
    """Gives field i of each sample to variable i of `feed_list`, cast and reshaped to fit."""

    def __init__(
        self, feed_list: Sequence[Variable | str], place: Any, program: Program | None = None
    ) -> None:
        block = (program or default_main_program()).global_block()
        found = [block.var(item) if isinstance(item, str) else item for item in feed_list]
        self._variables = checked_variables("DataFeeder", found)
        self.feed_names = [variable.name for variable in self._variables]

    def feed(self, iterable: Iterable[Sequence[Any]]) -> dict[str, LoDTensor]:
        if callable(iterable):
            raise UsageError("feed takes one batch, not a reader.", "Loop: for batch in reader().")
        samples = list(iterable)
        if not samples:
            raise UsageError("The batch is empty.", "Check that the reader yields samples.")
        for sample in samples:
            fields = len(sample) if hasattr(sample, "__len__") else 0
            if fields != len(self._variables):
                raise UsageError(
                    f"A sample needs a field for each of {self.feed_names}, but has {fields}.",
                    "Feed a list of such tuples, as paddle.batch(reader, size)() yields.",
                )
        return {v.name: _tensor(v, column) for v, column in zip(self._variables, zip(*samples))}


def _tensor(variable: Variable, column: Sequence[Any]) -> LoDTensor:
    lengths = []
    for _ in range(variable.lod_level):
        if not all(hasattr(sequence, "__len__") for sequence in column):
            raise UsageError(
                f"{variable.name!r} takes sequences, so each sample needs a list for it."
            )
        lengths.append([len(sequence) for sequence in column])
        column = [item for sequence in column for item in sequence]
    is_whole = variable._cell.dtype.kind in "iu"
    if (
        is_whole
        and len(column)
        and np.asarray(column[0]).dtype.kind == "f"
        and (to_array(column) % 1).any()
    ):
        note_quirk(
            f"{variable.name!r} holds whole numbers, so DataFeeder drops the fractions of its "
            "samples, as in Fluid. To predict a quantity, declare it float32 and use "
            "square_error_cost."
        )
    tensor = holding(_fitted(variable, to_array(_numbers(variable, column), variable._cell.dtype)))
    tensor.set_recursive_sequence_lengths(lengths)
    return tensor


def _numbers(variable: Variable, column: Any) -> Any:
    """Readers often leave ids as the text that they were split from."""
    first = column
    while isinstance(first, list | tuple) and first:
        first = first[0]
    try:
        return np.array(column, variable._cell.dtype) if isinstance(first, str) else column
    except (ValueError, OverflowError) as error:
        raise UsageError(f"{variable.name!r} takes numbers: {error!s:.100}.") from None


def _fitted(variable: Variable, rows: Any) -> Any:
    shape = variable.shape
    if rows.ndim == len(shape) or -1 in shape[1:]:
        return rows
    if np.prod(rows.shape[1:]) != np.prod(shape[1:]) and (
        shape[0] == -1 or rows.size != np.prod(shape)
    ):
        raise ShapeError(
            f"{variable.name!r} has shape {list(shape)}, which samples of shape "
            f"{list(rows.shape[1:])} do not fill.",
            "Declare the shape that the reader gives, and check the order of feed_list.",
        )
    return rows.reshape(shape)


publish(globals())
