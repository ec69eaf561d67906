"""Draws what ops cost: a row for each, with a bar for its time and one for its memory."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, moved, rect, shorten, tag, text
from teachflow_widgets.prose import phase_name
from teachflow_widgets.translation import ptr, tr

MOST_ROWS = 20
WIDTH, ROW, BAR = 760, 22, 130
NAME, CALLS, TIME, SHARE, MEMORY = 36, 268, 344, 528, 602  # where each column is anchored
SIGNS = {"forward": "↓", "backward": "↑", "update": "↻"}


class Row(NamedTuple):
    op: str
    phase: str
    calls: int
    seconds: float
    bytes: int


def draw_costs(rows: Sequence[Row], seconds: float) -> Drawing:
    """`seconds` is all the time that passed, in ops and between them."""
    if not rows:
        return Drawing.of_words(tr("No op ran, so there is nothing to profile."))
    summary = tr("Time and memory of {count:,} calls, by op", count=sum(row.calls for row in rows))
    first = ptr("sort by", "Time")
    tables = {
        first: _table(sorted(rows, key=lambda row: -row.seconds), seconds),
        ptr("sort by", "Memory"): _table(sorted(rows, key=lambda row: -row.bytes), seconds),
        ptr("sort by", "Calls"): _table(sorted(rows, key=lambda row: -row.calls), seconds),
    }
    buttons = [
        tag("button", name, type="button", aria_pressed=str(name == first).lower())
        for name in tables
    ]
    panes = [
        tag("div", table.svg(summary), data_order=name, hidden=None if name == first else "")
        for name, table in tables.items()
    ]
    toolbar = tag("div", tag("span", tr("Sort by")), *buttons, class_="tf-toolbar tf-choices")
    controls = tag("div", *panes, toolbar, class_="tf-card")
    return Drawing(summary, tables[first], controls, ("controls.css", "costs.js"))


def _table(rows: list[Row], seconds: float) -> Picture:
    total = sum(row.seconds for row in rows)
    title = tr(
        "{time} in ops, of {all} in all", time=time_text(total), all=time_text(max(seconds, total))
    )
    parts = [text(title, 18, 28, "tf-title"), _phases(rows, total or 1)]
    parts.append(text(tr("op"), NAME, 100, "tf-note"))
    headings = [tr("calls"), tr("time"), tr("% of time"), tr("memory")]
    for heading, x in zip(headings, (CALLS, TIME, SHARE, MEMORY)):
        parts.append(text(heading, x, 100, "tf-note", "end"))
    parts.append(tag("path", d=f"M18 107H{WIDTH - 18}", class_="tf-grid"))
    slowest, largest = max(row.seconds for row in rows) or 1, max(row.bytes for row in rows) or 1
    shown, rest = rows[:MOST_ROWS], rows[MOST_ROWS:]
    for i, row in enumerate(shown):
        cells = [
            text(SIGNS[row.phase], 18, 15, "tf-sign"),
            text(shorten(row.op, 25), NAME, 15, "tf-name"),
            text(f"{row.calls:,}", CALLS, 15, "tf-number", "end"),
            text(time_text(row.seconds), TIME, 15, "tf-number", "end"),
            rect(TIME + 8, 5, max(1, BAR * row.seconds / slowest), 12, "tf-solid", 2),
            text(f"{row.seconds / (total or 1):.0%}", SHARE, 15, "tf-type tf-small", "end"),
            text(size_text(row.bytes), MEMORY, 15, "tf-number", "end"),
            rect(MEMORY + 8, 5, BAR * row.bytes / largest, 12, "tf-box", 2),
        ]
        parts.append(moved(0, 112 + ROW * i, *cells, class_=f"tf-{row.phase}"))
    bottom = 112 + ROW * len(shown)
    if rest:
        time, size = sum(row.seconds for row in rest), sum(row.bytes for row in rest)
        note = tr(
            "and {count} more: {time}, {size}",
            count=len(rest),
            time=time_text(time),
            size=size_text(size),
        )
        parts.append(text(note, NAME, bottom + 15, "tf-note"))
    return Picture(join(parts), WIDTH, bottom + ROW * bool(rest) + 12)


def _phases(rows: list[Row], total: float) -> Markup:
    """One bar, split among the forward pass, the backward pass and the updates."""
    parts: list[Markup] = []
    x = 18.0
    for phase in [phase for phase in SIGNS if any(row.phase == phase for row in rows)]:
        share = sum(row.seconds for row in rows if row.phase == phase) / total
        width = share * (WIDTH - 36)
        words = f"{SIGNS[phase]} {phase_name(phase)} {share:.0%}"
        label = text(words, 18 + 130 * len(parts), 70, "tf-small tf-tinted")
        bar = rect(x, 42, max(1, width - 2), 10, "tf-solid", 2)
        parts.append(tag("g", bar, label, class_=f"tf-{phase}"))
        x += width
    return join(parts)


def time_text(seconds: float) -> str:
    return _in_units(seconds * 1e6, ["µs", "ms", "s"])


def size_text(size: int) -> str:
    return _in_units(size, ["B", "kB", "MB", "GB", "TB"])


def _in_units(amount: float, units: list[str]) -> str:
    while amount >= 999.5 and len(units) > 1:
        amount, units = amount / 1000, units[1:]
    return f"{amount:{'.3g' if amount < 999.5 else ',.0f'}} {units[0]}"
