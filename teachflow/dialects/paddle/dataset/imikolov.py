"""Readers of the Penn Treebank's sentences, as n-grams of word ids or as whole sequences."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset._words import word_ids
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.files.archives import read_members

__all__ = ["DataType", "build_dict", "test", "train"]

URL = "https://dataset.bj.bcebos.com/imikolov%2Fsimple-examples.tgz"
MD5 = "30177ea32e27c525793142b6bf2c8e2d"


class DataType:
    NGRAM = 1  # a sample is a tuple of n ids
    SEQ = 2  # a sample is a sentence's ids and the id after each. A positive n drops longer ones


def build_dict(min_word_freq: int = 50) -> dict[Any, int]:
    """The id of each word that occurs more often than this, in training and testing together."""
    sentences = _sentences("train", "valid")
    return word_ids(Counter(word for sentence in sentences for word in sentence), min_word_freq)


def train(word_idx: Mapping[Any, int], n: int, data_type: int = DataType.NGRAM) -> Reader:
    return _reader("train", word_idx, n, data_type)


def test(word_idx: Mapping[Any, int], n: int, data_type: int = DataType.NGRAM) -> Reader:
    return _reader("valid", word_idx, n, data_type)


def _reader(split: str, word_idx: Mapping[Any, int], n: int, data_type: int) -> Reader:
    if data_type != DataType.SEQ and (data_type != DataType.NGRAM or n < 1):
        raise UsageError("Pass DataType.SEQ, or DataType.NGRAM with an n of 1 or more.")
    unknown = word_idx["<unk>"]
    sentences = [[word_idx.get(word, unknown) for word in words] for words in _sentences(split)]

    def samples() -> Iterator[Any]:
        for ids in sentences:
            if data_type == DataType.NGRAM:
                yield from (tuple(ids[start : start + n]) for start in range(len(ids) - n + 1))
            elif not 0 < n < len(ids) - 1:
                yield ids[:-1], ids[1:]

    return samples


def _sentences(*splits: str) -> list[list[Any]]:
    [path] = cached("imikolov", {URL: MD5})
    names = [f"simple-examples/data/ptb.{split}.txt" for split in splits]
    texts = read_members(path, "the archive of the Penn Treebank", *names)
    return [["<s>", *line.split(), "<e>"] for text in texts for line in text.splitlines()]


publish(globals())
