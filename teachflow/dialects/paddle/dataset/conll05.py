"""A reader of sentences in which each word is tagged with its role for one verb.

A sample is nine lists, each with an id for every word: the words; the five words around the verb,
each repeated; the verb's base form, repeated; 1 within those five words and else 0; and the tags.
"""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.files.archives import read_members
from teachflow.files.reading import DATA, parsing, read_file
from teachflow.files.streams import unpacked

__all__ = ["UNK_IDX", "get_dict", "get_embedding", "test"]

_SITE = "http://paddlemodels.bj.bcebos.com/conll05st"
DATA_URL, DATA_MD5 = f"{_SITE}/conll05st-tests.tar.gz", "387719152ae52d60422c016e92a742fc"
WORDDICT_URL, WORDDICT_MD5 = f"{_SITE}%2FwordDict.txt", "ea7fb7d4c75cc6254716f0177a506baa"
VERBDICT_URL, VERBDICT_MD5 = f"{_SITE}%2FverbDict.txt", "0d2977293bbb6cbefab5b0f97db1e77c"
TRGDICT_URL, TRGDICT_MD5 = f"{_SITE}%2FtargetDict.txt", "d8c7f03ceb5fc2e5a0fa7503a4353751"
EMB_URL, EMB_MD5 = f"{_SITE}%2Femb", "bf436eb0faa1f6f9103017f8be57cdb7"
UNK_IDX = 0


def get_dict() -> tuple[dict[str, int], ...]:
    """The ids of the words, of the verbs, and of the tags."""
    files = {WORDDICT_URL: WORDDICT_MD5, VERBDICT_URL: VERBDICT_MD5, TRGDICT_URL: TRGDICT_MD5}
    words, verbs, listed = map(_lines, cached("conll05st", files))
    roles = sorted({tag[2:] for tag in listed if tag.startswith(("B-", "I-"))})
    tags = [*(f"{edge}-{role}" for role in roles for edge in "BI"), "O"]
    return tuple({name: n for n, name in enumerate(names)} for names in (words, verbs, tags))


def get_embedding() -> str:
    """The path of trained word vectors: a header of 16 bytes, then float32 [words, 32]."""
    return str(*cached("conll05st", {EMB_URL: EMB_MD5}))


def test() -> Reader:
    """Only this split is free, so tutorials train on it."""
    word_ids, verb_ids, tag_ids = get_dict()
    [path], kind = cached("conll05st", {DATA_URL: DATA_MD5}), "the test set of CoNLL-2005"
    names = [f"conll05st-release/test.wsj/{part}/test.wsj.{part}.gz" for part in ("words", "props")]
    contents = read_members(path, kind, *names)

    def samples() -> Iterator[tuple[list[int], ...]]:
        with parsing(path, kind):
            files = [unpacked(io.BytesIO(content), path, DATA) for content in contents]
            rows = ((word + b" " + roles).decode().split() for word, roles in zip(*files))
            for words, verb, tags in _propositions(rows):
                at, size = tags.index("B-V"), len(words)
                around = ["bos", "bos", *words, "eos", "eos"][at : at + 5]
                yield (
                    [word_ids.get(word, UNK_IDX) for word in words],
                    *([word_ids.get(word, UNK_IDX)] * size for word in around),
                    [verb_ids[verb]] * size,
                    [int(abs(position - at) <= 2) for position in range(size)],
                    [tag_ids[tag] for tag in tags],
                )

    return samples


def _propositions(rows: Iterator[list[str]]) -> Iterator[tuple[Sequence[str], str, list[str]]]:
    """A row has a word, its base form if it is a verb, and a column for each of the verbs."""
    for is_sentence, sentence in groupby(rows, bool):
        if is_sentence:
            words, verbs, *columns = zip(*sentence, strict=True)
            for verb, column in zip((verb for verb in verbs if verb != "-"), columns):
                yield words, verb, list(_tags(column))


def _tags(column: Sequence[str]) -> Iterator[str]:
    """The brackets `(A0*`, `*`, `*)`, `*` become B-A0, I-A0, I-A0, O."""
    role = ""
    for mark in column:
        if mark.startswith("("):
            role = mark[1:].partition("*")[0]
        yield f"{'B' if mark.startswith('(') else 'I'}-{role}" if role else "O"
        if mark.endswith(")"):
            role = ""


def _lines(path: Path) -> list[str]:
    with parsing(path, "a list of words"):
        return [line.strip() for line in read_file(path, DATA).decode("utf-8-sig").splitlines()]


publish(globals())
