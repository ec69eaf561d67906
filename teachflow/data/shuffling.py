"""Two ways to shuffle through a buffer, without reading all the elements first.

Either way a small buffer shuffles only a little: no element can come out before it has gone in.
"""

import random
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from teachflow.data.pipeline import Pass, Stage

Generators = Callable[[], np.random.Generator]  # called as each epoch starts


class Permute(Stage):
    """Read all elements, and give them in a random order."""

    action, capacity = "shuffle", float("inf")

    def __init__(self, before: Stage, generators: Generators) -> None:
        super().__init__("shuffle()", before)
        self.generators, self.count = generators, before.count

    def run(self, this: Pass) -> Iterator[Any]:
        return self._permuted(this.read(), self.generators())

    def _permuted(self, elements: Iterator[Any], generator: np.random.Generator) -> Iterator[Any]:
        held = list(elements)
        yield from map(held.__getitem__, generator.permutation(len(held)))


class Shuffle(Stage):
    """Draw one element from the buffer, and let the next one in. With no `size`, it holds all.

    `numbers()` gives each pass its own endless supply of large random whole numbers.
    """

    action = "shuffle"

    def __init__(self, before: Stage, size: int | None, numbers: Callable[[], Iterator[int]]):
        super().__init__(f"shuffle({size or ''})", before)
        self.size, self.numbers, self.count = size, numbers, before.count
        self.capacity = size or float("inf")

    def run(self, this: Pass) -> Iterator[Any]:
        return self._drawn(this, self.numbers())

    def _drawn(self, this: Pass, numbers: Iterator[int]) -> Iterator[Any]:
        elements = this.read()
        # The buffer is a ring. Its first element fills each gap, which frees a slot at the end.
        ring = list(islice(elements, self.size))
        first, held, size = 0, len(ring), len(ring)
        while held:
            chosen = (first + next(numbers) % held) % size
            yield ring[chosen]
            ring[chosen] = ring[first]
            try:
                ring[first] = next(elements)
            except StopIteration:
                held -= 1
            first = (first + 1) % size


def buffered_shuffle(before: Stage, size: int, generators: Generators) -> Shuffle:
    """A Shuffle that takes its numbers from NumPy."""

    def numbers(generator: np.random.Generator) -> Iterator[int]:
        while True:
            yield from generator.integers(2**62, size=256).tolist()

    return Shuffle(before, size, lambda: numbers(generators()))


class BlockShuffle(Stage):
    """Fill the buffer, shuffle it with Python's `random`, empty it, and go on."""

    action = "block_shuffle"

    def __init__(self, before: Stage, size: int) -> None:
        super().__init__(f"shuffle({size})", before)
        self.size = self.capacity = size
        self.count = before.count

    def run(self, this: Pass) -> Iterator[Any]:
        elements = this.read()
        while buffer := list(islice(elements, self.size)):
            random.shuffle(buffer)
            yield from buffer
