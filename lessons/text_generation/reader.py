"""What does the network learn from? Each sentence, paired with itself one word later."""

import sys

import config
from settings import using

from teachflow import datasets
from teachflow.text import Vocabulary, read_corpus, split_words

Sentences = list[list[str]]

BUNDLED = {"tang_couplets": datasets.tang_couplets, "austen": datasets.austen}
SHORTEST, LONGEST = 3, 100  # words


def load_corpus() -> tuple[Sentences, Sentences]:
    """The sentences to train on, and those to test on."""
    bundled = config.corpus in BUNDLED
    train = _bundled("train") if bundled else _read("corpus")
    if config.test_file:
        return train, _read("test_file")
    if bundled:
        return train, _bundled("test")
    return [words for i, words in enumerate(train) if i % 10 != 9], train[9::10]


def _bundled(part: str) -> Sentences:
    # generate.py splits the prefixes as config.py says, so the training text must be split alike.
    return [split_words(" ".join(words), config.split) for words in BUNDLED[config.corpus](part)]


def _read(setting: str) -> Sentences:
    with using(setting) as path:
        sentences = read_corpus(path, config.encoding, config.split)
    kept = [words for words in sentences if SHORTEST <= len(words) <= LONGEST]
    if not kept:
        sys.exit(
            f"No line of {path} has from {SHORTEST} to {LONGEST} words.\n"
            f"Put one sentence on each line, or change {setting} in config.py."
        )
    if skipped := len(sentences) - len(kept):
        print(
            f"Skipped {skipped} lines of under {SHORTEST} or over {LONGEST} words in {path.name}."
        )
    return kept


def rnn_reader(sentences: Sentences, vocabulary: Vocabulary):
    """A reader of (input, target). For "a b c" they are the ids of "a b c" and of "b c <e>"."""

    def reader():
        for words in sentences:
            ids = [*vocabulary.encode(words), vocabulary.END]
            yield ids[:-1], ids[1:]

    return reader
