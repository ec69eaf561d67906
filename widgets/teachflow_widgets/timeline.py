"""Draws the memory of a run: the total at each op and, below it, a bar for each tensor's life."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from teachflow_widgets.costs import SIGNS, size_text
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import Shape, join, moved, rect, shape_text, shorten, tag, text
from teachflow_widgets.prose import phase_name, sentences
from teachflow_widgets.translation import ptr, tr, translatable

KINDS = {  # each with its colour, from the bottom of the chart up
    translatable("parameter"): "tf-parameter",
    translatable("optimizer state"): "tf-update",
    translatable("activation"): "tf-forward",
    translatable("gradient"): "tf-backward",
}
MOST_BARS, MOST_NAMED, MOST_STOPS = 3000, 40, 300
WIDTH, LEFT, PLOT = 760, 170, 570
TOP, FLOOR, BARS = 84, 194, 236  # the chart is between the first two, and the bars start below


class Bar(NamedTuple):
    name: str
    kind: str
    shape: Shape
    bytes: int
    born: int  # the number of an op
    last_used: int
    last_held: int


def draw_timeline(ops: Sequence[tuple[str, str]], bars: Sequence[Bar], ran: int) -> Drawing:
    """`ops` has the name and phase of the first of the ops that `ran`."""
    changes = np.zeros((len(ops) + 1, len(KINDS)), np.int64)
    for bar in bars:
        changes[[bar.born, bar.last_held + 1], [*KINDS].index(bar.kind)] += [bar.bytes, -bar.bytes]
    if not changes.any():
        return Drawing.of_words(tr("No op used an array, so there is no memory to draw."))
    held, step = changes.cumsum(axis=0)[:-1], PLOT / len(ops)  # [ops, kinds], and pixels an op
    totals = held.sum(axis=1)
    spans = np.array_split(np.arange(len(ops)), min(len(ops), MOST_STOPS))
    stops = [int(span[totals[span].argmax()]) for span in spans]  # the fullest of each span
    peak = stops[totals[stops].argmax()]
    readings: list[dict[str, Any]] = [
        {
            "x": round(LEFT + step * (op + 0.5), 1),
            "words": [
                tr(
                    "At op {number:,} of {all:,}, {op}: {size}",
                    number=op + 1,
                    all=len(ops),
                    op=shorten(ops[op][0]),
                    size=size_text(totals[op]),
                ),
                *(f"{tr(kind)} {size_text(size)}" for kind, size in zip(KINDS, held[op])),
            ],
        }
        for op in stops
    ]
    most = size_text(totals[peak])
    summary = tr("Tensors held at most {size}", size=most)
    if ran > len(ops):
        summary = tr(
            "Tensors held at most {size} in the first {shown:,} ops of {all:,}",
            size=most,
            shown=len(ops),
            all=ran,
        )
    rows, bottom = _rows(bars, step)
    x, line = LEFT + step * (peak + 0.5), f"M0 {TOP - 4}V{bottom - 26}"
    parts = [
        text(summary, 18, 28, "tf-title"),
        _legend(readings[stops.index(peak)]["words"]),
        _chart(held[stops], [LEFT + step * span[0] for span in spans]),
        _phases([phase for _, phase in ops], step),
        rows,
        moved(
            x,
            0,
            tag("path", d=line, class_="tf-ring"),
            text(tr("peak"), 0, TOP - 8, "tf-name", "middle"),
        ),
        moved(x, 0, tag("path", d=line, class_="tf-slot"), data_cursor=""),
    ]
    picture = Picture(join(parts), WIDTH, bottom)
    slider = tag("input", type="range", min=0, max=len(stops) - 1, value=stops.index(peak))
    toolbar = tag("div", tag("label", tr("Op"), slider), class_="tf-toolbar tf-choices")
    card = tag("div", picture.svg(summary), toolbar, class_="tf-card")
    return Drawing(summary, picture, card, ("controls.css", "timeline.js"), readings)


def _legend(words: Sequence[str]) -> Markup:
    parts = [
        tag(
            "text",
            words[0],
            x=WIDTH - 20,
            y=28,
            class_="tf-note",
            text_anchor="end",
            data_reading="",
        )
    ]
    for i, colour in enumerate(KINDS.values()):
        label = tag("text", words[i + 1], x=15, y=9, class_="tf-small tf-tinted", data_reading="")
        x = 18 + (0, 170, 380, 560)[i]
        parts.append(moved(x, 44, rect(0, 0, 10, 10, "tf-solid", 2), label, class_=colour))
    return join(parts)


def _chart(held: np.ndarray, starts: list[float]) -> Markup:
    """The kinds are piled up. The highest is drawn first, and each of the others in front of it."""
    tops, parts = held.cumsum(axis=1), []
    for colour, top in reversed([*zip(KINDS.values(), tops.T)]):
        heights = FLOOR - (FLOOR - TOP) * top / tops.max()
        stairs = "".join(f"V{y:.1f}H{x:.1f}" for y, x in zip(heights, [*starts[1:], LEFT + PLOT]))
        parts.append(
            tag("path", d=f"M{LEFT} {FLOOR}{stairs}V{FLOOR}Z", class_=f"tf-solid {colour}")
        )
    for size, y in [(tops.max(), TOP), (0, FLOOR)]:
        parts.insert(0, tag("path", d=f"M{LEFT} {y}h{PLOT}", class_="tf-grid"))
        parts.append(text(size_text(size), LEFT - 8, y + 4, "tf-type", "end"))
    return join([*parts, text(ptr("of memory", "total"), 18, (TOP + FLOOR) / 2 + 4, "tf-note")])


def _phases(phases: list[str], step: float) -> Markup:
    parts, x = [], float(LEFT)
    for phase, run in groupby(phases):
        width, words = step * len([*run]), f"{SIGNS[phase]} {phase_name(phase)}"
        words = words if width > 70 else SIGNS[phase]
        label = text(words, x + width / 2, FLOOR + 24, "tf-small tf-tinted", "middle")
        strip = rect(x, FLOOR + 6, width, 3, "tf-solid")
        parts.append(tag("g", strip, label if width > 10 else "", class_=f"tf-{phase}"))
        x += width
    return join(parts)


def _rows(bars: Sequence[Bar], step: float) -> tuple[Markup, float]:
    """The bars, by kind and then by birth, and where they end. A few have room for their names."""
    by_size = sorted(bars, key=lambda bar: -bar.bytes)
    shown = [bar for bar in by_size[:MOST_BARS] if 1000 * bar.bytes > by_size[0].bytes]
    scale = min(12 / shown[0].bytes, 280 / sum(bar.bytes for bar in shown))  # pixels a byte
    is_named, parts, y = len(shown) <= MOST_NAMED, [], float(BARS)
    for kind in [kind for kind in reversed(KINDS) if any(bar.kind == kind for bar in shown)]:
        labels = [] if is_named else [text(tr(kind), LEFT - 8, y + 9, "tf-small tf-tinted", "end")]
        held, used, top = "", "", y
        for bar in sorted((bar for bar in shown if bar.kind == kind), key=lambda bar: bar.born):
            thickness = max(scale * bar.bytes, 2 * is_named)
            row = 14 if is_named else thickness * (1.2 if thickness > 3 else 1)
            x = LEFT + step * bar.born
            edge = f"M{x:.1f} {y + (row - thickness) / 2:.2f}v{thickness:.2f}"
            held += f"{edge}H{LEFT + step * (bar.last_held + 1):.1f}v{-thickness:.2f}z"
            used += f"{edge}H{LEFT + step * (bar.last_used + 1):.1f}v{-thickness:.2f}z"
            if is_named:
                about = tag("title", f"{bar.name} {shape_text(bar.shape)}: {size_text(bar.bytes)}")
                name = text(shorten(bar.name, 24), LEFT - 8, y + 10, "tf-label", "end")
                labels.append(tag("g", about, name))
            y += row
        paths = tag("path", d=held, class_="tf-band"), tag("path", d=used, class_="tf-solid")
        parts.append(tag("g", *paths, *labels, class_=KINDS[kind], data_kind=kind))
        y = max(y, top + 12) + 8
    note = tr("Each bar is a tensor, thick if it is large, and pale after its last use.")
    if left_out := len(bars) - len(shown):
        note = sentences(note, tr("{count:,} smaller ones have no bar.", count=left_out))
    return join([*parts, text(note, 18, y + 12, "tf-note")]), y + 26
