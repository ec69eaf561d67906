"""The checks of the lesson "Tokens"."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from teachflow.notebook import byte_pairs
from teachflow.notebook.exercises import Mistake, call, exercise, hinting, tr

# In its first four rounds, one pair is commoner than all others.
_WORDS = {tuple("tea"): 5, tuple("team"): 3, tuple("eat"): 2, tuple("papa"): 1}


def _tokens(function: Any, *arguments: Any) -> tuple[Any, ...]:
    result = call(function, *arguments)
    if not isinstance(result, list | tuple):
        raise Mistake(tr("Return a tuple of tokens, and not {result!r:.40}.", result=result))
    return tuple(result)


@exercise
def count_pairs(function: Any) -> str:
    with hinting(IndexError, "out of range", "The last token has no neighbour on its right."):
        counts = call(function, dict(_WORDS))
    if not isinstance(counts, Mapping):
        raise Mistake("Return the whole `Counter`, with a count for every pair.")
    right = byte_pairs.count_pairs(_WORDS)
    if not counts:
        raise Mistake("Nothing has been counted. Add to `counts[pair]` for each pair.")
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in counts):
        raise Mistake("Each key must be a pair of tokens, such as `('e', 'a')`.")
    if counts == byte_pairs.count_pairs(dict.fromkeys(_WORDS, 1)):
        raise Mistake("A word that occurs 5 times counts 5 times. Add its count, and not 1.")
    if set(counts) - set(right):
        raise Mistake("Count only neighbours within one word, with the left one first.")
    if missing := [pair for pair in right if pair not in counts]:
        raise Mistake(
            tr("{pair} is missing. Each token but the last starts a pair.", pair=missing[0])
        )
    if counts != right:
        raise Mistake("A pair can occur in several words, and twice in one. Add with `+=`.")
    return "In tea × 5, team × 3 and eat × 2, the pair ('e', 'a') occurs 10 times."


@exercise
def merge(function: Any) -> str:
    trials = [
        (tuple("tea"), ("t", "e"), "Join the pair into one token, and keep the other tokens."),
        (tuple("tea"), ("e", "a"), "The pair can be at the end of the word."),
        (tuple("papa"), ("p", "a"), "Merge the pair everywhere, and not only once."),
        (tuple("eat"), ("t", "e"), "A word that lacks the pair stays as it is."),
        (("t", "ea", "m"), ("t", "ea"), "A token can be longer than one letter."),
        (("t", "ea", "m"), ("te", "a"), "Compare whole tokens, and not their letters."),
        (("te", "a"), ("e", "a"), "Compare whole tokens, and not parts of them."),
        (tuple("aaa"), ("a", "a"), "Work from the left, and use each token only once."),
    ]
    for tokens, pair, hint in trials:
        with hinting(IndexError, "out of range", "The first and last tokens have one neighbour."):
            got = _tokens(function, tokens, pair)
        if got != (right := byte_pairs.merge(tokens, pair)):
            if got == right[:-1]:
                hint = "The last token is lost. It starts no pair, but it must be kept."
            elif got == (right[0], pair[1], *right[1:]):
                hint = "After a merge, skip the second token of the pair."
            raise Mistake(
                tr(
                    "{hint} For {tokens} and {pair} it gives {got}, and not {right}.",
                    hint=tr(hint),
                    tokens=tokens,
                    pair=pair,
                    got=got,
                    right=right,
                )
            )
    return "The word has fewer tokens, and joining them still gives the same text."


@exercise
def learn(function: Any) -> str:
    merges, right = list(_tokens(function, dict(_WORDS), 3)), byte_pairs.learn(_WORDS, 3)
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in merges):
        raise Mistake("Return the list of pairs that were merged, such as `[('e', 'a'), ...]`.")
    if any(isinstance(second, int) for _, second in merges):
        raise Mistake("`most_common` gives each pair with its count. Keep only the pair.")
    if len(merges) != 3 or len(_tokens(function, dict(_WORDS), 1)) != 1:
        raise Mistake("Make `count` merges, and return after the loop.")
    if merges[0] != right[0]:
        raise Mistake("Choose the pair with the highest count: `max(counts, key=counts.get)`.")
    if set(merges) <= {pair for word in _WORDS for pair in pairwise(word)}:
        raise Mistake("After each merge, apply it to every word, and count the pairs again.")
    if merges != right:
        raise Mistake("When you merge the pair in a word, that word must keep its count.")
    return "From tea, team and eat it learns ea, then tea, and then team."


@exercise
def encode(function: Any) -> str:
    merges = [("e", "a"), ("t", "e"), ("t", "ea"), ("ea", "r")]
    for word in map(tuple, ["steam", "tear", "ten", "teaear", "box"]):
        got, right = _tokens(function, word, list(merges)), byte_pairs.encode(word, merges)
        if got != right:
            hint = "Apply every merge in turn, each to the result of the one before."
            if got == byte_pairs.encode(word, merges[::-1]):
                hint = "Apply the merges in the order in which they were learned."
            raise Mistake(
                tr(
                    "{hint} With {merges}, {word} must give {right}, and not {got}.",
                    hint=tr(hint),
                    merges=merges,
                    word=word,
                    right=right,
                    got=got,
                )
            )
    return "A new word is made of the tokens that were learned from other words."
