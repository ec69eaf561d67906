"""TensorFlow's shuffled orders: each epoch takes its own two seeds from the dataset's stream."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from teachflow.core.journal import change
from teachflow.data import stages
from teachflow.data.pipeline import Pass
from teachflow.data.shuffling import Shuffle
from teachflow_kernels.philox import Philox


class Numbers:
    """Called once for each pass, even one that is never read."""

    def __init__(self, seeds: tuple[int, int], reshuffle: bool) -> None:
        self.seeds, self.reshuffle, self.passes = seeds, reshuffle, 0

    def __call__(self) -> Iterator[int]:
        if not self.reshuffle:
            return Philox(self.seeds).words()
        block, word = divmod(2 * self.passes, 4)
        first, second = Philox(self.seeds).blocks([block])[0, word : word + 2].tolist()
        change(self, passes=self.passes + 1)
        return Philox((first, second)).words()


class Repeat(stages.Repeat):
    """TensorFlow starts one pass more than it reads, which moves a shuffle's later orders on."""

    def run(self, this: Pass) -> Iterator[Any]:
        if (self.times or 0) < 2 or isinstance(self.inputs[0], Shuffle):
            return super().run(this)
        return chain(super().run(this), self._spare_pass(this))

    def _spare_pass(self, this: Pass) -> Iterator[Any]:
        this.read()
        yield from ()
