"""Chooses samples by their numbers, before any is read."""

from collections.abc import Sequence


def part_sizes(fractions: Sequence[float], total: int) -> list[int]:
    """Whole sizes that add up to `total`, for fractions that add up to 1."""
    sizes = [round(fraction * total) for fraction in fractions]
    spare = total - sum(sizes)  # rounding's leftovers go to the first part that can take them
    sizes[next((n for n, size in enumerate(sizes) if size + spare > 0), 0)] += spare
    return sizes
