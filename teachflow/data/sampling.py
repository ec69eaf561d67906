"""Chooses samples by their numbers, before any is read: for a shard, by weight, or for a split."""

from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError
from teachflow.core.journal import about_to_change
from teachflow_kernels.arrays import Array
from teachflow_kernels.creation import Stream


def generator_of(stream: Stream) -> np.random.Generator:
    """To draw from at once, in a way that a view can undo."""
    about_to_change(stream, "state")
    generator: np.random.Generator = stream.generator(np)
    return generator


def next_seed(stream: Stream) -> int:
    return int(generator_of(stream).integers(2**63))


def shard(numbers: Array, count: int, index: int, in_blocks: bool = False) -> Array:
    """Every `count`th number, or one block of them. The first are reused to even the shards."""
    even = np.resize(numbers, len(numbers) + -len(numbers) % count)
    return np.split(even, count)[index] if in_blocks else even[index::count]


def by_weight(weights: Array, count: int, replacement: bool, rng: np.random.Generator) -> Array:
    """Without replacement there are only as many to draw as have a weight above 0."""
    count = count if replacement else min(count, int(np.count_nonzero(weights)))
    return rng.choice(len(weights), count, replacement, weights / weights.sum())


def split_sizes(sizes: list[Any], total: int, refusal: type[UsageError] = UsageError) -> list[int]:
    """The number of samples in each part, from such numbers or from fractions that add up to 1."""
    counts = sizes
    if all(isinstance(size, float) for size in sizes):
        if not abs(sum(sizes) - 1) < 1e-5:
            raise UsageError(f"The fractions {sizes} add up to {sum(sizes):g}.", "Make that 1.")
        counts = [round(fraction * total) for fraction in sizes]
        spare = total - sum(counts)  # rounding's leftovers go to the first part that can take them
        counts[next((n for n, count in enumerate(counts) if count + spare > 0), 0)] += spare
    if min(whole_number("A size", count, 0) for count in counts) < 1 or sum(counts) != total:
        raise refusal(
            f"{total} samples cannot be split into parts of {counts}.",
            f"Give each part at least one sample, and make them add up to {total}.",
        )
    return counts
