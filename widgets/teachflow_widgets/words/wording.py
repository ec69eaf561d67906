"""How the two views of words write a word and a chance."""

from collections.abc import Sequence

from teachflow_widgets.markup import shorten, text_width

WORD_SIZE = 13  # as in picture.css. Any smaller, and Chinese characters blur


def brief(word: str) -> str:
    return shorten(word, 17)


def word_width(word: str) -> float:
    return text_width(brief(word), WORD_SIZE)


def line(words: Sequence[str]) -> str:
    return " ".join(map(brief, words))


def percent(probability: float) -> str:
    if probability < 0.0001:
        return "0%"
    return f"{probability:.0%}" if probability >= 0.0095 else f"{100 * probability:.1g}%"
