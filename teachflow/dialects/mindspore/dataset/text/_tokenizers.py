"""Where does one token end and the next begin? Each tokenizer finds spans of one line of text."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import accumulate, groupby
from typing import Any

import numpy as np

from teachflow.core.arguments import brief, one_of, whole_number
from teachflow.core.errors import shape_text
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import _checks
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset.text._tokens import to_str
from teachflow.dialects.mindspore.dataset.text._vocab import Vocab, ids_of
from teachflow.dialects.mindspore.dataset.transforms._base import Transform

Span = tuple[str, int, int]  # a token, and where it starts and stops in the line's UTF-8 bytes

_RESERVED = re.compile(r"(\[(?:CLS|SEP|UNK|PAD|MASK|unused\d+)\])")
_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)


class NormalizeForm(Enum):
    NONE, NFC, NFKC, NFD, NFKD = range(5)


class _Tokenizer(Transform):
    def __init__(self, with_offsets: bool = False) -> None:
        self.with_offsets = _checks.flag("with_offsets", with_offsets)

    def _apply(self, array: Any) -> Any:
        return self._columns(self._spans(_line(self, array)))

    def _spans(self, line: str) -> Iterable[Span]:
        raise NotImplementedError

    def _columns(self, spans: Iterable[Span]) -> Any:
        tokens, starts, stops = zip(*(list(spans) or [("", 0, 0)]))
        if self.with_offsets:
            return np.array(tokens), np.array(starts, np.uint32), np.array(stops, np.uint32)
        return np.array(tokens)


class WhitespaceTokenizer(_Tokenizer):
    def _spans(self, line: str) -> Iterable[Span]:
        return (span for span in _placed(re.findall(r"\s+|\S+", line)) if not span[0].isspace())


class UnicodeCharTokenizer(_Tokenizer):
    def _spans(self, line: str) -> Iterable[Span]:
        return _placed(list(line))


class BasicTokenizer(_Tokenizer):
    """Words, single marks and single Chinese characters. `lower_case` also takes accents off."""

    def __init__(
        self,
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self._lower = _checks.flag("lower_case", lower_case)
        self._keeps_spaces = _checks.flag("keep_whitespace", keep_whitespace)
        self._form = one_of("normalization_form", normalization_form, list(NormalizeForm))
        self._reserves = _checks.flag("preserve_unused_token", preserve_unused_token)

    def _spans(self, line: str) -> Iterable[Span]:
        pieces: list[str] = []
        for number, part in enumerate(_RESERVED.split(line) if self._reserves else [line]):
            pieces += [part] if number % 2 else _pieces(self._cleaned(part))
        return (span for span in _placed(pieces) if self._keeps_spaces or not span[0].isspace())

    def _cleaned(self, text: str) -> str:
        if self._lower:
            text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
            text = "".join(char for char in text if unicodedata.category(char) != "Mn")
        elif self._form is not NormalizeForm.NONE:
            text = unicodedata.normalize(self._form.name, text)
        return "".join(" " if unicodedata.category(char) in ("Cc", "Cf") else char for char in text)


class WordpieceTokenizer(_Tokenizer):
    """Cut each word into the longest pieces that the Vocab has, from the left."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self._known = ids_of(vocab)
        self._suffix = _checks.text("suffix_indicator", suffix_indicator)
        self._most_bytes = whole_number("max_bytes_per_token", max_bytes_per_token, least=0)
        self._unknown = _checks.text("unknown_token", unknown_token)

    def _apply(self, array: Any) -> Any:
        words = to_str(array).ravel().tolist()
        return self._columns(span for word in words for span in self._cut(word, 0))

    def _cut(self, word: str, start: int) -> list[Span]:
        size = len(word.encode())
        unknown = [(self._unknown or word, start, start + size)]
        if size > self._most_bytes:
            return unknown
        spans: list[Span] = []
        while word:
            mark = self._suffix if spans else ""
            beginnings = (word[:length] for length in range(len(word), 0, -1))
            piece = next((piece for piece in beginnings if mark + piece in self._known), None)
            if piece is None:
                return unknown
            spans.append((mark + piece, start, start := start + len(piece.encode())))
            word = word.removeprefix(piece)
        return spans


class BertTokenizer(_Tokenizer):
    """BasicTokenizer, and then WordpieceTokenizer."""

    def __init__(
        self,
        vocab: Vocab,
        suffix_indicator: str = "##",
        max_bytes_per_token: int = 100,
        unknown_token: str = "[UNK]",
        lower_case: bool = False,
        keep_whitespace: bool = False,
        normalization_form: NormalizeForm = NormalizeForm.NONE,
        preserve_unused_token: bool = True,
        with_offsets: bool = False,
    ) -> None:
        super().__init__(with_offsets)
        self._pieces = WordpieceTokenizer(
            vocab, suffix_indicator, max_bytes_per_token, unknown_token
        )
        self._words = BasicTokenizer(
            lower_case, keep_whitespace, normalization_form, preserve_unused_token
        )

    def _spans(self, line: str) -> Iterator[Span]:
        for word, start, _ in self._words._spans(line):
            yield from self._pieces._cut(word, start)


class PythonTokenizer(Transform):
    """Any function from a string to a list of strings."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = _checks.function("PythonTokenizer", tokenizer)

    def _apply(self, array: Any) -> Any:
        tokens = self.tokenizer(_line(self, array))
        if not isinstance(tokens, Iterable):
            raise DatasetError(f"It gave {brief(tokens)}.", "Return a list of strings.")
        return np.array(tokens if isinstance(tokens, str) else list(tokens), str)


def _line(tokenizer: Transform, array: Any) -> str:
    if array.ndim:
        raise DatasetError(
            f"{type(tokenizer).__name__} takes one string, "
            f"not the shape {shape_text(array.shape)}.",
            "Tokenize once, and before batch.",
        )
    return str(to_str(array))


def _placed(pieces: list[str]) -> Iterator[Span]:
    """The spans of pieces that follow each other with no gap."""
    edges = list(accumulate((len(piece.encode()) for piece in pieces), initial=0))
    return zip(pieces, edges, edges[1:])


def _pieces(text: str) -> list[str]:
    """Runs of letters, runs of spaces, and the characters that stand alone."""
    pieces: list[str] = []
    for kind, run in groupby(text, _kind):
        chars = list(run)
        pieces += chars if kind == "alone" else ["".join(chars)]
    return pieces


def _kind(char: str) -> str:
    if char in string.punctuation or unicodedata.category(char)[0] == "P" or _IDEOGRAPH.match(char):
        return "alone"
    return "space" if char.isspace() else "letter"


__all__ = [
    "BasicTokenizer", "BertTokenizer", "PythonTokenizer", "WordpieceTokenizer", "_Tokenizer",
]  # fmt: skip
publish(globals())
