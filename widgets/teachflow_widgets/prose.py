"""Joins, measures and wraps words for a reader. Chinese has no spaces, and is twice as wide.

>>> sentences("One.", "", "Two."), sentences("一。", "二。")
('One. Two.', '一。二。')
>>> wrapped("损失变成了 NaN。学习率太大？", 12)
['损失变成了', 'NaN。学习率', '太大？']
"""

import re
import textwrap
from collections.abc import Iterable, Mapping

from teachflow_widgets.translation import ptr, tr

NOTE_SIZE = 11  # as in picture.css
_WIDE = "\u3000-\u9fff\uff00-\uffef"
# A line may end after any of these pieces. A bracket or a full stop stays with its neighbour.
_PIECE = re.compile(f"[（“]*(?:[{_WIDE}]|[^ （“{_WIDE}]+| )[，。、：；？！）”]*|.")


def sentences(*parts: str) -> str:
    """One after another. A Chinese full stop has its space built in."""
    return "".join(part if _wide(part[-1]) else f"{part} " for part in parts if part).rstrip(" ")


def listed(items: Iterable[str]) -> str:
    return ptr("between items", ", ").join(items)


def note_width(words: str, letter: float) -> float:
    """About how many pixels a note takes, if a Latin letter takes so many."""
    return letter * (len(words) - _wide(words)) + NOTE_SIZE * _wide(words)


def wrapped(words: str, letters: int) -> list[str]:
    """In lines as long as so many Latin letters."""
    if not _wide(words):
        return textwrap.wrap(words, letters)
    lines = [""]
    for piece in _PIECE.findall(" ".join(words.split())):
        longer = lines[-1] + piece
        if len(longer) + _wide(longer) <= letters:
            lines[-1] = longer
        else:
            lines += textwrap.wrap(piece, letters) or [""]
    return [line.strip() for line in lines if line.strip()]


def phase_name(phase: str) -> str:
    return {
        "forward": ptr("a phase", "forward"),
        "backward": ptr("a phase", "backward"),
        "update": ptr("a phase", "update"),
    }[phase]


def phase_counts(ops: Mapping[str, int]) -> str:
    """How many ops each phase has."""
    parts = {
        "forward": tr("{count} forward", count=ops.get("forward")),
        "backward": tr("{count} backward", count=ops.get("backward")),
        "update": tr("{count} update", count=ops.get("update")),
    }
    return listed(words for phase, words in parts.items() if ops.get(phase))


def _wide(words: str) -> int:
    return len(re.findall(f"[{_WIDE}]", words))
