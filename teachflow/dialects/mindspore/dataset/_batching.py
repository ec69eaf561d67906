"""Makes rows into a batch column by column, perhaps padded or through the user's function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, repeat
from typing import Any

from teachflow.core.arguments import brief, whole_number
from teachflow.core.errors import WrongTypeError
from teachflow.core.journal import change
from teachflow.data.pipeline import Pass, Stage, function_name
from teachflow.data.stages import Batch
from teachflow.dialects.mindspore.dataset import _checks, _rows
from teachflow.dialects.mindspore.dataset._mapping import Mapping
from teachflow.dialects.mindspore.dataset._rows import Row

Join = Callable[["BatchInfo", list[Row]], Row]


@dataclass(frozen=True)
class BatchInfo:
    """Which batch is being made. Both numbers count from 0."""

    _epoch: int
    _batch: int

    def get_epoch_num(self) -> int:
        return self._epoch

    def get_batch_num(self) -> int:
        return self._batch


class InformedBatch(Batch):
    """A Batch whose `join` is given a BatchInfo, as is its size, if that is a function."""

    def __init__(self, before: Stage, size: Any, drop_short: bool, join: Join) -> None:
        super().__init__(before, 1 if callable(size) else size, drop_short)
        self._size, self._join, self._passes = size, join, 0
        if callable(size):
            self.title, self.count = f"batch({function_name(size)})", None

    def run(self, this: Pass) -> Iterator[Any]:
        rows, epoch = this.read(), self._passes
        change(self, _passes=epoch + 1)
        infos = map(partial(BatchInfo, epoch), count())
        sizes = map(self._size, infos) if callable(self._size) else repeat(self.size)
        groups = self.groups(rows, (whole_number("batch_size", size) for size in sizes))
        for number, group in enumerate(groups):
            yield this.joining(partial(self._join, BatchInfo(epoch, number)))(group)


def mapped(function: Any, mapping: Mapping, info: BatchInfo, rows: list[Row]) -> Row:
    """`function` takes a list of values for each input column, and gives one for each output."""
    lists = [[_rows.to_array(row[name]) for row in rows] for name in mapping.inputs]
    results = _rows.call(function, [*lists, info])
    made = _rows.named(results, mapping.outputs, "per_batch_map", "output_columns")
    return {
        name: made[name] if name in made else _rows.stack(name, [row[name] for row in rows])
        for name in mapping.columns
    }


def padding(pad_info: Any, columns: list[str]) -> dict[str, tuple[Any, Any]]:
    """A shape and a value for each column to pad. An empty `pad_info` means every column."""
    if not isinstance(pad_info, dict) or not all(
        how is None or (isinstance(how, tuple) and len(how) == 2) for how in pad_info.values()
    ):
        raise WrongTypeError(
            f"pad_info is {brief(pad_info)}.", "Give a dict such as {'text': ([20], 0)}."
        )
    pads = {}
    for name in _checks.names("pad_info", list(pad_info) or columns, columns):
        shape, value = pad_info.get(name) or (None, None)
        pads[name] = (None if shape is None else _checks.sizes("A padded shape", shape), value)
    return pads


def padded(pads: dict[str, tuple[Any, Any]], info: BatchInfo, rows: list[Row]) -> Row:
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return {
        name: _rows.padded(values, *pads[name]) if name in pads else _rows.stack(name, values)
        for name, values in columns.items()
    }
