"""What `iter(dataset)` gives: one epoch, whose arrays leave as tensors.

While a function is traced, the pass is started and read by ops, anew on each run of the graph.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, Self

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.place import current_place, placed
from teachflow.core.program import current_block
from teachflow.data import elements
from teachflow.data.pipeline import Stage
from teachflow.dialects.tensorflow._arrays import to_numpy
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import wrap
from teachflow.dialects.tensorflow.data import _specs
from teachflow.dialects.tensorflow.data._functions import for_the_user
from teachflow.dialects.tensorflow.data._recipe import HELD, Held, Recipe
from teachflow.dialects.tensorflow.errors import OutOfRangeError
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import Array, move

_MOST_TRACED_READS = 1000


class _Position:
    """Where a pass stands. Asking whether there is more reads one element ahead."""

    def __init__(self, stage: Stage) -> None:
        self._elements = iter(stage)
        self._ahead: list[Any] = []

    def has_more(self) -> bool:
        self._ahead = self._ahead or list(islice(self._elements, 1))
        return bool(self._ahead)

    def take(self) -> Any:
        if not self.has_more():
            raise OutOfRangeError("The dataset has ended.", "Start a new epoch, or use repeat().")
        return self._ahead.pop()


class OwnedIterator:
    def __init__(self, recipe: Recipe, dataset: Callable[[Recipe], Any]) -> None:
        self.element_spec, self._dataset = recipe.spec, dataset
        self._specs = elements.parts(recipe.spec)
        self._unpack, self._pack = elements.unpacker(recipe.spec), elements.packer(recipe.spec)
        self._traced_reads = 0

        def start(*arrays: Array) -> list[Held]:
            return [Held(_Position(recipe.stage_for(dict(zip(recipe.needs, arrays)))))]

        if current_block():
            [self._held] = call_python(start, recipe.needs, [HELD], "iterator")
        else:
            self._held = core.Tensor.holding(Held(_Position(recipe.stage)))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if not current_block() and not self._held.array.thing.has_more():
            raise StopIteration
        return self.get_next()

    next = __next__

    def get_next(self) -> Any:
        """The next element. After the last, this raises OutOfRangeError."""
        if current_block():
            return self._traced_next()
        parts = self._unpack(self._held.array.thing.take())
        return self._pack(list(map(self._computed, self._specs, parts)))

    def _computed(self, spec: Any, part: Any) -> Any:
        if isinstance(spec, _specs.DatasetSpec):
            return self._dataset(Recipe(spec.element_spec, lambda: part))
        return None if part is None else wrap(core.Tensor.holding(placed(part)))

    def _traced_next(self) -> Any:
        self._traced_reads += 1
        if self._traced_reads > _MOST_TRACED_READS:
            raise UsageError(
                "While a function is traced, Python cannot tell where a dataset ends.",
                "Write a plain `for element in dataset:`, or use dataset.reduce.",
            )

        def take(held: Held) -> list[Any]:
            parts, xp = self._unpack(held.thing.take()), current_place().xp
            return [Held(x) if isinstance(x, Stage | None) else move(x, xp) for x in parts]

        specs = [spec._core if isinstance(spec, TensorSpec) else HELD for spec in self._specs]
        tensors = map(wrap, call_python(take, [self._held], specs, "get_next"))
        return self._pack([for_the_user(self._dataset, *p) for p in zip(self._specs, tensors)])

    def _traced_loop_(self) -> tuple[Callable[[], Any], Callable[[], Any]]:
        """For a traced `for`: the test that there is another element, and the way to get it."""

        def ask(held: Held) -> list[Array]:
            return [current_place().xp.full((), held.thing.has_more(), bool)]

        answer = core.Spec((), np.dtype(bool))
        return lambda: wrap(*call_python(ask, [self._held], [answer], "has_next")), self.get_next


class NumpyIterator:
    def __init__(self, recipe: Recipe) -> None:
        if any(isinstance(part, _specs.DatasetSpec) for part in elements.parts(recipe.spec)):
            raise WrongTypeError(
                "as_numpy_iterator needs tensors, but these elements are datasets.",
                "Turn windows into tensors first, with flat_map(lambda window: window.batch(n)).",
            )
        self._elements: Iterator[Any] = iter(recipe.stage)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return elements.each_part(lambda x: x if x is None else to_numpy(x), next(self._elements))

    next = __next__
