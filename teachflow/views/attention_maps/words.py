"""The words of the attention view: a label for each position, and the likeliest next words."""

from collections.abc import Sequence, Sized
from itertools import chain, repeat
from typing import Any

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.models import GPT
from teachflow_kernels.arrays import Array
from teachflow_widgets.attention.labels import Token, labelled
from teachflow_widgets.attention.model import (
    MOST_SAMPLES,
    MOST_WORDS,
    TEMPERATURES,
    Attention,
    Guess,
    Words,
)

GUESSES = 6
Sentences = list[list[Token]]  # one for each sample


class Wording:
    """It is made before the model is called, so that a mistake in `words` costs no run."""

    def __init__(self, words: Any, model: Any, inputs: Sequence[Array]) -> None:
        is_decoder = _decodes(words)
        decoder = words if is_decoder else getattr(model, "tokenizer", None)
        self._decoder: Any = decoder if _decodes(decoder) else None
        # How many words there are. Without a vocabulary, only a GPT is known to score next words.
        self._size = model.vocabulary_size if isinstance(model, GPT) else None
        self._size = len(self._decoder) if isinstance(self._decoder, Sized) else self._size
        self._known: dict[int, Token] = {}

        are_ids = inputs and inputs[0].dtype.kind in "iu" and inputs[0].ndim <= 2
        self._ids = np.atleast_2d(inputs[0])[:MOST_SAMPLES].tolist() if are_ids else []
        if is_decoder and not are_ids:
            raise UsageError(
                "A vocabulary labels ids, but the first input is not [batch, time] integers.",
                "Give words a list, with a word for each position.",
            )
        self._must_fit = words is not None
        sides = self._decoded() if words is None or is_decoder else self._read(words)
        self._sides = [[*map(labelled, side)] for side in sides]

    def _decoded(self) -> list[Sentences]:
        if self._decoder is None or not self._ids:
            return []
        return [[[*map(self._token, ids)] for ids in self._ids]]

    def _read(self, words: Any) -> list[Sentences]:
        """The words of the queries and the keys, or of both at once."""
        if isinstance(words, tuple) and len(words) == 2 and all(map(_is_list, words)):
            return [*map(_sentences, words)]
        return [[*map(self._mended, _sentences(words), chain(self._ids, repeat([])))]]

    def _mended(self, words: list[Token], ids: list[int]) -> list[Token]:
        """Decoding one id at a time loses a broken character's bytes, which the ids still have."""
        if len(words) != len(ids):
            return words
        self._known |= zip(ids, words)
        is_lost = ["\ufffd" in str(word) and self._decoder is not None for word in words]
        return [self._token(n) if lost else word for n, word, lost in zip(ids, words, is_lost)]

    def labels(self, layers: Sequence[Attention]) -> list[list[Words]]:
        """An axis gets the words that are as many as its positions, or else numbers."""
        lengths = sorted({n for layer in layers for n in layer.weights.shape[2:]})
        for side in self._sides if self._must_fit else []:
            if len(side[0]) not in lengths:
                raise UsageError(
                    f"words has {len(side[0])} words, but the attention is over "
                    f"{' or '.join(map(str, lengths[:8]))} positions.",
                    "Give one for each token. For two sentences, give (query_words, key_words). "
                    "A vocabulary needs the first input to be [batch, time].",
                )

        def axis(sides: list[list[list[str]]], sample: int, length: int) -> tuple[str, ...]:
            side = next((side for side in sides if len(side[0]) == length), [])
            words = side[sample] if sample < len(side) else map(str, range(length))
            return tuple(words)[:MOST_WORDS]

        return [
            [
                Words(axis(self._sides, n, queries), axis(self._sides[::-1], n, keys))
                for n in range(min(batch, MOST_SAMPLES))
            ]
            for batch, _, queries, keys in (layer.weights.shape for layer in layers)
        ]

    def guesses(self, layers: Sequence[Attention], results: Sequence[Array]) -> list[list[Guess]]:
        """None, unless the result scores the whole vocabulary and no word saw a later one."""
        if not self._ids or not results or results[0].ndim not in (2, 3):
            return []
        scores = results[0].reshape(-1, *results[0].shape[-2:])[:MOST_SAMPLES]
        if (
            scores.shape != (*np.shape(self._ids), self._size)
            or np.triu(layers[0].weights, 1).any()
        ):
            return []
        scores = scores[:, :MOST_WORDS].astype("float32")
        if (scores >= 0).all() and np.allclose(scores.sum(axis=-1), 1, atol=1e-3):
            scores = np.log(np.maximum(scores, 1e-38))  # the model ended in a softmax
        if not np.isfinite(scores.max(axis=-1)).all():
            return []
        return [
            [self._guess(row - row.max(), ids, at) for at, row in enumerate(rows)]
            for rows, ids in zip(scores, self._ids)
        ]

    def _guess(self, logits: Array, ids: list[int], at: int) -> Guess:
        count = min(GUESSES, len(logits))
        best = sorted(
            np.argpartition(-logits, count - 1)[:count].tolist(), key=lambda n: (-logits[n], n)
        )
        before = [*map(self._token, ids[max(at - 2, 0) : at + 1])]  # it may finish their character
        words = [labelled([*before, self._token(number)])[-1] for number in best]
        # exp is slow where its result is too small for float32, and those add nothing.
        totals = [float(np.exp(np.maximum(logits / t, -80)).sum()) for t in TEMPERATURES]
        said = best.index(ids[at + 1]) if at + 1 < len(ids) and ids[at + 1] in best else None
        rounded = [round(max(float(logits[number]), -1e4), 4) for number in best]
        return Guess(words, rounded, [float(f"{total:.5g}") for total in totals], said)

    def _token(self, number: int) -> Token:
        if self._decoder is None:
            return self._known.get(number, f"#{number}")
        if hasattr(self._decoder, "bytes_of"):
            return bytes(self._decoder.bytes_of(number))
        return "".join(self._decoder.decode([number]))


def _decodes(thing: Any) -> bool:
    return hasattr(thing, "decode") and not isinstance(thing, bytes)


def _is_list(words: Any) -> bool:
    return isinstance(words, list | tuple | range) or getattr(words, "ndim", 0) > 0


def _sentences(words: Any) -> Sentences:
    """Shorter ones are padded, as their ids will have been."""
    if not _is_list(words) or not len(words):
        fix = "Give a list with a word for each position, such as sentence.split()."
        raise WrongTypeError(f"words is {brief(words)}.", fix)
    words = words.tolist() if hasattr(words, "tolist") else words
    sentences = list(words) if all(map(_is_list, words)) else [words]
    longest = max(map(len, sentences))
    return [
        [word if isinstance(word, bytes) else str(word) for word in sentence]
        + [""] * (longest - len(sentence))
        for sentence in sentences[:MOST_SAMPLES]
    ]
