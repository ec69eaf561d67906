"""How do rows become a batch? Column by column, perhaps through a user's function, or padded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np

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
        for info in (BatchInfo(epoch, number) for number in count()):
            size = whole_number(
                "batch_size", self._size(info) if callable(self._size) else self.size
            )
            group = list(islice(rows, size))
            if not group or (self.drop_short and len(group) < size):
                return
            yield this.joining(partial(self._join, info))(group)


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


def padded(pads: dict[str, tuple[Any, Any]], rows: list[Row]) -> Row:
    """A size that is not given is the largest in the batch."""
    batch = {}
    for name in rows[0]:
        values = [row[name] for row in rows]
        if name in pads:
            shape, value = pads[name]
            largest = [max(sizes) for sizes in zip(*map(np.shape, values))]
            if shape is None or len(shape) == len(largest):
                shape = [size or most for size, most in zip(shape or largest, largest)]
            values = [_rows.padded(array, shape, value) for array in values]
        batch[name] = _rows.stack(name, values)
    return batch
