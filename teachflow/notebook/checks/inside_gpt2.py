"""The checks of the lesson "Inside GPT-2". None of them needs the model."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import call, exercise, expect, hinting


@exercise
def looking_back(function: Any) -> str:
    random = np.random.default_rng(0)
    for length, distance in [(6, 2), (9, 3), (5, 1)]:
        weights = np.tril(random.random((length, length)))
        weights /= weights.sum(axis=1, keepdims=True)
        wanted = weights.diagonal(-distance)
        with hinting(IndexError, "axis 2", "`weights` is one head, so it has only two axes."):
            got = call(function, weights.copy(), distance)
        expect(
            got,
            wanted.mean(),
            (0, "Those keys come after their queries, and are masked. Look below the diagonal."),
            (wanted, "Those are the right weights. Return their mean."),
            (wanted.sum(), "That is the sum. Return the mean."),
            (wanted.sum() / length, "Leave out the first queries, which have no key so far back."),
            (weights.diagonal(-1).mean(), "That is always one token back. Use `distance`."),
            otherwise="Take the mean of `weights[i, i - distance]`, for each i from `distance` on.",
        )
    return "A head that always looks the same distance back fills one diagonal of its table."


@exercise
def positions_read(without_cache: Any, with_cache: Any) -> str:
    expect(
        [without_cache, with_cache],
        [46, 13],
        ([13, 46], "Give the number without the cache first."),
        ([50, 14], "The last new token is written, but never read. The first step reads 10."),
        ([46, 14], "With the cache too, the last new token is never read."),
        ([50, 13], "Without the cache too, the first step reads only the 10 of the prompt."),
        ([46, 4], "The cache starts empty, so the first step reads the whole prompt."),
        ([40, 13], "Without the cache, the text that is read grows by one token at each step."),
        otherwise="There are four steps. The first reads 10 tokens. What does each later one read?",
    )
    return "10 + 11 + 12 + 13 = 46 without the cache, and 10 + 1 + 1 + 1 = 13 with it."


@exercise
def cache_size(answer: Any) -> str:
    each = 6 * 12 * 64 * 1000
    expect(
        answer,
        2 * each,
        (each, "Each head keeps two vectors for a token: its key and its value."),
        (3 * each, "An old query is never used again, so only keys and values are kept."),
        (2 * each // 6, "That is one block. Each of the 6 has keys and values of its own."),
        (2 * each // 12, "That is one head in each block. There are 12."),
        (2 * each // 1000, "That is one token. There are 1,000."),
        (8 * each, "That is the number of bytes. Count the numbers."),
        otherwise="Multiply the tokens, the blocks, the heads, and what a head keeps for a token.",
    )
    return "1,000 × 6 × 12 × 2 × 64 numbers, which take 37 MB as float32."
