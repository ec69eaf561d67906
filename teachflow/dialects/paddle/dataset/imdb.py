"""Readers of film reviews. A sample is a list of word ids, and 0 if it is positive or else 1."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset._words import word_ids
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.files.archives import members
from teachflow.files.reading import FileError, quoted

__all__ = ["build_dict", "test", "train", "word_dict"]

URL = "https://dataset.bj.bcebos.com/imdb%2FaclImdb_v1.tar.gz"
MD5 = "7c2ac02c03563afcf9b574c7e56c153a"


def word_dict() -> dict[Any, int]:
    """The id of each word that occurs over 150 times."""
    return build_dict(re.compile(r"aclImdb/(train|test)/(pos|neg)/.*\.txt$"), 150)


def build_dict(pattern: re.Pattern[str], cutoff: int) -> dict[Any, int]:
    """The id of each word that occurs over `cutoff` times in the files that match."""
    return word_ids(Counter(word for _, words in _reviews(pattern) for word in words), cutoff)


def train(word_idx: Mapping[Any, int]) -> Reader:
    """All positive reviews come first, so shuffle them with a large buffer."""
    return _reader("train", word_idx)


def test(word_idx: Mapping[Any, int]) -> Reader:
    return _reader("test", word_idx)


def _reader(split: str, ids: Mapping[Any, int]) -> Reader:
    ids, unknown = dict(ids), ids["<unk>"]
    samples = [
        ([ids.get(word, unknown) for word in words], int(name.split("/")[2] == "neg"))
        for name, words in _reviews(re.compile(rf"aclImdb/{split}/(pos|neg)/.*\.txt$"))
    ]
    samples.sort(key=lambda sample: sample[1])
    return lambda: ((review.copy(), label) for review, label in samples)


def _reviews(pattern: re.Pattern[str]) -> Iterator[tuple[str, list[bytes]]]:
    [path], name = cached("imdb", {URL: MD5}), None
    for name, text in members(path, "the archive of IMDB's reviews", pattern.match):
        yield name, text.translate(None, string.punctuation.encode()).lower().split()
    if name is None:
        raise FileError(f"{quoted(path)} has no file that matches {pattern.pattern}.")


publish(globals())
