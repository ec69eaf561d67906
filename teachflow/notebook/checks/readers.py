"""The checks of the lesson "Readers"."""

import random
from itertools import islice
from typing import Any

from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr

_MOST_SAMPLES = 1000  # so that an endless reader gets a hint too
_LARGE_COUNT = 100_020  # more than a buffer of a fixed size is likely to hold


@exercise
def pairs(creator: Any) -> str:
    reader = _reader(call(creator, [1, 2, 3], [10, 20, 30]))
    first, second = _one_epoch(reader), _one_epoch(reader)
    if not all(isinstance(sample, tuple | list) and len(sample) == 2 for sample in first):
        raise Mistake(
            tr("Each sample should be one pair, `(x, y)`. You yield {first!r:.60}.", first=first)
        )
    if [tuple(sample) for sample in first] != [(1, 10), (2, 20), (3, 30)]:
        raise Mistake(
            tr(
                "An epoch should give (1, 10), (2, 20), (3, 30). You yield {first!r:.60}.",
                first=first,
            )
        )
    if second != first:
        raise Mistake(
            "The first epoch is right, but the second is not. Start the loop or the `zip` inside "
            "the reader, so that every call starts from the beginning."
        )
    return "Each call of your reader starts a new epoch, so you can train for any number of them."


@exercise
def earliest(place: Any) -> str:
    expect(
        place,
        201,
        (1, "That would take a buffer that held sample 250 from the start. Which is it in?"),
        (200, "Position 200 is the last of the second buffer. We are counting from 1."),
        (250, "That is where it went in. It can move forward within its buffer."),
        (300, "That is the latest position that it can have."),
        (150, "The buffer does not slide along. It is emptied completely before it is refilled."),
        (151, "The buffer does not slide along. It is emptied completely before it is refilled."),
        otherwise="The first buffer holds samples 1 to 100. Which ones share a buffer with 250?",
    )
    return "The third buffer holds samples 201 to 300, and each can take any of those positions."


@exercise
def steps(count: Any) -> str:
    expect(
        count,
        115,
        (110, "That leaves out the short batch at the end of each epoch, which is kept."),
        (23, "That is one epoch, and there are five."),
        (22, "A short last batch is a step too, and there are five epochs."),
        (111, "A batch never spans two epochs. Count the batches of one epoch first."),
        (353 * 5 / 16, "Steps come in whole numbers. Count the batches of one epoch first."),
        (353 * 5, "That counts samples. One step takes a whole batch."),
        otherwise="How many full batches of 16 are there in 353, and what is left over?",
    )
    return "An epoch has 22 full batches and a last one with a single sample, and 5 · 23 = 115."


@exercise
def mixed_batches(build: Any) -> str:
    state = random.getstate()  # the lesson's later shuffles must not depend on this answer
    try:
        random.seed(0)
        reader = _reader(call(build, lambda: iter(range(600)), 600))
        first, second = _one_epoch(reader), _one_epoch(reader)
        unread = iter(range(_LARGE_COUNT))
        next(iter(call(call(build, lambda: unread, _LARGE_COUNT))), None)
    finally:
        random.setstate(state)
    if not all(isinstance(batch, list) for batch in first):
        raise Mistake("Your reader yields single samples. Gather them with `paddle.batch`.")
    if any(len(batch) != 20 for batch in first):
        raise Mistake("Each batch should hold 20 samples.")
    samples = [sample for batch in first for sample in batch]
    if sorted(samples) != list(range(600)):
        raise Mistake("An epoch should hold every sample exactly once.")
    if samples == sorted(samples):
        raise Mistake("The samples still come in their old order. Shuffle them.")
    if all(max(batch) - min(batch) < 20 for batch in first):
        raise Mistake("Each batch still holds 20 neighbours. Shuffle first, and batch afterwards.")
    if max(samples[:100]) < 550:
        raise Mistake("The last samples never come early. Make the buffer hold all `count`.")
    if next(unread, None) is not None:
        raise Mistake(
            tr(
                "With {count:,} samples, the first batch came before the last sample was "
                "read. Make the buffer hold all `count`.",
                count=_LARGE_COUNT,
            )
        )
    if second == first:
        raise Mistake("Every epoch has the same order. Let `paddle.reader.shuffle` do the mixing.")
    return "Any sample can now be in any batch, and each epoch has a new order."


def _reader(answer: Any) -> Any:
    if not callable(answer):
        raise Mistake("Return the reader itself: a function, with no brackets after its name.")
    return answer


def _one_epoch(reader: Any) -> list[Any]:
    samples = list(islice(call(reader), _MOST_SAMPLES))
    if len(samples) == _MOST_SAMPLES:
        raise Mistake("Your reader does not stop. One call should yield each sample once.")
    return samples
