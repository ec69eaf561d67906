"""Samplers, which pick the numbers of a source's rows before any is read."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator

from teachflow.core.arguments import brief, flag, real_number, whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.data import sampling
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._checks import DatasetError

Order = Callable[[int, Generator], Sequence[int]]  # given the number of rows


class Shuffle(Enum):
    """What TextFileDataset shuffles: all of its lines, or only the order of its files."""

    GLOBAL = "global"
    FILES = "files"


class Sampler:
    """For your own order, subclass it with an `__iter__`, which can read `self.dataset_size`."""

    num_samples: int | None = None
    dataset_size = 0

    def __init__(self, num_samples: int | None = None) -> None:
        self.num_samples = limit(num_samples)

    def get_num_samples(self) -> int | None:
        return self.num_samples

    def _order(self, size: int, rng: Generator) -> Sequence[int]:
        return [int(row) for row in self._numbers(size, rng)[: self.num_samples]]

    def _numbers(self, size: int, rng: Generator) -> Any:
        if not isinstance(self, Iterable):
            raise WrongTypeError(
                f"{type(self).__name__} has no __iter__.", "Yield row numbers in one."
            )
        self.dataset_size = size
        return _row_numbers(islice(self, self.num_samples), size)


class SequentialSampler(Sampler):
    """The rows in their own order, from `start_index`."""

    def __init__(self, start_index: int | None = None, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.start_index = whole_number("start_index", start_index or 0, least=0)

    def _numbers(self, size: int, rng: Generator) -> Any:
        if self.start_index >= size > 0:
            raise DatasetError(f"start_index is {self.start_index}, but there are {size} rows.")
        return range(self.start_index, size)


class RandomSampler(Sampler):
    """The rows in a new order for each epoch. With `replacement`, one may come more than once."""

    def __init__(self, replacement: bool = False, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.replacement = flag("replacement", replacement)

    def _numbers(self, size: int, rng: Generator) -> Any:
        return rng.choice(size, min(self.num_samples or size, size), self.replacement)


class SubsetSampler(Sampler):
    """The rows with these numbers, in this order."""

    def __init__(self, indices: Any, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.indices = _row_numbers(indices if isinstance(indices, Iterable) else [indices])

    def _numbers(self, size: int, rng: Generator) -> Any:
        return _row_numbers(self.indices, size)


class SubsetRandomSampler(SubsetSampler):
    """The rows with these numbers, in a new order for each epoch."""

    def _numbers(self, size: int, rng: Generator) -> Any:
        return rng.permutation(super()._numbers(size, rng))


class WeightedRandomSampler(Sampler):
    """Rows drawn with chances in proportion to their weights."""

    def __init__(
        self, weights: Any, num_samples: int | None = None, replacement: bool = True
    ) -> None:
        super().__init__(num_samples)
        listed = weights if isinstance(weights, Iterable) else [weights]
        self.weights = np.array([real_number("A weight", weight, 0) for weight in listed])
        self.replacement = flag("replacement", replacement)
        if not self.weights.any():
            raise DatasetError("No weight is above 0, so no row can be drawn.")

    def _numbers(self, size: int, rng: Generator) -> Any:
        if len(self.weights) > size:
            raise DatasetError(f"There are {len(self.weights)} weights for {size} rows.")
        count = min(self.num_samples or size, size)
        return sampling.by_weight(self.weights, count, self.replacement, rng)


class DistributedSampler(Sampler):
    """One shard: every `num_shards`th row of an order that all the shards share."""

    def __init__(
        self, num_shards: int, shard_id: int, shuffle: bool = True, num_samples: int | None = None
    ) -> None:
        super().__init__(num_samples)
        self.num_shards, self.shard_id = shard(num_shards, shard_id)
        self.shuffle = flag("shuffle", shuffle)

    def _numbers(self, size: int, rng: Generator) -> Any:
        numbers = rng.permutation(size) if self.shuffle else np.arange(size)
        return sampling.shard(numbers, self.num_shards, self.shard_id)


def _row_numbers(rows: Iterable[Any], size: float = math.inf) -> tuple[int, ...]:
    numbers = tuple(whole_number("A sampler's row", row, least=0) for row in rows)
    if max(numbers, default=-1) >= size:
        raise DatasetError(f"The sampler asks for row {max(numbers)}, but there are {size}.")
    return numbers


def limit(num_samples: Any) -> int | None:
    """To MindSpore, 0 samples means all of them."""
    return None if num_samples is None else whole_number("num_samples", num_samples, 0) or None


def shard(num_shards: Any, shard_id: Any) -> tuple[int, int]:
    if num_shards is None and shard_id is None:
        return 1, 0
    if num_shards is None or shard_id is None:
        raise DatasetError("num_shards and shard_id go together.", "Give both, or neither.")
    if whole_number("shard_id", shard_id, least=0) >= whole_number("num_shards", num_shards):
        raise UsageError(f"shard_id is {shard_id}.", f"Make it less than {num_shards}.")
    return num_shards, shard_id


def order_of(num_samples: Any, shuffle: Any, sampler: Any, num_shards: Any, shard_id: Any) -> Order:
    """What a source's arguments ask for. Unless they say otherwise, that is a shuffle."""
    if sampler is not None:
        if any(given is not None for given in (num_samples, shuffle, num_shards, shard_id)):
            raise DatasetError(
                "A sampler decides which rows come, and in which order.",
                "Leave out shuffle, num_samples, num_shards and shard_id, or else the sampler.",
            )
        return _sampled(sampler)
    shuffled = shuffle is None or shuffle
    return DistributedSampler(*shard(num_shards, shard_id), shuffled, num_samples)._order


def _sampled(sampler: Any) -> Order:
    if isinstance(sampler, Sampler):
        return sampler._order
    if not isinstance(sampler, Iterable):
        raise WrongTypeError(
            f"sampler is {brief(sampler)}.",
            "Give ds.SequentialSampler(), ds.RandomSampler() or a list of row numbers.",
        )
    rows = tuple(sampler) if isinstance(sampler, Iterator) else sampler  # which runs only once
    return lambda size, rng: _row_numbers(rows, size)


__all__ = [
    "DistributedSampler", "RandomSampler", "Sampler", "SequentialSampler", "Shuffle",
    "SubsetRandomSampler", "SubsetSampler", "WeightedRandomSampler",
]  # fmt: skip
publish(globals())
