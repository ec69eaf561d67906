"""The checks of the lesson "Several processes"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr


@exercise
def gradient(answer: Any) -> str:
    expect(
        answer,
        4,
        (6, "That is what `all_reduce` gives. It counts rank 1's one row as much as three."),
        (12, "That is the sum of the two gradients. We want the mean over four rows."),
        (16, "That is the sum over the four rows. The loss is their mean."),
        (8, "Three of the rows have a gradient of 2 on average, and only one has 10."),
        (3, "Rank 0's 2 is already a mean. Its three rows add up to 6."),
        otherwise="Work out what the gradients of all four rows add up to, and divide by 4.",
    )
    return "(3 · 2 + 10) / 4. The mean of the ranks would be 6, so give them equal shards."


@exercise
def shard(function: Any) -> str:
    for count, size in [(6, 2), (11, 3)]:
        rows = list(range(100, 100 + count))
        shards = [call(function, list(rows), rank, size) for rank in range(size)]
        if any(np.ndim(one) != 1 or not set(one) <= set(rows) for one in shards):
            raise Mistake("Return a list of some of the `rows`.")
        used, lengths = [row for one in shards for row in one], [len(one) for one in shards]
        case = tr("With {count} rows on {size} ranks", count=count, size=size)
        if len(set(used)) < len(used):
            raise Mistake(
                tr(
                    "{case}, a row is used twice. Let `rank` decide where a shard starts.",
                    case=case,
                )
            )
        if len(set(lengths)) > 1:
            raise Mistake(
                tr(
                    "{case}, your shards have {lengths} rows. Leave the spare ones out.",
                    case=case,
                    lengths=lengths,
                )
            )
        if lengths[0] < count // size:
            raise Mistake(
                tr(
                    "{case}, each can have {share}, but you give {length}.",
                    case=case,
                    share=count // size,
                    length=lengths[0],
                )
            )
    return "No row is used twice, and every rank takes the same number of steps."


@exercise
def speedup(answer: Any) -> str:
    expect(
        answer,
        3,
        (4, "That would be so if the all-reduce took no time."),
        (40, "That is the new step, in milliseconds. How many of those fit into the old one?"),
        (1 / 3, "That is the new time as a fraction of the old. Divide the other way."),
        (120 / 32.5, "The ranks share the computing, but each waits for the whole all-reduce."),
        (130 / 40, "One process alone needs no all-reduce, so its step takes 120 ms."),
        (120 / 70, "The ranks are in the all-reduce at the same time, so it counts once."),
        otherwise="Divide the computing by four, and add the all-reduce. Compare that with 120 ms.",
    )
    return "120 / (30 + 10). However many ranks we add, it will never be 12 times as fast."
