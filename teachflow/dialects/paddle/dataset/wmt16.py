"""Readers of English sentences with their German translations.

A sample is the ids of the source, of the translation after `<s>`, and of that before `<e>`.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.files.archives import read_members
from teachflow.files.reading import parsing

__all__ = ["get_dict", "test", "train", "validation"]

DATA_URL = "http://paddlemodels.bj.bcebos.com/wmt/wmt16.tar.gz"
DATA_MD5 = "0c38be43600334966403524a40dcd81e"
_MOST_WORDS = {"en": 11_250, "de": 19_220}
_START, _END, _UNKNOWN = range(3)


def train(src_dict_size: int, trg_dict_size: int, src_lang: str = "en") -> Reader:
    return _reader("train", src_dict_size, trg_dict_size, src_lang)


def test(src_dict_size: int, trg_dict_size: int, src_lang: str = "en") -> Reader:
    return _reader("test", src_dict_size, trg_dict_size, src_lang)


def validation(src_dict_size: int, trg_dict_size: int, src_lang: str = "en") -> Reader:
    return _reader("val", src_dict_size, trg_dict_size, src_lang)


def get_dict(lang: str, dict_size: int, reverse: bool = False) -> dict[Any, Any]:
    """The ids of `<s>`, `<e>`, `<unk>` and the commonest words. `reverse` gives words by id."""
    if lang not in _MOST_WORDS:
        raise UsageError(f"The language is 'en' or 'de', not {lang!r:.40}.")
    counts = Counter(word for pair in _pairs("train") for word in pair[lang])
    size = min(dict_size, _MOST_WORDS[lang]) if dict_size >= 3 else None  # -1 means all
    words = ["<s>", "<e>", "<unk>", *(word for word, _ in counts.most_common())][:size]
    return dict(enumerate(words)) if reverse else {word: n for n, word in enumerate(words)}


def _reader(split: str, source_size: int, target_size: int, source: str) -> Reader:
    target = "de" if source == "en" else "en"
    ids = {source: get_dict(source, source_size), target: get_dict(target, target_size)}
    pairs = _pairs(split)

    def samples() -> Iterator[tuple[list[int], ...]]:
        for pair in pairs:
            given, wanted = ([ids[lang].get(w, _UNKNOWN) for w in pair[lang]] for lang in ids)
            yield [_START, *given, _END], [_START, *wanted], [*wanted, _END]

    return samples


def _pairs(split: str) -> list[dict[str, list[str]]]:
    [path], kind = cached("wmt16", {DATA_URL: DATA_MD5}), "the archive of WMT16"
    [text] = read_members(path, kind, f"wmt16/{split}")
    with parsing(path, kind):
        rows = [line.strip().split("\t") for line in text.decode("utf-8-sig").split("\n")]
    return [{"en": row[0].split(), "de": row[1].split()} for row in rows if len(row) == 2]


publish(globals())
