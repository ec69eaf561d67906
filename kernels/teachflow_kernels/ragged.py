"""Running sequences of unequal length as one batch: position by position, longest first.

Sequences of lengths 2, 3 and 1 lie end to end in one array, at the offsets 0, 2, 5, 6:

    sequence 1   rows 2  3  4
    sequence 0   rows 0  1         step 0 takes rows 2, 0, 5; step 1 rows 3, 1; step 2 row 4
    sequence 2   rows 5

Those still running are always the first few, so nothing is padded and nothing is masked. All this
bookkeeping is done with NumPy on the host, and concerns the innermost level of the offsets.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from teachflow_kernels.arrays import Array, ArrayModule, Offsets, array_module


class Schedule(NamedTuple):
    order: Array  # the numbers of the sequences, longest first
    steps: list[Array]  # for each position, its row in each sequence that is long enough


def starts_and_lengths(offsets: Offsets) -> tuple[Array, Array]:
    bounds = np.array(offsets[-1])
    return bounds[:-1], np.diff(bounds)


def owners(offsets: Offsets) -> Array:
    """For each row, the number of its sequence."""
    _, lengths = starts_and_lengths(offsets)
    return np.repeat(np.arange(len(lengths)), lengths)


def schedule(offsets: Offsets, xp: ArrayModule, reverse: bool = False) -> Schedule:
    starts, lengths = starts_and_lengths(offsets)
    order, owner = np.argsort(-lengths, kind="stable"), owners(offsets)
    position = np.arange(len(owner)) - starts[owner]
    if reverse:
        position = lengths[owner] - 1 - position
    rows = xp.asarray(np.lexsort((-lengths[owner], position)))  # by position, then as in `order`
    cuts = [0, *np.cumsum(np.bincount(position)).tolist()]
    return Schedule(xp.asarray(order), [rows[start:end] for start, end in pairwise(cuts)])


def neighbours(offsets: Offsets, shifts: Array) -> Array:
    """(rows, shifts): the row that lies so far along in the same sequence, or -1 for none."""
    bounds, owner = np.array(offsets[-1]), owners(offsets)[:, None]
    rows = np.arange(len(owner))[:, None] + shifts
    return np.where((bounds[owner] <= rows) & (rows < bounds[owner + 1]), rows, -1)


def previous(states: Array, initial: Array, offsets: Offsets, reverse: bool) -> Array:
    """The state that each row started from: its neighbour's, or its sequence's initial one."""
    rows = neighbours(offsets, np.array([1 if reverse else -1]))[:, 0]
    rows = np.where(rows < 0, len(states) + owners(offsets), rows)
    return array_module(states).concatenate([states, initial])[rows]


def unsorted(values: Array, order: Array) -> Array:
    """Put a row for each sequence, longest first, back in the order of the batch."""
    result = array_module(values).empty_like(values)
    result[order] = values
    return result
