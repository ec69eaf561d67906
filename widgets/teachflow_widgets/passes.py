"""Draws a compiler's passes: a table of what each saves, above the graph that it changes."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from teachflow_widgets import walk
from teachflow_widgets.costs import size_text, time_text
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.graph.draw import draw_open
from teachflow_widgets.graph.model import Op
from teachflow_widgets.markup import join, moved, rect, shorten, tag, text
from teachflow_widgets.translation import ptr, tr

WIDTH, ROW, BAR = 720, 22, 96
COLUMNS = (230, 410, 600)  # where the numbers end


class Row(NamedTuple):
    name: str
    ops: int
    seconds: float | None  # None if it was not run
    bytes: int | None


class Frame(NamedTuple):
    row: int
    heading: str
    story: str
    ops: Sequence[Op] | None  # None if there are too many to draw


def draw_passes(rows: Sequence[Row], frames: Sequence[Frame], note: str) -> Drawing:
    summary = tr(
        "Ops before and after the passes: {before:,} and {after:,}",
        before=rows[0].ops,
        after=rows[-1].ops,
    )
    table = _table(rows)
    graphs = [
        Drawing.of_words(tr("Too many ops to draw.")).picture if f.ops is None else draw_open(f.ops)
        for f in frames
    ]
    controls = walk.frame(
        ptr("of a compiler", "Passes"),
        "tf-passes",
        walk.toolbar(len(frames)),
        walk.STORY,
        tag("div", table.svg(summary), class_="tf-savings"),
        tag("div", *(g.svg(f.story) for g, f in zip(graphs, frames)), class_="tf-canvas"),
        note=note,
    )
    width = max(WIDTH, graphs[-1].width)
    last = moved((width - graphs[-1].width) / 2, table.height, graphs[-1].elements)
    still = Picture(table.elements + last, width, table.height + graphs[-1].height)
    data = [(frame.row, frame.heading, frame.story) for frame in frames]
    return Drawing(summary, still, controls, (*walk.FILES, "passes.css", "passes.js"), data)


def _table(rows: Sequence[Row]) -> Picture:
    lines: list[list[Markup]] = [
        [rect(6, 0, WIDTH - 12, ROW, "tf-paper", 4), text(shorten(row.name, 22), 18, 15, "tf-name")]
        for row in rows
    ]
    headings = []
    columns = zip(*(row[1:] for row in rows))
    titles = [ptr("how many", "ops"), tr("time of a run"), tr("peak memory")]
    for title, x, amounts, words in zip(titles, COLUMNS, columns, (str, time_text, size_text)):
        if None in amounts:
            continue
        headings.append(text(title, x, 20, "tf-note", "end"))
        for line, amount in zip(lines, amounts):
            line.append(text(words(amount), x, 15, "tf-number", "end"))
            line.append(rect(x + 8, 5, max(1, BAR * amount / (max(amounts) or 1)), 12, "tf-box", 2))
    drawn = [
        moved(0, 27 + ROW * i, *line, class_="tf-forward", data_row=i)
        for i, line in enumerate(lines)
    ]
    return Picture(join(headings + drawn), WIDTH, 35 + ROW * len(rows))
