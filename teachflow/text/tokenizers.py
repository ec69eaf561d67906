"""Cuts a line of text into tokens, each with its place in the line.

>>> list(word_pieces(words_and_marks("Tokens!", lower_case=True), {"token", "##s", "!"}))
[('token', 0, 5), ('##s', 5, 6), ('!', 6, 7)]
"""

import re
import string
import unicodedata
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, groupby
from typing import Any

Span = tuple[str, int, int]  # a token, and where it starts and stops in the line's UTF-8 bytes

_RESERVED = re.compile(r"(\[(?:CLS|SEP|UNK|PAD|MASK|unused\d+)\])")
_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0002a6df\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)


def at_spaces(line: str) -> Iterator[Span]:
    return (span for span in _placed(re.findall(r"\s+|\S+", line)) if not span[0].isspace())


def characters(line: str) -> Iterator[Span]:
    return _placed(list(line))


def words_and_marks(
    line: str,
    lower_case: bool = False,
    keep_spaces: bool = False,
    form: str | None = None,
    keep_reserved: bool = True,
) -> Iterator[Span]:
    """BERT's first cut: words, single marks and single Chinese characters.

    `lower_case` also takes accents off. `form` is Unicode's, such as "NFC". [CLS] is reserved.
    """
    pieces: list[str] = []
    for number, part in enumerate(_RESERVED.split(line) if keep_reserved else [line]):
        pieces += [part] if number % 2 else _pieces(_cleaned(part, lower_case, form))
    return (span for span in _placed(pieces) if keep_spaces or not span[0].isspace())


def word_pieces(
    words: Iterable[Span],
    known: Container[str],
    mark: str = "##",
    most_bytes: int = 100,
    unknown: str = "[UNK]",
) -> Iterator[Span]:
    """WordPiece: each word as the longest known pieces, from the left. `mark` starts later ones."""
    for word, start, _ in words:
        size = len(word.encode())
        pieces = _longest_pieces(word, known, mark) if size <= most_bytes else None
        if pieces is None:
            yield unknown or word, start, start + size
        for number, (piece, first, last) in enumerate(_placed(pieces or [])):
            yield (mark if number else "") + piece, start + first, start + last


def _longest_pieces(word: str, known: Container[str], mark: str) -> list[str] | None:
    pieces: list[str] = []
    while word:
        beginnings = (word[:length] for length in range(len(word), 0, -1))
        piece = next((b for b in beginnings if (mark if pieces else "") + b in known), None)
        if piece is None:
            return None
        pieces.append(piece)
        word = word.removeprefix(piece)
    return pieces


def _cleaned(text: str, lower_case: bool, form: Any) -> str:
    if lower_case:
        text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", text).casefold())
        text = "".join(char for char in text if unicodedata.category(char) != "Mn")
    elif form:
        text = unicodedata.normalize(form, text)
    return "".join(" " if unicodedata.category(char) in ("Cc", "Cf") else char for char in text)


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
