"""Lesson 46: wrong answers with their hints, and right ones that differ from the solutions."""

import numpy as np

from teachflow.notebook.checks import several_processes as checks

WRONG = {
    checks.gradient: [
        (6, "as much as three"),
        (12, "sum of the two"),
        (16, "sum over the four"),
        (8, "only one has 10"),
        (3, "already a mean"),
        (0, "divide by 4"),
    ],
    checks.shard: [
        (lambda rows, rank, size: rows[rank], "a list of some"),
        (lambda rows, rank, size: list(range(rank, len(rows), size)), "a list of some"),
        (lambda rows, rank, size: rows[::size], "used twice"),
        (lambda rows, rank, size: rows[rank::size], "have [4, 4, 3] rows"),
        (lambda rows, rank, size: rows[rank::size][:-1], "each can have 3, but you give 2"),
        (lambda rows, rank, size: [], "you give 0"),
    ],
    checks.speedup: [
        (4, "took no time"),
        (40, "in milliseconds"),
        (40 / 120, "the other way"),
        (120 / (130 / 4), "the whole all-reduce"),
        (130 / 40, "needs no all-reduce"),
        (120 / (30 + 40), "counts once"),
        (1, "Divide the computing"),
    ],
}


def test_shards_may_also_be_blocks_of_an_array():
    def blocks(rows, rank, size):
        return np.split(np.array(rows[len(rows) % size :]), size)[rank]

    assert checks.shard(blocks).outcome == "Correct"
