"""Beam search, which follows several paths since the likeliest word may lead nowhere.

A path's score is its log probability, with no allowance for length, so each word lowers it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.text.generating import Continuation, NextWord, choices, prefix_ids
from teachflow.text.subwords import Tokenizer
from teachflow.text.vocabulary import Sentence, Vocabulary


class Step(NamedTuple):
    """What became of the paths that one step tried. Each list has its best first."""

    kept: list[Continuation]
    dropped: list[Continuation]
    finished: list[Continuation]


@dataclass(frozen=True, repr=False)
class Search(Sequence[Continuation]):
    """The best continuations, best first. `teachflow.show` draws the `steps` that found them."""

    prefix: tuple[str, ...]
    beam_size: int
    steps: list[Step]
    results: list[Continuation]

    @overload
    def __getitem__(self, index: int) -> Continuation: ...
    @overload
    def __getitem__(self, index: slice) -> list[Continuation]: ...
    def __getitem__(self, index: int | slice) -> Continuation | list[Continuation]:
        return self.results[index]

    def __len__(self) -> int:
        return len(self.results)

    def __repr__(self) -> str:
        return "\n".join(f"{path.log_probability:.4f}\t{path}" for path in self)


def beam_search(
    next_word: NextWord,
    vocabulary: Vocabulary | Tokenizer,
    prefix: Sentence,
    beam_size: int = 5,
    max_words: int = 25,
) -> Search:
    """Look for the likeliest continuations of the prefix, keeping `beam_size` paths at a time."""
    whole_number("beam_size", beam_size)
    whole_number("max_words", max_words)
    start = prefix_ids(vocabulary, prefix)

    def extensions(path: Continuation) -> Iterator[Continuation]:
        p = choices(next_word, vocabulary, start + [vocabulary[word] for word in path.words])
        likeliest = np.argsort(-p, kind="stable")[:beam_size]
        return (path.then(vocabulary.words[word], p[word]) for word in likeliest if p[word] > 0)

    steps: list[Step] = []
    finished: list[Continuation] = []
    beam = [Continuation()]
    while beam and len(steps) < max_words:
        tried = _best_first(longer for path in beam for longer in extensions(path))
        ended = [path for path in tried if path.finished]
        going = [path for path in tried if not path.finished]
        finished = _best_first(finished + ended)[:beam_size]
        beam = going[:beam_size]
        if _cannot_catch_up(beam, finished, beam_size):
            beam = []
        steps.append(Step(beam, going[len(beam) :], ended))
    results = _best_first(finished + beam)[:beam_size]
    return Search(tuple(vocabulary.words[word] for word in start), beam_size, steps, results)


def _best_first(paths: Iterable[Continuation]) -> list[Continuation]:
    return sorted(paths, key=lambda path: -path.log_probability)


def _cannot_catch_up(beam: list[Continuation], finished: list[Continuation], wanted: int) -> bool:
    """Scores only fall, so a path that is behind all the results will stay behind them."""
    full = len(finished) == wanted
    return full and all(path.log_probability <= finished[-1].log_probability for path in beam)
