"""Writes a sentence with a model that rates the next word: choose one, add it, and ask again.

`greedy` chooses the likeliest word, and `sample` rolls a die. Neither ever writes `<unk>`, and both
stop at `<e>` or after `max_words` new words. Read `beam.py` next.
"""

import math
import sys
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import string, whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.text.subwords import Tokenizer
from teachflow.text.vocabulary import Sentence, Vocabulary, words_of

NextWord = Callable[[list[int]], Any]  # the ids so far -> a probability for each word


class Continuation(NamedTuple):
    """The words after a prefix, with `<e>` if they reach it, and ln p of them all together."""

    words: tuple[str, ...] = ()
    log_probability: float = 0.0

    @property
    def finished(self) -> bool:
        return self.words[-1:] == ("<e>",)

    def then(self, word: str, probability: float) -> "Continuation":
        # Probabilities multiply, so their logarithms add.
        return Continuation((*self.words, word), self.log_probability + math.log(probability))

    def __str__(self) -> str:
        return " ".join(self.words)


def greedy(
    next_word: NextWord, vocabulary: Vocabulary | Tokenizer, prefix: Sentence, max_words: int = 25
) -> Continuation:
    """Continue the prefix with the likeliest word, again and again."""
    return _write(next_word, vocabulary, prefix, max_words, np.argmax)


def sample(
    next_word: NextWord,
    vocabulary: Vocabulary | Tokenizer,
    prefix: Sentence,
    max_words: int = 25,
    temperature: float = 1.0,
    seed: int | None = None,
) -> Continuation:
    """Continue the prefix with random words, each drawn in proportion to p ** (1 / temperature).

    The result's log probability is the model's own, whatever the temperature. Without a `seed`,
    the draws follow `teachflow.seed`.
    """
    if not isinstance(temperature, Real) or not 0 < temperature < math.inf:
        raise UsageError(
            f"temperature is {temperature!r}.",
            "Make it a number above 0. For the likeliest word every time, use greedy.",
        )
    if seed is not None:
        whole_number("seed", seed, least=0)
    die = np.random if seed is None else np.random.default_rng(seed)
    return _write(next_word, vocabulary, prefix, max_words, lambda p: draw(p, temperature, die))


def draw(p: Any, temperature: float, die: Any = np.random) -> Any:
    """An index, in proportion to p ** (1 / temperature). NumPy's die follows `teachflow.seed`."""
    weights = (p / p.max()) ** (1 / temperature)
    return die.choice(len(p), p=weights / weights.sum())


def _write(
    next_word: NextWord,
    vocabulary: Vocabulary | Tokenizer,
    prefix: Sentence,
    max_words: int,
    choose: Callable[[Any], Any],
) -> Continuation:
    whole_number("max_words", max_words)
    start, path = prefix_ids(vocabulary, prefix), Continuation()
    while not path.finished and len(path.words) < max_words:
        p = choices(next_word, vocabulary, start + [vocabulary[word] for word in path.words])
        chosen = choose(p)
        path = path.then(vocabulary.words[chosen], p[chosen])
    return path


def prefix_ids(vocabulary: Vocabulary | Tokenizer, prefix: Sentence) -> list[int]:
    """The ids of the prefix, with a notice if some of its words had to become `<unk>`."""
    if not isinstance(vocabulary, Vocabulary | Tokenizer):
        raise WrongTypeError(
            f"Expected a Vocabulary, but got a {type(vocabulary).__name__}.",
            "The arguments are next_word, vocabulary and the words to start from.",
        )
    if isinstance(vocabulary, Tokenizer) and prefix:
        return vocabulary.encode(string("prefix", prefix))
    words = words_of(prefix)
    if not words or isinstance(vocabulary, Tokenizer):
        raise UsageError(
            "There is no word to start from.",
            "Give at least one: a vocabulary has no mark for the start of a sentence.",
        )
    words = [part for word in words for part in _marks_apart(word, vocabulary)]
    if unknown := [word for word in dict.fromkeys(words) if word not in vocabulary]:
        notice = f"Not in the vocabulary, so read as <unk>: {', '.join(map(repr, unknown))}."
        if max(map(len, unknown)) > 1 and all(len(word) == 1 for word in vocabulary.words[2:]):
            notice += " Its words are single characters: put spaces between them."
        print(notice, file=sys.stderr)
    return vocabulary.encode(words)


def _marks_apart(word: str, vocabulary: Vocabulary) -> list[str]:
    """People write "dear," where the corpus has "dear ,", so a known mark at the end is cut off."""
    rest = word
    while rest[1:] and rest not in vocabulary and rest[-1] in vocabulary and not rest[-1].isalnum():
        rest = rest[:-1]
    return [rest, *word[len(rest) :]]


def choices(next_word: NextWord, vocabulary: Vocabulary | Tokenizer, ids: list[int]) -> Any:
    """The model's probabilities, with 0 for `<unk>`, which is no word to write."""
    p = probabilities(next_word, vocabulary, ids)
    if vocabulary.UNKNOWN is not None:
        p[vocabulary.UNKNOWN] = 0
    if not p.any():
        raise UsageError(
            "The model gives probability 0 to every word but <unk>.", "Train it further."
        )
    return p


def probabilities(next_word: NextWord, vocabulary: Vocabulary | Tokenizer, ids: list[int]) -> Any:
    """What the model says, once it is known to be a probability for each word."""
    if not callable(next_word):
        raise WrongTypeError(
            f"next_word must be a function, not a {type(next_word).__name__}.",
            "Write one that takes a list of ids, and returns a probability for each word.",
        )
    p = np.array(next_word(list(ids)), "float64")
    if p.shape not in [(len(vocabulary),), (1, len(vocabulary))]:
        raise ShapeError(
            f"next_word returned shape {shape_text(p.shape)}, "
            f"but the vocabulary has {len(vocabulary)} words.",
            "Return only the last word's row, and use the vocabulary that the model trained with.",
        )
    if not (p.min() >= 0 and abs(p.sum() - 1) < 0.01):
        raise UsageError(
            f"next_word returned numbers from {p.min():.3g} to {p.max():.3g} that add up to "
            f"{p.sum():.3g}, so they are not probabilities.",
            "End the model with softmax. If they are nan, train again with a lower learning rate.",
        )
    return p.reshape(-1)
