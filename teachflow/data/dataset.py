"""Dataset: a source of samples, and the steps that turn them into batches.

>>> numbers = Dataset.from_arrays([1.0, 2.0, 3.0], [0, 1, 0])
>>> [x.tolist() for x, y in numbers.map(lambda x, y: (2 * x, y)).batch(2)]
[[2.0, 4.0], [6.0]]

Each step becomes a stage of the pipeline. Read `pipeline.py` next.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial, reduce
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import brief, flag, whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.session import default_stream, last_seed
from teachflow.data import stages, tables
from teachflow.data.batching import row_count
from teachflow.data.elements import each_part, parts
from teachflow.data.pipeline import Stage, check_function, function_name, length_of
from teachflow.data.samples import Rows, from_0_to_1, stacked, to_sample
from teachflow.data.sampling import next_seed, split_sizes
from teachflow.data.shuffling import Generators, Permute, buffered_shuffle
from teachflow.files.reading import AnyPath, to_path

Names = str | Sequence[str]  # of one column, or of several


def _epoch_generator() -> np.random.Generator:
    """Seeded from the default stream, whose place a checkpoint keeps."""
    return np.random.default_rng(next_seed(default_stream))


class _Step(NamedTuple):
    method: str
    argument: Any
    drop_last: bool = False
    generators: Generators = _epoch_generator

    def after(self, before: Stage) -> Stage:
        argument = self.argument
        match self.method:
            case "map":
                stage: Stage = stages.Map(before, lambda x: to_sample(_call(argument, x)))
            case "filter":
                stage = stages.Filter(before, partial(_keeps, argument))
            case "batch":
                return stages.Batch(before, argument, self.drop_last, stacked)
            case "take":
                return stages.Slice(before, stop=argument)
            case _ if argument:
                return buffered_shuffle(before, argument, self.generators)
            case _:
                return Permute(before, self.generators)
        return stage.titled(f"{self.method}({function_name(argument)})").running(argument)

    @property
    def only_picks(self) -> bool:
        return self.method == "take" or (self.method == "shuffle" and not self.argument)

    def picked(self, rows: Rows) -> Rows:
        """What its stage would give, found without reading a sample."""
        if self.method == "take":
            return rows._replace(numbers=rows.numbers[: self.argument])
        return rows._replace(numbers=self.generators().permutation(rows.numbers))


class Dataset:
    """Samples for a `for` loop or for `fit`, as NumPy arrays. Each loop over it is one epoch.

    Start one with a `from_` method. The other methods return a new Dataset. `classes[y]` is the
    name of the label y, and `features[i]` that of a table's `x[i]`.
    """

    classes: list[str] | None = None
    features: list[str] | None = None
    is_batched = False
    _source: stages.Source
    _rows: Rows | None = None  # the source's samples, if they lie in arrays
    _steps: tuple[_Step, ...] = ()
    _layout: tables.Layout | None = None

    def __init__(self, *arguments: Any) -> None:
        raise UsageError(
            "A Dataset starts from one of its sources, and is not subclassed.",
            "Write Dataset.from_arrays(x, y), or from_generator, from_csv or from_picture_folder.",
        )

    @staticmethod
    def from_arrays(*arrays: Any) -> Dataset:
        """A sample for each row of these arrays, which are copied: `from_arrays(x, y)`."""
        if not arrays:
            raise UsageError("from_arrays was given no array.", "Write from_arrays(x, y).")
        copies = to_sample(arrays[0] if len(arrays) == 1 else arrays)
        count = row_count("from_arrays", [array.shape for array in parts(copies)], ShapeError)
        return _new()._reading("from_arrays", Rows(copies, np.arange(count)))

    @staticmethod
    def from_generator(function: Callable[[], Iterable[Any]], batched: bool = False) -> Dataset:
        """What `function()` yields, called anew for each epoch. Say `batched` if it is batches."""
        check_function("from_generator", function)

        def samples() -> Iterator[Any]:
            if not isinstance(given := function(), Iterable):
                raise WrongTypeError(f"{title} got {brief(given)}.", "Make it `yield` each sample.")
            return map(to_sample, given)

        title = f"from_generator({function_name(function)})"
        source = stages.Source(title, samples).running(function)
        return _new()._with(_source=source, is_batched=flag("batched", batched))

    @staticmethod
    def from_csv(
        path: AnyPath,
        target: Names | None,
        *,
        columns: Names | None = None,
        drop: Names = (),
        categories: Names = (),
        missing: Any = None,
        task: str | None = None,
        like: Dataset | None = None,
        encoding: str = "utf-8",
        decimal: str | None = None,
        header: Sequence[str] | None = None,
    ) -> Dataset:
        """A sample `(x, y)` for each row of a table: y from the column `target`, x from the others.

        x is float32, with a 0 or 1 for each category of a column of words. A target of words, or
        of exactly the numbers 0, 1, ... k - 1, is a class, int64. Any other is a quantity, float32
        of shape [1]. `task` may say "classification" or "regression" instead. `missing` is "drop",
        "mean" or a value, or a dict of those by column. A test file is read `like` the training
        Dataset.
        """
        if like is not None and not getattr(like, "_layout", None):
            raise WrongTypeError(f"like is {brief(like)}.", "Give a Dataset that from_csv made.")
        file, known = to_path(path), like._layout if like else None
        choices = tables.Choices(target, columns, drop, categories, missing, task, known)
        arrays, layout = tables.read_table(file, choices, encoding, decimal, header)
        table = Dataset.from_arrays(*arrays)
        table._source.title = f"from_csv({file.name})"
        return table._with(_layout=layout, classes=layout.classes, features=layout.feature_names)

    @staticmethod
    def from_picture_folder(
        path: AnyPath, size: int | Sequence[int], *, channels: int = 3, like: Dataset | None = None
    ) -> Dataset:
        """A sample `(x, y)` for each picture in a folder that has a folder for each class.

        x is float32 [channels, height, width] from 0 to 1, stretched to `size`: one number, or
        (height, width). y is int64. A test folder numbers its classes `like` the training Dataset.
        """
        from teachflow.data.picture_folders import read_folder  # Pillow is slow to import

        if like is not None and not (isinstance(like, Dataset) and like.classes):
            raise WrongTypeError(f"like is {brief(like)}.", "Give a Dataset that has classes.")
        folder, known = to_path(path), like.classes if like else None
        pixels, labels, classes = read_folder(folder, size, channels, known)
        rows = Rows((pixels, labels), np.arange(len(labels)), are_pixels=True)
        return _new()._reading(f"from_picture_folder({folder.name})", rows)._with(classes=classes)

    def map(self, function: Callable[..., Any]) -> Dataset:
        """`function(x, y)` of each sample, or of each batch if it comes after `batch`."""
        return self._then(_Step("map", check_function("map", function)))

    def filter(self, function: Callable[..., Any]) -> Dataset:
        """The samples for which `function(x, y)` is true."""
        return self._then(_Step("filter", check_function("filter", function)))

    def shuffle(self, buffer_size: int | None = None) -> Dataset:
        """A new order for each epoch. For an endless generator, give a `buffer_size`."""
        size = None if buffer_size is None else whole_number("buffer_size", buffer_size)
        return self._then(_Step("shuffle", size))

    def batch(self, size: int, drop_last: bool = False) -> Dataset:
        """Each `size` samples, stacked. The last batch may be short, unless it is dropped."""
        self._refuse_batches("batch", "Call batch once, and keep its result under a new name.")
        step = _Step("batch", whole_number("size", size), flag("drop_last", drop_last))
        return self._then(step)._with(is_batched=True)

    def take(self, count: int) -> Dataset:
        """The first `count` samples of each epoch, or batches if it comes after `batch`."""
        return self._then(_Step("take", whole_number("count", count, least=0)))

    def split(
        self, *sizes: Any, shuffle: bool = True, seed: int | None = None
    ) -> tuple[Dataset, ...]:
        """Parts that never share a sample: `train, test = dataset.split(0.8)`.

        The sizes are fractions or counts, and what they leave is one more part. Samples are dealt
        at random, unless `shuffle` is False, and the same way each time for one seed: by default
        that of `teachflow.seed`, or else 0.
        """
        self._refuse_batches("split", "Split first, and then batch each part.")
        seed = whole_number("seed", (last_seed() or 0) if seed is None else seed, least=0)
        generator = np.random.default_rng(seed)
        # The steps that decide which samples there are run once, now. The others run in each part.
        choosing = [n for n, step in enumerate(self._steps, 1) if step.method in ("filter", "take")]
        now, later = (
            self._steps[: max(choosing, default=0)],
            self._steps[max(choosing, default=0) :],
        )
        fixed = tuple(step._replace(generators=lambda: generator) for step in now)
        if self._rows and all(step.only_picks for step in now):
            rows, held = _picked(self._rows, fixed), []
        else:
            rows, held = None, list(self._with(_steps=fixed))
        count = len(rows.numbers if rows else held)
        order = generator.permutation(count) if flag("shuffle", shuffle) else np.arange(count)
        rest = self._with(_steps=(*(step for step in now if step.method == "shuffle"), *later))

        def part(start: int, stop: int) -> Dataset:
            title, mine = f"{self._source.title}, {stop - start} of {count}", order[start:stop]
            if rows:
                return rest._reading(title, rows._replace(numbers=rows.numbers[mine]))
            source = stages.Source(title, lambda: (to_sample(held[n]) for n in mine), len(mine))
            return rest._with(_source=source, _rows=None)

        return tuple(part(*ends) for ends in pairwise(accumulate(_sizes(sizes, count), initial=0)))

    def to_arrays(self) -> Any:
        """All the samples of one epoch, stacked: `x, y = dataset.to_arrays()`."""
        self._refuse_batches("to_arrays", "Call it before batch.")
        if not (samples := list(self)):
            raise UsageError("This Dataset has no samples.", "Check its filters.")
        return stacked(samples)

    def __iter__(self) -> Iterator[Any]:
        if self._rows is None:
            return iter(self._describe_())
        # A shortcut past the first stages, which gives the same samples with no work for each.
        picks, steps = self._picks_and_others()
        rows = _picked(self._rows, picks)
        start: Callable[[], Iterator[Any]] = rows.samples
        if steps and steps[0].method == "batch":
            start, steps = partial(rows.batches, steps[0].argument, steps[0].drop_last), steps[1:]
        return iter(_chained(stages.Source(self._source.title, start), steps))

    def __len__(self) -> int:
        return length_of(self._describe_())

    def __bool__(self) -> bool:
        return True  # or `if dataset:` would ask for its length

    def __repr__(self) -> str:
        count, unit = self._describe_().count, "batches" if self.is_batched else "samples"
        steps = ", ".join([self._source.title, *(step.method for step in self._steps)])
        return f"<Dataset of {'' if count is None else f'{count:,} '}{unit}: {steps}>"

    def _describe_(self) -> Stage:
        """The last of its stages."""
        picks, steps = self._picks_and_others()
        stage = _chained(self._source, picks)
        if self._rows and self._rows.are_pixels:
            stage = stages.Map(stage, from_0_to_1).titled("÷ 255")
        return _chained(stage, steps)

    def _picks_and_others(self) -> tuple[tuple[_Step, ...], tuple[_Step, ...]]:
        steps = self._steps
        first = next((n for n, step in enumerate(steps) if not step.only_picks), len(steps))
        return steps[:first], steps[first:]

    def _with(self, **attributes: Any) -> Dataset:
        twin = copy(self)
        vars(twin).update(attributes)
        return twin

    def _then(self, step: _Step) -> Dataset:
        return self._with(_steps=(*self._steps, step))

    def _reading(self, title: str, rows: Rows) -> Dataset:
        source = stages.Source(title, rows.views, len(rows.numbers)).running(None)
        return self._with(_source=source, _rows=rows)

    def _refuse_batches(self, method: str, fix: str) -> None:
        if self.is_batched:
            raise UsageError(f"{method} needs samples, but this Dataset is batched already.", fix)


def _new() -> Dataset:
    return object.__new__(Dataset)


def _chained(source: Stage, steps: Iterable[_Step]) -> Stage:
    return reduce(lambda stage, step: step.after(stage), steps, source)


def _picked(rows: Rows, steps: Iterable[_Step]) -> Rows:
    return reduce(lambda rows, step: step.picked(rows), steps, rows)


def _call(function: Callable[..., Any], sample: Any) -> Any:
    """On a copy, since the function may write to its arguments."""
    sample = each_part(copy, sample)
    arguments = sample if isinstance(sample, tuple) else (sample,)
    try:
        return function(*arguments)
    except TypeError as error:
        is_from_the_call = error.__traceback__ and not error.__traceback__.tb_next
        if not (is_from_the_call and inspect.isfunction(function)):
            raise
        raise WrongTypeError(
            f"A sample has {len(arguments)} part(s), but your function takes "
            f"{inspect.signature(function)}.",
            "Take one argument for each part, as in lambda x, y: (x / 255, y).",
        ) from None


def _keeps(function: Callable[..., Any], sample: Any) -> bool:
    answer = _call(function, sample)
    if answer is None or np.size(answer) != 1:
        raise UsageError(f"It gave {brief(answer)}.", "Return one True or False.")
    return bool(answer)


def _sizes(given: tuple[Any, ...], total: int) -> list[int]:
    """The number of samples in each part of a split."""
    sizes = list(given[0] if len(given) == 1 and isinstance(given[0], list | tuple) else given)
    if sizes and all(isinstance(size, float) and 0 < size < 1 for size in sizes):
        left = 1 - sum(sizes)
    elif sizes and all(isinstance(size, int | np.integer) for size in sizes):
        left = total - sum(sizes)
    else:
        raise UsageError(
            f"split was given {brief(sizes)}.",
            "Give fractions, as in split(0.8) or split(0.7, 0.15, 0.15), or numbers of samples.",
        )
    return split_sizes([*sizes, left] if left > 1e-5 else sizes, total)
