"""Kernels for a loop that goes through sequences position by position. Read `ragged.py` first."""

from itertools import accumulate
from typing import Any

import numpy as np

from teachflow_kernels import ragged
from teachflow_kernels.arrays import Array, ArrayModule, Offsets, array_module, host_copy
from teachflow_kernels.lists import ArrayList, unstack


def by_position(x: Array, offsets: Offsets, reverse: bool) -> ArrayList:
    """For each position, the row of every sequence that is long enough, longest first."""
    return unstack(x[rows] for rows in ragged.schedule(offsets, array_module(x), reverse).steps)


def by_sequence(
    items: ArrayList, offsets: Offsets, reverse: bool, item: Any, xp: ArrayModule
) -> Array:
    """The sequences end to end again. An item that is missing from a gradient counts as zeros."""
    like = next((rows for rows in items if rows is not None), item)
    out = xp.zeros((offsets[-1][-1], *(size or 0 for size in like.shape[1:])), like.dtype)
    for position, rows in enumerate(ragged.schedule(offsets, xp, reverse).steps):
        if (found := items.at(position)) is not None:
            if len(found) != len(rows):
                raise ValueError(f"{len(rows)} sequences are running, but it got {len(found)} rows")
            out[rows] = found
    return out


def rows_of(offsets: Offsets, chosen: Array) -> tuple[Array, Offsets]:
    """The rows of the chosen sequences, and their new offsets. Plain rows are their own."""
    if not offsets:
        return chosen, offsets
    starts, lengths = (each[host_copy(chosen)] for each in ragged.starts_and_lengths(offsets))
    bounds = (0, *accumulate(lengths.tolist()))
    rows = np.arange(bounds[-1]) + np.repeat(starts - np.array(bounds[:-1], "int64"), lengths)
    return array_module(chosen).asarray(rows), Offsets([bounds])


def owners(offsets: Offsets, xp: ArrayModule) -> Array:
    return xp.asarray(ragged.owners(offsets))


def follow_parents(ids: Array, parents: Array) -> Array:
    """From what each step of a beam search chose, (steps, batch, beams), to whole paths."""
    xp = array_module(ids)
    paths, samples, beams = ids.copy(), xp.arange(ids.shape[1])[:, None], xp.arange(ids.shape[2])
    for step in reversed(range(len(ids))):
        paths[step], beams = ids[step][samples, beams], parents[step][samples, beams]
    return paths
