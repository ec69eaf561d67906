"""Byte-pair encoding, as the lesson "Tokens" builds it. A word is a tuple of its tokens."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from teachflow.text.subwords import label

__all__ = ["count_pairs", "encode", "label", "learn", "merge"]

Tokens = tuple[Any, ...]  # of str, or of bytes


def count_pairs(words: Mapping[Tokens, int]) -> Counter[Tokens]:
    """How often each two tokens are neighbours, given how often each word occurs."""
    counts: Counter[Tokens] = Counter()
    for tokens, count in words.items():
        for pair in pairwise(tokens):
            counts[pair] += count
    return counts


def merge(tokens: Tokens, pair: Tokens) -> Tokens:
    """The word with the pair joined into one token, wherever it occurs, from the left."""
    merged: list[Any] = []
    for token in tokens:
        if merged and (merged[-1], token) == pair:
            merged[-1] += token
        else:
            merged.append(token)
    return tuple(merged)


def learn(words: Mapping[Tokens, int], count: int) -> list[Tokens]:
    """So many merges, or fewer if every word has become one token."""
    words, merges = dict(words), []
    counts = count_pairs(words)
    for _ in range(count):
        pair = max(counts, key=counts.__getitem__, default=())
        if not counts[pair]:
            break
        old = {tokens: words.pop(tokens) for tokens in _with_both(pair, words)}
        new = {merge(tokens, pair): n for tokens, n in old.items()}
        counts.subtract(count_pairs(old))
        counts.update(count_pairs(new))
        words |= new
        merges.append(pair)
    return merges


def encode(tokens: Tokens, merges: Iterable[Tokens]) -> Tokens:
    """The word after each of the merges, in the order in which they were learned."""
    for pair in merges:
        if pair[0] in tokens:  # this test only saves time
            tokens = merge(tokens, pair)
    return tokens


def _with_both(pair: Tokens, words: Iterable[Tokens]) -> list[Tokens]:
    first, second = pair
    return [tokens for tokens in words if first in tokens and second in tokens]
