"""The datasets that read no file: those of arrays, and of the user's own Python."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.errors import WrongTypeError
from teachflow.data.pipeline import Stage
from teachflow.data.sampling import generator_of
from teachflow.data.stages import Source
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.common.dtype import pytype_to_dtype
from teachflow.dialects.mindspore.dataset import _checks, _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._dataset import Dataset
from teachflow.dialects.mindspore.dataset._generators import Passes
from teachflow.dialects.mindspore.dataset._rows import Row
from teachflow.dialects.mindspore.dataset._sampling import (
    DistributedSampler,
    limit,
    order_of,
)
from teachflow.dialects.mindspore.dataset.config import _new_stream
from teachflow.dialects.surface import note_quirk, refuse_unless_default


class SourceDataset(Dataset):
    """Rows that can be read by number. So it shuffles and splits without reading any."""

    _read: Callable[[int], Row] | None = None
    _source: object = None  # the user's own

    def _number_rows(
        self, columns: list[str], size: int, read: Callable[[int], Row], *sampling: Any
    ) -> None:
        """`sampling` is what `order_of` takes."""
        order = order_of(*sampling)
        _, shuffle, sampler, num_shards, _ = sampling
        sharded = num_shards or isinstance(sampler, DistributedSampler)
        unseeded = 0 if sharded else secrets.randbits(64)  # shards must agree on their shared order
        stream, twin = _new_stream(unseeded), _new_stream(unseeded)
        is_shuffled = shuffle is not False and sampler is None
        self._title = type(self).__name__ + ", shuffled" * is_shuffled
        self._read, self._first_order = read, np.array(order(size, generator_of(twin)), int)
        count = len(self._first_order)
        super().__init__(
            columns,
            lambda: self._reading(lambda: order(size, generator_of(stream)), count),
            steady=lambda: self._reading(self._first_order.tolist, count),
        )

    def _slice_rows(self, table: Row, *sampling: Any) -> None:
        """A row for each item of these columns, which are equally long."""

        def read(number: int) -> Row:
            return {name: np.asarray(values[number]) for name, values in table.items()}

        self._number_rows(list(table), len(next(iter(table.values()))), read, *sampling)

    def _reading(self, numbers: Callable[[], Sequence[int]], count: int) -> Stage:
        read = self._read
        assert read
        return Source(self._title, lambda: map(read, numbers()), count).running(self._source)

    def _part(self, start: int, stop: int, seed: int | None) -> Dataset:
        if self._read is None:
            return super()._part(start, stop, seed)
        order = self._first_order
        if seed is not None:
            order = np.random.default_rng(seed).permutation(order)
        mine = order[start:stop]
        stage = self._reading(lambda: mine.tolist(), len(mine))
        return Dataset(self._columns, lambda: stage.titled(f"{type(self).__name__}, split"))


class NumpySlicesDataset(SourceDataset):
    """A row for each item of an array or a list. A tuple or a dict gives several columns."""

    def __init__(
        self,
        data: Any,
        column_names: Any = None,
        num_samples: int | None = None,
        num_parallel_workers: int = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        if not isinstance(data, list | tuple | dict | np.ndarray):
            raise WrongTypeError(
                f"NumpySlicesDataset cannot slice a {type(data).__name__}.",
                "Give a NumPy array or a list, or a tuple or a dict of those.",
            )
        if isinstance(data, dict):
            parts, default = list(data.values()), list(data)
        else:
            parts = list(data) if isinstance(data, tuple) else [data]
            default = [f"column_{number}" for number in range(len(parts))]
        columns = _checks.names("column_names", default if column_names is None else column_names)
        table = _rows.named(parts, columns, "The data", "column_names", _sliceable)
        lengths = {name: len(part) for name, part in table.items()}
        if len(set(lengths.values())) > 1 or 0 in lengths.values():
            raise DatasetError(
                f"The columns' numbers of rows are {brief(lengths)}.",
                "Give every column the same number, and at least one.",
            )
        self._slice_rows(table, num_samples, shuffle, sampler, num_shards, shard_id)


class GeneratorDataset(SourceDataset):
    """The rows of a generator function, an iterable, or an object with __getitem__ and __len__.

    Only the last of these can be read in any order, so only that one is shuffled.
    """

    def __init__(
        self,
        source: Any,
        column_names: Any = None,
        column_types: Any = None,
        schema: None = None,
        num_samples: int | None = None,
        num_parallel_workers: int = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: Any = None,
    ) -> None:
        refuse_unless_default("GeneratorDataset", schema=(schema, None))
        columns = _checks.names("column_names", column_names)
        row_of = partial(_row, columns, _types(column_types, columns))
        kind = type(source)
        if hasattr(kind, "__getitem__") and hasattr(kind, "__len__"):
            sampling = num_samples, shuffle, sampler, num_shards, shard_id
            self._source = source
            self._number_rows(columns, len(source), lambda n: row_of(source[n]), *sampling)
            return
        if not callable(source) and not isinstance(source, Iterable):
            if hasattr(kind, "__getitem__"):
                raise WrongTypeError(
                    f"{kind.__name__} has __getitem__ but no __len__, so GeneratorDataset cannot "
                    "tell how many rows it has.",
                    "Add `def __len__(self):` to the class, and return the number of rows.",
                )
            raise WrongTypeError(
                f"GeneratorDataset cannot read a {kind.__name__}.",
                "Give a generator function, an iterable, or an object like a list.",
            )
        if sampler is not None or num_shards is not None or shard_id is not None:
            raise DatasetError(
                "A sampler or a shard picks rows by number, which this source cannot give.",
                "Give it __getitem__ and __len__, or use skip and take.",
            )
        if shuffle:
            note_quirk("shuffle=True cannot reorder a generator's rows. Call .shuffle(size) on it.")
        most = limit(num_samples)
        count = min(len(source), most or len(source)) if hasattr(kind, "__len__") else None
        start = Passes(source, partial(_rows_of, row_of, source, most))
        super().__init__(columns, lambda: Source("GeneratorDataset", start, count).running(source))


def _sliceable(part: Any) -> Any:
    """One array, or one for each row where their shapes differ or each text has its own width."""
    try:
        array = _rows.to_array(part)
    except DatasetError:
        if not isinstance(part, list | tuple):
            raise
        return [_rows.to_array(item) for item in part]
    if not np.ndim(array):
        return []
    return [np.array(item) for item in array.tolist()] if _rows.is_text(array) else array


def _rows_of(row_of: Callable[[Any], Row], source: Any, most: int | None) -> Iterator[Row]:
    items = source if isinstance(source, Iterable) else source()
    if not isinstance(items, Iterable):
        raise DatasetError(
            f"GeneratorDataset's function returned a {type(items).__name__}.",
            "Make it `yield` one row at a time.",
        )
    return map(row_of, islice(items, most))


def _row(columns: list[str], types: list[Any], item: Any) -> Row:
    values = list(item) if isinstance(item, tuple | list | Iterator) else [item]
    row = _rows.named(values, columns, "GeneratorDataset's source", "column_names")
    for name, declared in zip(columns, types):
        if (found := pytype_to_dtype(np.asarray(row[name]).dtype)) is not declared:
            raise DatasetError(
                f"The column {name!r} holds {found}, but column_types says {declared}.",
                "Leave column_types out. To change a dtype, map transforms.TypeCast.",
            )
    return row


def _types(column_types: Any, columns: list[str]) -> list[Any]:
    if column_types is None:
        return []
    if not isinstance(column_types, list | tuple) or len(column_types) != len(columns):
        raise DatasetError(
            f"column_types is {brief(column_types)}.", "Give one dtype for each column."
        )
    return [pytype_to_dtype(dtype) for dtype in column_types]


__all__ = ["GeneratorDataset", "NumpySlicesDataset"]
publish(globals())
