"""tf.data.Dataset: the spec of its elements, and a recipe for the stages that give them.

Each method works out the new spec and names one more stage. Nothing is read until a loop asks.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import cache, partial
from glob import glob
from itertools import count as count_from
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Spec
from teachflow.data import elements, stages
from teachflow.data.pipeline import Stage, length_of
from teachflow.data.shuffling import Shuffle
from teachflow.dialects.surface import refuse_unless_default
from teachflow.dialects.tensorflow._names import missing_attribute, publish
from teachflow.dialects.tensorflow._seeds import seed_pair
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tensor import Tensor, convert_to_tensor, wrap
from teachflow.dialects.tensorflow.data import _batching, _functions, _shuffling, _sources, _specs
from teachflow.dialects.tensorflow.data._arguments import (
    check_hint,
    check_name,
    paths,
    positive,
    whole,
)
from teachflow.dialects.tensorflow.data._iterators import NumpyIterator, OwnedIterator
from teachflow.dialects.tensorflow.data._recipe import Recipe
from teachflow.dialects.tensorflow.data._reducing import reduced
from teachflow.dialects.tensorflow.dtypes import int64
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import Array

INFINITE_CARDINALITY, UNKNOWN_CARDINALITY = -1, -2
Name = str | None  # only a hint


class Dataset:
    """A sequence of elements. Start one with `Dataset.from_tensor_slices`, for example."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe

    @staticmethod
    def from_tensor_slices(tensors: Any, name: Name = None) -> Dataset:
        """An element for each row. A tuple or dict of tensors gives tuples or dicts of rows."""
        check_name(name, "Put the tensors in one tuple: from_tensor_slices((features, labels)).")
        return _made("_TensorSliceDataset", _sources.slices(tensors))

    @staticmethod
    def from_tensors(tensors: Any, name: Name = None) -> Dataset:
        """One element, which is all of `tensors`."""
        check_name(name, "Put the tensors in one tuple: from_tensors((features, labels)).")
        return _made("_TensorDataset", _sources.whole_tensors(tensors))

    @staticmethod
    def from_generator(
        generator: Any,
        output_types: Any = None,
        output_shapes: Any = None,
        args: Any = None,
        output_signature: Any = None,
        name: Name = None,
    ) -> Dataset:
        """Whatever `generator(*args)` yields. It is called anew for each pass."""
        spec = _sources.signature(output_types, output_shapes, output_signature)
        return _made("_FlatMapDataset", _sources.generated(generator, spec, args))

    @staticmethod
    def range(*args: Any, output_type: Any = int64, name: Name = None) -> Dataset:
        """The numbers of Python's `range`."""
        return _made("_RangeDataset", _sources.numbers(args, output_type))

    @staticmethod
    def list_files(
        file_pattern: Any, shuffle: bool | None = None, seed: Any = None, name: Name = None
    ) -> Dataset:
        """The paths that match, in a new random order for each epoch unless `shuffle=False`."""
        patterns = np.ravel(convert_to_tensor(paths(file_pattern)).numpy())
        here = [p if os.path.dirname(p) else b"./" + p for p in patterns.tolist()]
        found = sorted(path for pattern in here for path in glob(pattern, include_hidden=True))
        if not found:
            raise InvalidArgumentError(
                f"No file matches {file_pattern!r:.200}.", f"Paths start from {os.getcwd()!r}."
            )
        files = Dataset.from_tensor_slices(found)
        return files.shuffle(len(found), seed) if shuffle is None or shuffle else files

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: Name = None) -> Dataset:
        """One element of each dataset, in the same tuple or dict. It ends with the shortest."""
        form = datasets if not args else args[0] if len(args) == 1 else args
        given = elements.parts(form)
        if (args and datasets) or not given or not all(isinstance(x, Dataset) for x in given):
            raise WrongTypeError(
                "zip needs datasets, in a tuple or a dict. A list is no structure here.",
                "Write Dataset.zip((a, b)), or for tensors from_tensor_slices((a, b)).",
            )
        spec = elements.each_part(lambda dataset: dataset.element_spec, form)
        build = partial(stages.Zip, join=elements.packer(form))
        return _made("_ZipDataset", Recipe(spec, build, *(x._recipe for x in given)))

    def map(
        self,
        map_func: Any,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: Name = None,
    ) -> Dataset:
        """`map_func` of each element. It is traced once, now. The other arguments are hints."""
        check_hint(num_parallel_calls, "num_parallel_calls")
        traced = self._traced(map_func, "map")
        if all(isinstance(part, _specs.NoneTensorSpec) for part in elements.parts(traced.spec)):
            raise InvalidArgumentError(f"{traced.title} returns no tensor.", "Add a `return`.")
        kind = "_MapDataset" if num_parallel_calls is None else "_ParallelMapDataset"
        return self._then(kind, traced.spec, partial(_functions.Map, traced), *traced.captures)

    def flat_map(self, map_func: Any, name: Name = None) -> Dataset:
        """The elements of the dataset that `map_func` returns for each element, in turn."""
        check_name(name)
        traced = self._traced(map_func, "flat_map")
        if not isinstance(traced.spec, _specs.DatasetSpec):
            raise WrongTypeError(
                f"{traced.title} must return a dataset, not {_specs.words_for(traced.spec)}.",
                "Use map, or return Dataset.from_tensor_slices(...).",
            )
        build = partial(_functions.FlatMap, traced)
        return self._then("_FlatMapDataset", traced.spec.element_spec, build, *traced.captures)

    def filter(self, predicate: Any, name: Name = None) -> Dataset:
        """The elements for which `predicate` is true."""
        check_name(name)
        traced = self._traced(predicate, "filter")
        result = traced.spec
        if not (isinstance(result, TensorSpec) and result.is_compatible_with(TensorSpec([], bool))):
            raise UsageError(
                f"{traced.title} must return one bool, not {_specs.words_for(result)}.",
                "Compare, as in x > 0, and reduce several answers with tf.reduce_all.",
            )
        build = partial(_functions.Filter, traced)
        return self._then("_FilterDataset", self.element_spec, build, *traced.captures)

    def batch(
        self,
        batch_size: Any,
        drop_remainder: bool = False,
        num_parallel_calls: Any = None,
        deterministic: bool | None = None,
        name: Name = None,
    ) -> Dataset:
        """Stack each `batch_size` elements. The last batch may be short, unless it is dropped."""
        check_hint(num_parallel_calls, "num_parallel_calls")
        kind = "_BatchDataset" if num_parallel_calls is None else "_ParallelBatchDataset"
        join = _batching.stacking(self.element_spec)
        return self._batched(kind, "batch", self.element_spec, join, batch_size, drop_remainder)

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: bool = False,
        name: Name = None,
    ) -> Dataset:
        """Like `batch`, after padding to these shapes. None pads to the longest in the batch."""
        spec, join = _batching.padding(self.element_spec, padded_shapes, padding_values)
        kind = "_PaddedBatchDataset"
        return self._batched(kind, "padded_batch", spec, join, batch_size, drop_remainder)

    def unbatch(self, name: Name = None) -> Dataset:
        """The rows of each element."""
        check_name(name)
        take_apart, size = _batching.unbatching(self.element_spec)

        def build(before: Stage) -> Stage:
            stage = stages.Unbatch(before, take_apart).titled("unbatch()")
            if before.count in (0, math.inf):
                stage.count = before.count
            elif before.count and size is not None:
                stage.count = before.count * size
            return stage

        spec = _specs.reshaped(self.element_spec, lambda shape: shape[1:])
        return self._then("_UnbatchDataset", spec, build)

    def window(
        self,
        size: Any,
        shift: Any = None,
        stride: Any = 1,
        drop_remainder: bool = False,
        name: Name = None,
    ) -> Dataset:
        """Little datasets of `size` elements, `stride` apart. Each starts `shift` further on."""
        given = {"size": size, "shift": size if shift is None else shift, "stride": stride}
        join = _batching.windowing(self.element_spec)

        def build(before: Stage, *numbers: Array) -> Stage:
            size, shift, stride = map(positive, numbers, given)
            stage = stages.Window(before, size, shift, stride, bool(drop_remainder), join)
            return stage if shift == size else stage.titled(f"window({size}, shift={shift})")

        spec = elements.each_part(_specs.DatasetSpec, self.element_spec)
        return self._then("_WindowDataset", spec, build, *map(whole, given.values(), given))

    def shuffle(
        self,
        buffer_size: Any,
        seed: Any = None,
        reshuffle_each_iteration: bool | None = True,
        name: Name = None,
    ) -> Dataset:
        """Draw each element at random from a buffer. Only one that holds them all mixes fully."""
        size, seeds = whole(buffer_size, "buffer_size"), seed_pair(seed)
        reshuffle = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)

        def build(before: Stage, size: Array) -> Stage:
            limit = None if size == UNKNOWN_CARDINALITY else positive(size, "buffer_size")
            return Shuffle(before, limit, _shuffling.Numbers(seeds, reshuffle))

        return self._then("_ShuffleDataset", self.element_spec, build, size)

    def repeat(self, count: Any = None, name: Name = None) -> Dataset:
        """`count` passes in a row, or passes without end."""
        check_name(name)

        def build(before: Stage, times: Array) -> Stage:
            return _shuffling.Repeat(before, None if times < 0 else int(times))

        times = whole(-1 if count is None else count, "count")
        return self._then("_RepeatDataset", self.element_spec, build, times)

    def take(self, count: Any, name: Name = None) -> Dataset:
        """The first `count` elements, or all for -1."""
        check_name(name, "For a part from the middle, write skip(start).take(count).")

        def build(before: Stage, n: Array) -> Stage:
            stage = stages.Prefetch(before) if n < 0 else stages.Slice(before, stop=int(n))
            return stage.titled(f"take({n})")

        return self._then("_TakeDataset", self.element_spec, build, whole(count, "count"))

    def skip(self, count: Any, name: Name = None) -> Dataset:
        """All but the first `count` elements, or none for -1."""
        check_name(name, "For a part from the middle, write skip(start).take(count).")

        def build(before: Stage, n: Array) -> Stage:
            stage = stages.Slice(before, stop=0) if n < 0 else stages.Slice(before, int(n))
            return stage.titled(f"skip({n})")

        return self._then("_SkipDataset", self.element_spec, build, whole(count, "count"))

    def concatenate(self, dataset: Dataset, name: Name = None) -> Dataset:
        """These elements, and then those of `dataset`."""
        check_name(name, "Join one at a time: a.concatenate(b).concatenate(c).")
        if not isinstance(dataset, Dataset):
            raise WrongTypeError(f"concatenate needs a dataset, not a {type(dataset).__name__}.")
        mine, theirs = self.element_spec, dataset.element_spec
        pairs = zip(elements.parts(mine), elements.parts_like(mine, theirs) or [])
        common = [_specs.either(*pair) for pair in pairs]
        if not common or None in common:
            raise WrongTypeError(
                f"concatenate needs elements of one kind, but got {_specs.words_for(mine)} and "
                f"{_specs.words_for(theirs)}.",
                "Give both the same structure and dtypes, with map and tf.cast.",
            )

        def build(*both: Stage) -> Stage:
            return stages.Chain(*both).titled("concatenate")

        spec = elements.with_parts(mine, iter(common))
        return self._then("_ConcatenateDataset", spec, build, dataset._recipe)

    def enumerate(self, start: Any = 0, name: Name = None) -> Dataset:
        """Pairs of a number and an element."""
        check_name(name)
        spec = (TensorSpec([], int64), self.element_spec)
        return self._then("_ZipDataset", spec, _Enumerate, whole(start, "start"))

    def cache(self, filename: str = "", name: Name = None) -> Dataset:
        """The same elements, from memory once a pass has run to its end."""
        refuse_unless_default("cache", filename=(filename, ""))
        return self._then("CacheDataset", self.element_spec, stages.Cache)

    def prefetch(self, buffer_size: Any, name: Name = None) -> Dataset:
        """The same elements. Reading ahead is a hint, which changes none of them."""
        check_hint(buffer_size, "buffer_size", least=0)
        return self._then("_PrefetchDataset", self.element_spec, stages.Prefetch)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """`transformation_func(dataset)`, written so that it fits into a chain of methods."""
        result = transformation_func(self)
        if not isinstance(result, Dataset):
            raise WrongTypeError(f"apply's function must return a dataset, not {type(result)}.")
        return result

    def reduce(self, initial_state: Any, reduce_func: Any, name: Name = None) -> Any:
        """The last of `state = reduce_func(state, element)`, over one pass."""
        return reduced(self._recipe, initial_state, reduce_func, _window)

    @property
    def element_spec(self) -> Any:
        """The shape and dtype of each part of an element."""
        return self._recipe.spec

    def cardinality(self) -> Tensor:
        """The number of elements: -1 if they never end, and -2 if only a pass could tell."""
        recipe = self._recipe

        def count(*arrays: Array) -> list[Array]:
            found = recipe.stage_for(dict(zip(recipe.needs, arrays))).count
            codes = {None: UNKNOWN_CARDINALITY, math.inf: INFINITE_CARDINALITY}
            return [np.asarray(codes.get(found, found), "int64")]

        return wrap(*call_python(count, recipe.needs, [Spec((), np.dtype("int64"))], "cardinality"))

    def as_numpy_iterator(self) -> NumpyIterator:
        """One pass, with NumPy's arrays in place of tensors."""
        return NumpyIterator(self._recipe)

    def __iter__(self) -> OwnedIterator:
        return OwnedIterator(self._recipe, _window)

    def __len__(self) -> int:
        return length_of(self._recipe.stage)

    def __bool__(self) -> bool:
        return True

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Dataset", name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} element_spec={self.element_spec!r}>"

    def _describe_(self) -> Stage:
        return self._recipe.stage

    def _traced_loop_(self) -> Any:
        return iter(self)._traced_loop_()

    def _then(self, kind: str, spec: Any, build: Callable[..., Stage], *more: Any) -> Dataset:
        return _made(kind, Recipe(spec, build, self._recipe, *more))

    def _traced(self, function: Any, where: str) -> _functions.ElementFunction:
        return _functions.ElementFunction(function, self.element_spec, where, _window)

    def _batched(
        self, kind: str, title: str, spec: Any, join: stages.Join, batch_size: Any, drop: bool
    ) -> Dataset:
        def build(before: Stage, size: Array) -> Stage:
            stage = stages.Batch(before, positive(size, "batch_size"), bool(drop), join)
            return stage.titled(f"{title}({size}{', drop_remainder' if drop else ''})")

        size = whole(batch_size, "batch_size")
        rows = max(int(size), 0) if drop and size.array is not None else None
        batched = _specs.reshaped(spec, TensorShape([rows]).concatenate)
        return self._then(kind, batched, build, size)


class _Enumerate(stages.Map):
    def __init__(self, before: Stage, start: Array) -> None:
        self.start = int(start)
        super().__init__(before, self.for_this_pass())
        self.title = "enumerate()"

    def for_this_pass(self) -> stages.Function:
        numbers = count_from(self.start)
        return lambda element: (np.int64(next(numbers)), element)


def _made(kind: str, recipe: Recipe) -> Dataset:
    return _class_named(kind)(recipe)


@cache
def _class_named(kind: str) -> type[Dataset]:
    """TensorFlow has a private class for each kind of stage, and prints its name."""
    return type(kind, (Dataset,), {})


_window = partial(_made, "_VariantDataset")

__all__ = ["Dataset"]
publish(globals())
