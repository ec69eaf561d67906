"""MindSpore's Dataset: the names of its columns, and the last of the stages that make its rows.

>>> from teachflow.dialects.mindspore import dataset as ds
>>> ds.NumpySlicesDataset([1, 2, 3], ["n"]).map(lambda n: 2 * n).batch(2).get_dataset_size()
2

Each method gives a new Dataset and leaves the old one as it was. Read `_sources.py` next.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.random import default_rng

from teachflow.core.arguments import brief, flag, whole_number
from teachflow.core.errors import WrongTypeError
from teachflow.data import stages
from teachflow.data.pipeline import Stage, function_name
from teachflow.data.sampling import next_seed, split_sizes
from teachflow.data.shuffling import buffered_shuffle
from teachflow.dialects.mindspore._names import missing_attribute, publish
from teachflow.dialects.mindspore.dataset import _batching, _checks, _rows
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._generators import asking
from teachflow.dialects.mindspore.dataset._iterators import DictIterator, TupleIterator
from teachflow.dialects.mindspore.dataset._mapping import Mapping, steps_of
from teachflow.dialects.mindspore.dataset._rows import Row
from teachflow.dialects.mindspore.dataset.config import _new_stream

Build = Callable[..., Stage]  # from the stages of a dataset's inputs to its own

_SPLIT_BUFFER = 10_000


class Dataset:
    _batch_size: int | None = None
    _repeats: int | None = None
    _class_ids: Any = None
    _classes: int | None = None
    _size: int | None = None

    def __init__(self, columns: list[str], build: Build, *inputs: Dataset, **other: Build) -> None:
        """`other` ways to build it: `steady` has one order for all passes, `once` has an end."""
        self._columns, self._inputs = columns, inputs
        self._build, self._other_builds = build, other
        self._stage: Stage = build(*(dataset._stage for dataset in inputs))

    def map(
        self,
        operations: Any,
        input_columns: Any = None,
        output_columns: Any = None,
        num_parallel_workers: int | None = None,
        *,
        column_order: list[str] | None = None,
        python_multiprocessing: bool = False,
        max_rowsize: Any = None,
    ) -> Dataset:
        """Put some columns, or else the first, through one transform after another."""
        inputs = self._chosen(input_columns, self._columns[:1])
        mapping, steps = Mapping(self._columns, inputs, output_columns), steps_of("map", operations)
        mapped = Dataset(mapping.columns, partial(mapping.stages, steps), self)
        return mapped.project(column_order) if column_order else mapped

    def filter(
        self, predicate: Any, input_columns: Any = None, num_parallel_workers: int | None = None
    ) -> Dataset:
        inputs = self._chosen(input_columns, self._columns)
        title = f"filter({function_name(_checks.function('filter', predicate))})"

        def keeps(row: Row) -> bool:
            answer = _rows.call(predicate, [row[name] for name in inputs])[0]
            if np.size(answer) != 1 or np.asarray(answer).dtype != bool:
                raise DatasetError(f"It gave {brief(answer)}.", "Return True or False.")
            return bool(answer)

        return self._then(
            lambda before: stages.Filter(before, keeps).titled(title).running(predicate)
        )

    def flat_map(self, func: Any) -> Dataset:
        """All rows of the datasets that `func` makes, one from each row here."""
        function = _checks.function("flat_map", func)
        made = [_rows.call(function, list(row.values()))[0] for row in self._rebuilt()]
        first, *others = _datasets("flat_map", made)
        return first.concat(others) if others else first

    def batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        *,
        per_batch_map: Any = None,
        input_columns: Any = None,
        output_columns: Any = None,
        python_multiprocessing: bool = False,
        max_rowsize: Any = None,
    ) -> Dataset:
        """`batch_size` may be a function of a BatchInfo, which `per_batch_map` also gets, last."""
        if per_batch_map is None:
            if input_columns or output_columns:
                raise DatasetError(
                    "batch's input_columns and output_columns are for a per_batch_map.",
                    "Leave them out. To choose columns, use project.",
                )
            return self.padded_batch(batch_size, drop_remainder)  # with no column to pad
        mapping = Mapping(self._columns, self._chosen(input_columns, self._columns), output_columns)
        join = partial(_batching.mapped, _checks.function("per_batch_map", per_batch_map), mapping)
        batched = self._batched(batch_size, drop_remainder, join)
        batched._columns = mapping.columns
        return batched

    def padded_batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: Any = None,
    ) -> Dataset:
        """`pad_info` gives columns a shape and a value. `{}` pads all to the longest."""
        pads = {} if pad_info is None else _batching.padding(pad_info, self._columns)
        return self._batched(batch_size, drop_remainder, partial(_batching.padded, pads))

    def shuffle(self, buffer_size: int) -> Dataset:
        size, stream = whole_number("buffer_size", buffer_size, least=2), _new_stream()
        seed = next_seed(_new_stream())
        return self._then(
            lambda before: buffered_shuffle(before, size, lambda: default_rng(next_seed(stream))),
            steady=lambda before: buffered_shuffle(before, size, lambda: default_rng(seed)),
        )

    def repeat(self, count: int | None = None) -> Dataset:
        """With None or -1, for ever."""
        times = None if count in (None, -1) else whole_number("count", count)
        repeated = self._then(
            lambda before: stages.Repeat(before, times),
            once=lambda before: stages.Repeat(before, times or 1),
        )
        repeated._repeats = times or -1
        return repeated

    def take(self, count: int = -1) -> Dataset:
        if count == -1:
            return self
        return self._then(partial(stages.Slice, stop=whole_number("count", count)))

    def skip(self, count: int) -> Dataset:
        return self._then(partial(stages.Slice, start=whole_number("count", count, least=0)))

    def project(self, columns: Any) -> Dataset:
        """Only these columns, in this order."""
        kept = _checks.names("columns", columns, self._columns)
        return self._with_columns("project", kept, kept)

    def rename(self, input_columns: Any, output_columns: Any) -> Dataset:
        old = _checks.names("input_columns", input_columns, self._columns)
        new = _checks.names("output_columns", output_columns)
        if len(old) != len(new):
            raise DatasetError(f"rename has {len(old)} old name(s), but {len(new)} new.")
        return self._with_columns("rename", self._columns, Mapping(self._columns, old, new).columns)

    def concat(self, datasets: Any) -> Dataset:
        others = _datasets("concat", datasets)
        for other in others:
            if other._columns != self._columns:
                raise DatasetError(
                    f"concat cannot put rows of {other._columns} after rows of {self._columns}.",
                    "Give both the same columns, with rename or project.",
                )
        return self._then(lambda *inputs: stages.Chain(*inputs).titled("concat"), *others)

    __add__ = concat

    def zip(self, datasets: Any) -> Dataset:
        """The columns of several datasets side by side, until the shortest ends."""
        inputs = [self, *_datasets("zip", datasets)]
        columns = [name for dataset in inputs for name in dataset._columns]
        _checks.names("The list of columns after zip", columns)

        def joined(rows: list[Row]) -> Row:
            return {name: value for row in rows for name, value in row.items()}

        return Dataset(columns, partial(stages.Zip, join=joined), *inputs)

    def split(self, sizes: Any, randomize: bool = True) -> tuple[Dataset, ...]:
        """Parts that never share a row, even if an earlier stage shuffles."""
        if not isinstance(sizes, list) or not sizes:
            raise WrongTypeError(f"sizes is {brief(sizes)}.", "Give a list, such as [0.8, 0.2].")
        ends = accumulate(split_sizes(sizes, self.get_dataset_size(), DatasetError), initial=0)
        seed = next_seed(_new_stream()) if flag("randomize", randomize) else None
        parts = tuple(self._part(start, stop, seed) for start, stop in pairwise(ends))
        for part in parts:
            for fact in ("_batch_size", "_repeats", "_class_ids", "_classes"):
                setattr(part, fact, self._latest(fact))
        return parts

    def apply(self, apply_func: Any) -> Dataset:
        [result] = _datasets("apply", _checks.function("apply", apply_func)(self))
        return result

    def create_tuple_iterator(
        self,
        columns: Any = None,
        num_epochs: int = -1,
        output_numpy: bool = False,
        do_copy: bool = False,
    ) -> TupleIterator:
        chosen = self if columns is None else self.project(columns)
        return TupleIterator(chosen._rebuilt(), num_epochs, output_numpy)

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> DictIterator:
        return DictIterator(self._rebuilt(), num_epochs, output_numpy)

    def get_dataset_size(self) -> int:
        """The rows in an epoch, which are counted if need be. An endless repeat counts as one."""
        if self._size is None:
            stage = self._rebuilt("once") if self._stage.count in (None, math.inf) else self._stage
            with asking("size"):
                self._size = sum(1 for _ in stage) if stage.count is None else int(stage.count)
        return self._size

    def get_batch_size(self) -> int:
        return self._latest("_batch_size") or 1

    def get_repeat_count(self) -> int:
        return self._latest("_repeats") or 1

    def get_col_names(self) -> list[str]:
        return list(self._columns)

    def output_shapes(self) -> list[list[int]]:
        """Those of the first row."""
        return [list(np.shape(value)) for value in self._first_row()]

    def output_types(self) -> list[Any]:
        types = [np.asarray(value).dtype for value in self._first_row()]
        return [np.dtype(dtype.kind) if dtype.kind in "SU" else dtype for dtype in types]

    def num_classes(self) -> Any:
        return self._latest("_classes")

    def get_class_indexing(self) -> dict[str, Any]:
        return dict(self._latest("_class_ids") or {})

    def __iter__(self) -> TupleIterator:
        return self.create_tuple_iterator(num_epochs=1)

    def __len__(self) -> int:
        return self.get_dataset_size()

    def __bool__(self) -> bool:
        return True  # or `if dataset:` would count its rows

    def __repr__(self) -> str:
        return f"<Dataset of {', '.join(self._columns)}, from {self._stage.title}>"

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, name, "Dataset")

    def _describe_(self) -> Stage:
        return self._stage

    def _then(self, build: Build, *others: Dataset, **other_builds: Build) -> Dataset:
        return Dataset(self._columns, build, self, *others, **other_builds)

    def _batched(self, batch_size: Any, drop_remainder: bool, join: _batching.Join) -> Dataset:
        size = batch_size if callable(batch_size) else whole_number("batch_size", batch_size)
        drop = flag("drop_remainder", drop_remainder)
        batched = self._then(lambda before: _batching.InformedBatch(before, size, drop, join))
        batched._batch_size = -1 if callable(size) else size
        return batched

    def _chosen(self, input_columns: Any, default: list[str]) -> list[str]:
        given = default if input_columns is None else input_columns
        return _checks.names("input_columns", given, self._columns)

    def _with_columns(self, title: str, old: list[str], new: list[str]) -> Dataset:
        def moved(row: Row) -> Row:
            return {name: row[was] for was, name in zip(old, new)}

        return Dataset(new, lambda before: stages.Map(before, moved).titled(title), self)

    def _part(self, start: int, stop: int, seed: int | None) -> Dataset:
        stage = self._rebuilt("steady")
        if seed is not None:
            stage = buffered_shuffle(stage, _SPLIT_BUFFER, lambda: default_rng(seed))
        part = stages.Slice(stage, start, stop).titled(f"split({start} to {stop})")
        return Dataset(self._columns, lambda: part)

    def _rebuilt(self, way: str = "") -> Stage:
        """Stages of their own, which count their epochs from the start."""
        build = self._other_builds.get(way, self._build)
        return build(*(dataset._rebuilt(way) for dataset in self._inputs))

    def _latest(self, fact: str) -> Any:
        """What this dataset knows, or else the nearest one before it."""
        value = getattr(self, fact)
        return self._inputs[0]._latest(fact) if value is None and self._inputs else value

    def _first_row(self) -> list[Any]:
        with asking("shapes"):
            return list(next(iter(self._rebuilt("steady")), {}).values())


def zip_datasets(datasets: tuple[Dataset, ...]) -> Dataset:
    """The columns of several datasets side by side, until the shortest ends."""
    first, *others = _datasets("zip", datasets)
    if not others:
        raise DatasetError("zip needs two datasets or more.", "Write ds.zip((first, second)).")
    return first.zip(others)


def _datasets(name: str, given: Any) -> list[Dataset]:
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if not listed or not all(isinstance(dataset, Dataset) for dataset in listed):
        raise WrongTypeError(f"{name} needs datasets, but got {brief(given)}.")
    return listed


__all__ = ["Dataset"]
publish(globals())
