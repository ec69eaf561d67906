"""Writes tokens so that they can be read, even spaces and parts of a character.

>>> labelled(["a", " cat", b"\\xe7\\x99", b"\\xbd", b"\\xe6"])
['a', '␣cat', '白¹', '白²', '<E6>']
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

from teachflow_widgets.markup import shorten

Token = str | bytes
PARTS = "¹²³⁴"
_VISIBLE = {" ": "␣", "\n": "↵", "\t": "⇥"}


def labelled(tokens: Sequence[Token]) -> list[str]:
    """A character whose bytes lie in several tokens is written in each, with the part's number."""
    pieces = [t if isinstance(t, bytes) else t.encode(errors="backslashreplace") for t in tokens]
    owners = [number for number, piece in enumerate(pieces) for _ in piece]
    labels, at = [""] * len(pieces), 0
    for character in b"".join(pieces).decode(errors="surrogateescape"):
        size = len(character.encode(errors="surrogateescape"))
        sharers = [owner for owner, _ in groupby(owners[at : at + size])]
        for owner, part in zip(sharers, PARTS):
            labels[owner] += _visible(character) + part * (len(sharers) > 1)
        at += size
    return [shorten(label, 15) or "∅" for label in labels]


def bare(label: str) -> str:
    """Without the space before it, as a sentence quotes it."""
    return re.sub("^␣(?=[^␣])", "", label)


def _visible(character: str) -> str:
    kind = unicodedata.category(character)
    if kind == "Cs":  # a byte that belongs to no character
        return f"<{ord(character) - 0xDC00:02X}>"
    is_unseen = kind in ("Cc", "Cf", "Zs", "Zl", "Zp")
    return _VISIBLE.get(character, f"<{ord(character):02X}>" if is_unseen else character)
