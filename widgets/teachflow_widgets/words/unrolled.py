"""Draws a recurrent layer once for each word, with the state handed from copy to copy.

A gate or a state is a block with a square for each unit. The numbers below the blocks are those of
one unit, which the student can pick.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from teachflow_widgets import walk
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, moved, rect, tag, text
from teachflow_widgets.numbers import Array
from teachflow_widgets.pixels import image, tint
from teachflow_widgets.prose import listed, note_width, sentences
from teachflow_widgets.translation import ntr, ptr, tr
from teachflow_widgets.words.wording import brief, line, percent, word_width

FILES = (*walk.FILES, "words.css", "cues.css", "cues.js", "columns.js", "unrolled.js")
MOST_WORDS, MOST_UNITS = 40, 512
OPEN = (0, 170, 125)  # a gate's colour
BLOCK_WIDTH, PAD, GAP, LABELS, TOP, GUESS = 64, 8, 14, 122, 54, 21


@dataclass(frozen=True)
class Row:
    """A gate, a candidate or a state, at every word."""

    name: str
    symbol: str
    values: Array  # (words, units)
    is_gate: bool = False
    start: Array | None = None  # (units,): what a state was before the first word
    formula: str = ""  # in which {u} is the row with that symbol, and {h′} is h at the word before


Guesses = Sequence[tuple[str, float]]  # the likeliest next words, with their probabilities


def draw_unrolled(
    title: str, words: Sequence[str], rows: Sequence[Row], guesses: Sequence[Guesses], reverse: bool
) -> Drawing:
    size = rows[0].values.shape[1]
    summary = ntr(
        "{layer} of {n} unit, unrolled over “{words}”",
        "{layer} of {n} units, unrolled over “{words}”",
        size,
        layer=title,
        words=line(words),
    )
    order = list(range(len(words)))[:: -1 if reverse else 1][:MOST_WORDS]
    grid = _Grid(min(size, MOST_UNITS))
    spreads = [row.values[order, : grid.units].std(axis=0) for row in rows]
    unit = int(np.prod(spreads, axis=0).argmax())  # open on one whose gates and state all move
    note = sentences(
        tr("Only the first {count} words read are drawn.", count=MOST_WORDS)
        * (len(words) > MOST_WORDS),
        tr("Only the first {count} units are drawn.", count=MOST_UNITS) * (size > MOST_UNITS),
    )

    bottom = TOP + len(rows) * grid.pitch
    height = bottom + 26 + GUESS * max(map(len, guesses)) + 6
    columns, x = [], 4.0
    for at in sorted(order):
        needs = [word_width(word) + 40 for word, _ in guesses[at]]
        width = max(BLOCK_WIDTH + 2 * PAD, word_width(words[at]) + 16, *needs)
        said = words[at + 1] if at + 1 < len(words) else None
        parts = [
            _copy(words[at], rows, at, unit, grid, width),
            _carried(rows, grid, width, reverse) if at != order[0] else "",
            _guesses(guesses[at], said, width, bottom),
        ]
        columns.append(moved(x, 0, *parts, class_="tf-copy-of", data_step=order.index(at)))
        x += width + GAP
    labels = Picture(_labels(rows, grid, bottom), LABELS, height)
    copies = Picture(join(columns), x, height)

    key = _key(rows)
    picker = tag("input", type="number", min=0, max=grid.units - 1, value=unit, name="unit")
    controls = walk.frame(
        tr("Unrolled layer"),
        "tf-words",
        walk.toolbar(len(order), tag("label", tr("Unit"), picker, class_="tf-unit") * (size > 1)),
        walk.STORY,
        tag(
            "div",
            labels.svg(listed(row.name for row in rows)),
            tag("div", copies.svg(summary), class_="tf-canvas"),
            class_="tf-beside",
        ),
        tag(
            "div",
            key.svg(ptr("of a picture", "Key")),
            tag("div", class_="tf-sums"),
            class_="tf-below",
        ),
        note=note,
    )
    data = {
        "title": title,
        "words": [brief(words[at]) for at in order],
        "stories": [_story(words[at], guesses[at]) for at in order],
        "unit": unit,
        "grid": {"units": grid.units, "across": grid.across, "side": grid.side},
        "numbers": {row.symbol: _listed(row.values[order, : grid.units]) for row in rows},
        "starts": {r.symbol: _listed(r.start[: grid.units]) for r in rows if r.start is not None},
        "formulas": {row.symbol: row.formula for row in rows if row.formula},
    }
    about = ntr("{layer}, {n} unit.", "{layer}, {n} units.", size, layer=title)
    ringed = tr("The numbers are those of unit {unit}, which is circled.", unit=unit)
    caption = sentences(about, ringed * (size > 1), note)
    still = [
        labels.elements,
        moved(LABELS, 0, copies.elements),
        moved(14, height + 4, key.elements),
        text(caption, 14, height + 38, "tf-note"),
    ]
    width = max(LABELS + x, 28 + key.width, 28 + note_width(caption, 5.8))
    return Drawing(summary, Picture(join(still), width, height + 52), controls, FILES, data)


def _story(word: str, guesses: Guesses) -> str:
    """Words whose chances are written the same are level, as far as a reader can tell."""
    chance = percent(guesses[0][1])
    *others, last = (f"“{brief(guess)}”" for guess, p in guesses if percent(p) == chance)
    if others:
        return tr(
            "After “{word}”, {others} and {last} are equal, at {chance} each.",
            word=brief(word),
            others=listed(others),
            last=last,
            chance=chance,
        )
    return tr(
        "After “{word}”, the likeliest next word is {next}, at {chance}.",
        word=brief(word),
        next=last,
        chance=chance,
    )


class _Grid:
    """How the units are laid out in a block."""

    def __init__(self, units: int) -> None:
        self.units = units
        # A power of two, so that squares fall on whole pixels, and at least twice the height.
        self.across: int = min(units, 2 ** math.ceil(math.log2(2 * units) / 2))
        self.down = math.ceil(units / self.across)
        self.side = min(BLOCK_WIDTH // self.across, 22)
        self.width, self.height = self.across * self.side, self.down * self.side
        self.pitch = max(self.height, 20) + 26  # so that a number is nearer its own block

    def top(self, row: int) -> float:
        return TOP + PAD + row * self.pitch

    def block(self, colours: Array, ringed: int) -> Markup:
        pixels = np.zeros((self.down * self.across, 4), "uint8")
        pixels[: self.units] = colours[: self.units]
        squares = image(pixels.reshape(self.down, self.across, 4), self.width, self.height)
        y, x = (self.side * place for place in divmod(ringed, self.across))
        ring = rect(x - 0.5, y - 0.5, self.side + 1, self.side + 1, "tf-ring")
        return rect(0, 0, self.width, self.height, "tf-grid") + squares + ring * (self.units > 1)


def _copy(word: str, rows: Sequence[Row], at: int, unit: int, grid: _Grid, width: float) -> Markup:
    """The layer as it reads one word."""
    parts = [
        moved(0, 12, rect(0, 0, width, 24, "tf-box", 12), class_="tf-input"),
        text(brief(word), width / 2, 28.5, "tf-word tf-strong", "middle"),
        _arrow(width / 2, 36, width / 2, TOP),
        rect(0, TOP, width, len(rows) * grid.pitch, "tf-layer", 7),
    ]
    for number, row in enumerate(rows):
        block = grid.block(_colours(row.values[at], row.is_gate, _limit(row)), unit)
        value = f"{row.values[at, unit]:.2f}".replace("-0.00", "0.00").replace("-", "−")
        label = text(value, grid.width / 2, grid.height + 12, "tf-label", "middle")
        left = round((width - grid.width) / 2)
        parts.append(moved(left, grid.top(number), block, label, data_symbol=row.symbol))
    return join(parts)


def _carried(rows: Sequence[Row], grid: _Grid, width: float, reverse: bool) -> Markup:
    """An arrow for each state that arrives from the word before."""
    ys = [grid.top(n) + grid.height / 2 for n, row in enumerate(rows) if row.start is not None]
    start, end = (width + GAP, width) if reverse else (-GAP, 0)
    return tag("g", *(_arrow(start, y, end, y) for y in ys), class_="tf-forward")


def _guesses(guesses: Guesses, said: str | None, width: float, top: float) -> Markup:
    parts = [_arrow(width / 2, top, width / 2, top + 20)]
    for number, (word, probability) in enumerate(guesses):
        strong = " tf-strong" * (word == said)
        guess = [
            rect(0, 0, max(width * probability, 1), GUESS - 2, "tf-band", 2),
            rect(0, 0, width, GUESS - 2, "tf-line", 2) if word == said else "",
            text(brief(word), 4, 14, f"tf-word{strong}"),
            text(percent(probability), width - 3, 13.5, "tf-type", "end"),
        ]
        parts.append(moved(0, top + 24 + GUESS * number, *guess, class_="tf-forward tf-guess"))
    return join(parts)


def _labels(rows: Sequence[Row], grid: _Grid, bottom: float) -> Markup:
    parts = [text(tr("word"), 14, 28, "tf-note")]
    for number, row in enumerate(rows):
        y = grid.top(number) + grid.height / 2 + 4
        parts += [
            text(row.name, 14, y, "tf-note"),
            text(row.symbol, LABELS - 14, y, "tf-name", "end"),
        ]
    return join([*parts, text(tr("likeliest next"), 14, bottom + 38, "tf-note")])


def _key(rows: Sequence[Row]) -> Picture:
    gate = image(_colours(np.linspace(0, 1, 32)[None], True, 1), 56, 9)
    signed = image(_colours(np.linspace(-1, 1, 32)[None], False, 1), 56, 9)
    wider = [f"{row.symbol}: ±{_limit(row):.2g}" for row in rows if _limit(row) > 1]
    high = f"1 ({', '.join(wider)})" if wider else "1"
    parts = [
        text(ptr("a gate", "shut"), 0, 12, "tf-note"),
        moved(30, 3.5, gate, rect(0, 0, 56, 9, "tf-grid")),
        text(ptr("a gate", "open"), 92, 12, "tf-note"),
        text("−1", 146, 12, "tf-note"),
        moved(167, 3.5, signed, rect(0, 0, 56, 9, "tf-grid")),
        text(high, 229, 12, "tf-note"),
    ]
    x = 253 + 6 * len(high)
    parts.append(moved(x, 2, rect(0, 0, 20, 12, "tf-line", 2), class_="tf-forward"))
    parts.append(text(tr("the word that really came next"), x + 26, 12, "tf-note"))
    return Picture(join(parts), x + 205, 16)


def _limit(row: Row) -> float:
    """The number that gets the strongest colour. An LSTM's cell may grow far beyond 1."""
    return 1.0 if row.is_gate else max(1.0, float(np.quantile(np.abs(row.values), 0.95)))


def _colours(values: Array, is_gate: bool, limit: float) -> Array:
    colours = tint(values.clip(0 if is_gate else -limit, limit), limit)
    if is_gate:
        colours[..., :3] = OPEN
    return colours


def _listed(values: Array) -> object:
    return values.astype("float64").round(2).tolist()


def _arrow(x: float, y: float, to_x: float, to_y: float) -> Markup:
    turn = math.degrees(math.atan2(to_y - y, to_x - x))
    head = tag("path", d="M0,0l-6,3v-6z", class_="tf-head", transform=f"rotate({turn:.0f})")
    shaft = tag("path", d=f"M{x:.1f},{y:.1f}L{to_x:.1f},{to_y:.1f}", class_="tf-line")
    return shaft + moved(to_x, to_y, head)
