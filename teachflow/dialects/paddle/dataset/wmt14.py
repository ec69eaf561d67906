"""Readers of French sentences with their English translations. A sample is as in `wmt16`."""

from collections.abc import Iterator
from typing import Any

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.files.archives import members
from teachflow.files.reading import FileError, parsing, quoted

__all__ = ["gen", "get_dict", "test", "train"]

URL_TRAIN = "http://paddlemodels.bj.bcebos.com/wmt/wmt14.tgz"
MD5_TRAIN = "0791583d57d5beb693b9414c5b36798c"
_START, _END, _UNKNOWN = range(3)
_LONGEST = 80  # longer sentences are left out


def train(dict_size: int) -> Reader:
    return _reader("train", dict_size)


def test(dict_size: int) -> Reader:
    return _reader("test", dict_size)


def gen(dict_size: int) -> Reader:
    return _reader("gen", dict_size)


def get_dict(dict_size: int, reverse: bool = True) -> tuple[dict[Any, Any], ...]:
    """The words of each language by id or, without `reverse`, the ids by word."""
    lists = [enumerate(_lines(f"{side}.dict")[:dict_size]) for side in ("src", "trg")]
    return tuple(dict(words) if reverse else {w: n for n, w in words} for words in lists)


def _reader(split: str, dict_size: int) -> Reader:
    ids, lines = get_dict(dict_size, reverse=False), _lines(f"{split}/{split}")

    def samples() -> Iterator[tuple[list[int], ...]]:
        for pair in (line.split("\t") for line in lines if line.count("\t") == 1):
            given, wanted = ([own.get(w, _UNKNOWN) for w in x.split()] for own, x in zip(ids, pair))
            if max(len(given) + 2, len(wanted)) <= _LONGEST:
                yield [_START, *given, _END], [_START, *wanted], [*wanted, _END]

    return samples


def _lines(ending: str) -> list[str]:
    [path], kind = cached("wmt14", {URL_TRAIN: MD5_TRAIN}), "the archive of WMT14"
    if not (files := list(members(path, kind, lambda name: name.endswith(ending)))):
        raise FileError(f"{quoted(path)} has no {ending}, so it is not {kind}.")
    with parsing(path, kind):
        return [line.decode("utf-8-sig").strip() for _, text in files for line in text.splitlines()]


publish(globals())
