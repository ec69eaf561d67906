"""One head's picture: its weights as a table, and ribbons from one query's row to the keys."""

import math
from collections import defaultdict

import numpy as np
from markupsafe import Markup

from teachflow_widgets.attention.labels import bare
from teachflow_widgets.attention.model import Words
from teachflow_widgets.drawing import Picture
from teachflow_widgets.markup import join, moved, rect, tag, text, text_width
from teachflow_widgets.numbers import Array
from teachflow_widgets.translation import tr

WIDTH = 680  # what JupyterLab leaves of a window of 800 pixels
NUMBERED = 30  # a cell of this side has room for its weight


class Board:
    """The origin is the table's top left corner. `attention.js` fills in what `painted` does."""

    def __init__(self, words: Words) -> None:
        self.words, rows, columns = words, len(words.queries), len(words.keys)
        count = max(rows, columns)
        self.side = 44 if count <= 5 else int(np.clip(340 // count, 12, 36))
        self.font = 13 if self.side >= 16 else 11
        query_width, key_width = (max(text_width(w, self.font) for w in axis) for axis in words)
        self.is_upright = key_width <= self.side
        self.left = max(round(query_width) + 28, 72)
        self.top = 46 if self.is_upright else max(round(0.9 * key_width) + 20, 46)
        self.right, self.chip = columns * self.side, max(round(key_width) + 50, 92)
        room = WIDTH - self.left - self.right - self.chip - 12
        self.keys_at = self.right + int(np.clip(room, 56, 150))
        self.width = self.left + self.keys_at + self.chip + 12
        self.height = self.top + count * self.side + 10

    def geometry(self) -> dict[str, object]:
        places = {"side": self.side, "right": self.right, "keysAt": self.keys_at}
        return places | self.words._asdict() | {"numbered": self.side >= NUMBERED}

    def picture(self, weights: Array | None = None, hidden: Array | None = None) -> Picture:
        """With weights it is painted, for the last query. Without, it is left for the script."""
        side, (queries, keys) = self.side, self.words
        row = np.zeros(len(keys)) if weights is None else np.nan_to_num(weights[-1])
        heading = tr("weights of “{query}”", query=bare(queries[-1]))
        parts = [
            text(tr("query ↓"), -10, -9, "tf-note", "end"),
            text(tr("key →"), -10, -24, "tf-note", "end"),
            text(heading, self.keys_at + self.chip, -9, "tf-note tf-heading-of-shares", "end"),
            tag("g", *map(self._query, queries, range(len(queries))), class_="tf-queries"),
            tag("g", *map(self._key, keys, range(len(keys))), class_="tf-keys"),
            tag("g", "" if weights is None else self._cells(weights, hidden), class_="tf-squares"),
            tag("g", self._ribbons(row), class_="tf-ribbons"),
            tag("g", *map(self._chip, keys, range(len(keys)), row), class_="tf-shares"),
            rect(0, (len(queries) - 1) * side, self.right, side, "tf-line tf-chosen-row", 3),
            rect(0, 0, side, side, "tf-ring", 2) if weights is None else "",
        ]
        style = "tf-forward" if self.font == 13 else "tf-forward tf-crowded"
        return Picture(moved(self.left, self.top, *parts, class_=style), self.width, self.height)

    def _middle(self, place: int) -> float:
        return (place + 0.5) * self.side

    def _query(self, word: str, place: int) -> Markup:
        return label(word, -10, self._middle(place) + self.font / 3, "end")

    def _key(self, word: str, place: int) -> Markup:
        is_chinese = text_width(word[0], 1) == 1
        if self.is_upright or (is_chinese and text_width(word, self.font) <= self.side + 2):
            return label(word, self._middle(place), -9, "middle")
        turned = (
            f"translate({self._middle(place) + 2:.1f} -6) rotate({-60 if self.side > 16 else -75})"
        )
        return tag("g", label(word, 0, 0), transform=turned)

    def _chip(self, word: str, place: int, weight: float) -> Markup:
        half, base = min(self.side - 1, 22) / 2, self.font / 3
        parts = [
            tag(
                "g",
                rect(0, -half, self.chip, 2 * half, "tf-solid", 4),
                opacity=f"{shade(weight) / 2:.2f}",
            ),
            label(word, 6, base),
            text(f"{weight:.2f}", self.chip - 6, base, "tf-label tf-small", "end"),
        ]
        return moved(self.keys_at, self._middle(place), *parts)

    def _cells(self, weights: Array, hidden: Array | None) -> Markup:
        """Cells of one shade make one path, which keeps a long sentence's picture small."""
        side, numbers, dots = self.side, [], ""
        paths: defaultdict[tuple[str, str], str] = defaultdict(str)
        for (row, column), weight in np.ndenumerate(weights):
            x, y, opacity = self._middle(column), self._middle(row), shade(weight)
            if hidden is not None and hidden[row, column]:
                dots += f"M{x:g},{y:g}h0"
                continue
            style = "tf-solid tf-alarm" if math.isnan(weight) else "tf-solid"
            square = f"M{column * side},{row * side}h{side - 1}v{side - 1}h{1 - side}z"
            paths[style, f"{opacity:.2f}"] += square
            if side >= NUMBERED:
                ink = "tf-label tf-on-solid" if opacity > 0.7 else "tf-label"
                numbers.append(
                    text(f"{weight:.2f}".replace("nan", "NaN"), x, y + 3.5, ink, "middle")
                )
        squares = [tag("path", d=d, class_=key[0], opacity=key[1]) for key, d in paths.items()]
        return join([moved(0.5, 0.5, *squares), *numbers, tag("path", d=dots, class_="tf-masked")])

    def _ribbons(self, row: Array) -> Markup:
        """Together they are as thick as one weight of 1, since the row adds up to 1."""
        full, middle = min(self.side - 1, 22), (self.right + self.keys_at) / 2
        starts = self._middle(len(self.words.queries) - 1) + full * (row.cumsum() - (row + 1) / 2)
        ribbons = [
            tag(
                "path",
                d=f"M{self.right},{y:.1f}C{middle},{y:.1f} {middle},{end} {self.keys_at},{end}",
                class_="tf-ribbon",
                stroke_width=max(full * float(weight), 0.5),
            )
            for end, y, weight in zip(map(self._middle, range(len(row))), starts, row)
            if weight >= 0.005
        ]
        return join(ribbons)


def shade(weights: Array | float) -> Array:
    """An opacity. The root keeps a weight of 1/32 in sight, and even 0 has a trace of colour."""
    return np.asarray(0.04 + 0.96 * np.nan_to_num(weights, nan=1).clip(0, 1) ** 0.6)


def label(word: str, x: float, y: float, anchor: str | None = None) -> Markup:
    """The mark of a leading space is faint, since nearly every token has one."""
    space = tag("tspan", "␣", class_="tf-space") if bare(word) != word else ""
    return tag("text", space, bare(word), x=x, y=y, class_="tf-word", text_anchor=anchor)
