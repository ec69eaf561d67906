"""Draws a loss curve as a few lines of SVG, which is fast enough to redraw while training.

The panels of a Chart stand one above another, and share the axis of steps.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from teachflow_widgets.chart import (
    Chart,
    Line,
    Panel,
    Role,
    Trend,
    loss_lines,
    loss_panel,
    troubles,
)
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, moved, shorten, tag, text, text_width
from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.prose import wrapped
from teachflow_widgets.translation import ntr, tr, translatable

WIDTH, HEIGHT = 640, 270  # with the loss alone
LEFT, TOP, BOTTOM = 62, 56, HEIGHT - 42
PANEL, ABOVE_PANEL = 104, 56  # the height of each further panel, and the room for its title
LABEL = 13  # from one line's label to the next
SUMMARY = translatable("Loss curve")  # the same at every step, as notebook tests require

# Colour says what is measured, as in the other views. Dashes and labels tell the lines apart.
COLOURS = {
    "loss": "tf-forward",
    "earlier": "tf-constant",
    "series": "tf-parameter",
    "gradient": "tf-backward",
    "update": "tf-update",
    "dead": "tf-forward",
}
DASHES = [(), (7, 3), (2, 2.5), (10, 3, 2, 3), (4, 5), (14, 3)]

Scale = Callable[[Any], Any]  # of one number, or of an array


def draw_curve(
    losses: Sequence[float],
    scores: Mapping[str, Sequence[tuple[int, float]]] | None = None,
    apart: Sequence[Trend] = (),
) -> Drawing:
    """`scores` are (step, value) pairs. "val_accuracy" shares a panel with "accuracy".

    If `losses` is a mixture of several, `apart` has each by itself.
    """
    trends = apart or [Trend(losses)]
    # Beside "val_loss", "loss" is the name of a score, in any language.
    lines = {"loss": loss_lines(trends, "loss" if scores and not apart else "")}
    for name, points in (scores or {}).items():
        measure = name.removeprefix("val_")
        if name != "loss":
            role: Role = "loss" if name == measure else "series"  # blue for the training data
            lines.setdefault(measure, []).append(Line.through(name, role, points))
    panels = [loss_panel(lines.pop("loss"), trends[0].group), *map(Panel, lines, lines.values())]
    return draw_chart(Chart(losses, panels, troubles(trends), len(losses), len(trends) > 1))


def draw_chart(chart: Chart, width: int = WIDTH, loss_height: int = BOTTOM - TOP) -> Drawing:
    labelled = [panel for panel in chart.panels if has_labels(panel)]
    widths = [text_width(_name(line), 10) for panel in labelled for line in panel.lines]
    right = width - round(max(widths) + 108 if widths else 24)
    marks = range(0, chart.steps + 1, max(1, round(_round_step(max(chart.steps, 1) / 5))))

    def to_x(step: Any) -> Any:
        return LEFT + step * ((right - LEFT) / max(chart.steps, 1))

    axis = join(text(f"{mark:,}", to_x(mark), 16, "tf-type", "middle") for mark in marks)
    parts, bottom, last_axis = [_status(chart, width)], 0, 0
    for panel in chart.panels:
        top = bottom + ABOVE_PANEL if bottom else TOP
        height = max(PANEL if bottom else loss_height, LABEL * len(panel.lines))
        is_empty = not any(len(line.values) for line in panel.lines)
        if is_empty and bottom:
            top += LABEL  # its title must clear the words under the last axis
        title = _heading(panel, width, top - 14) if bottom else text(tr("loss"), 18, 28, "tf-title")
        parts.append(title)
        bottom = top - 36 if is_empty and bottom else top + height
        if not is_empty:
            parts += _plot(panel, to_x, top, bottom, right)
            if panel is chart.panels[0] and chart.kept:
                parts.append(_kept(chart, to_x, top, bottom))
            parts.append(moved(0, bottom, axis))
            last_axis = bottom

    if last_axis:
        parts.append(text(tr("training step"), LEFT, last_axis + 31, "tf-note"))
    notes_at = bottom + 31 if len(chart.panels) == 1 else TOP - 12
    parts.append(text(_notes(chart.panels[0]), width - 24, notes_at, "tf-note", "end"))
    bottom += HEIGHT - BOTTOM
    for warning in chart.warnings:
        for row in wrapped(warning, 92 * width // WIDTH):
            parts.append(text(row, 18, bottom + 10, "tf-note tf-tinted tf-alarm"))
            bottom += 18
    return Drawing(tr(SUMMARY), Picture(join(parts), width, bottom + 6 * bool(chart.warnings)))


def has_labels(panel: Panel) -> bool:
    """The loss by itself needs none."""
    return [line.name for line in panel.lines] not in (["loss"], [tr("loss")])


def dashed(panel: Panel) -> Iterator[tuple[Line, tuple[float, ...]]]:
    """Each line with its dashes. Only a panel's first line is solid."""
    counts = Counter(earlier=2, series=sum(line.role == "loss" for line in panel.lines))
    for line in panel.lines:
        yield line, DASHES[counts[line.role] % len(DASHES)]
        counts[line.role] += 1


def _status(chart: Chart, width: int) -> Markup:
    losses = chart.losses
    if len(losses) == 0:
        return text(tr("No backward pass has run yet."), LEFT, 28, "tf-note")
    progress = "" if chart.several else f"{number_text(losses[0])} → {number_text(losses[-1])}"
    count = ntr("{n} step", "{n} steps", len(losses))
    return text(progress, LEFT, 28, "tf-number") + text(count, width - 24, 28, "tf-note", "end")


def _heading(panel: Panel, width: int, y: float) -> Markup:
    notes = text(_notes(panel), width - 24, y, "tf-note", "end")
    return text(shorten(panel.title, 60), 18, y, "tf-name") + notes


def _notes(panel: Panel) -> str:
    return " · ".join(filter(None, [tr("log scale") * panel.log_scale, panel.note]))


def _plot(panel: Panel, to_x: Scale, top: int, bottom: int, right: int) -> list[Markup]:
    ticks, to_share = _axis(panel, most=5 if bottom - top > PANEL else 4)

    def to_y(values: Array) -> Any:
        return bottom - to_share(values) * (bottom - top)

    levels = to_y(ticks).tolist()
    parts = [tag("path", d="".join(f"M{LEFT},{y:.1f}H{right}" for y in levels), class_="tf-grid")]
    for tick, y in zip(ticks.tolist(), levels):
        words = f"{tick:.0%}" if panel.is_share else f"{tick:.6g}"
        parts.append(text(words, LEFT - 8, y + 3.5, "tf-type", "end"))

    drawn = [(line, dashes) for line, dashes in dashed(panel) if len(line.values)]
    heights = [to_y(line.values) for line, _ in drawn]
    rows = _spread([float(ys[-1]) for ys in heights], top, bottom)
    for (line, dashes), ys, row in reversed(list(zip(drawn, heights, rows))):  # the first on top
        xs, pattern = to_x(line.steps), " ".join(map(str, dashes)) or None
        shapes = [tag("polyline", points=_points(xs, ys), class_="tf-curve")]
        shapes.append(tag("circle", cx=xs[-1], cy=ys[-1], r=3, class_="tf-solid"))
        if line.band and line.role == "loss":
            lows, highs = map(to_y, line.band)
            outline = f"{_points(xs, highs)} {_points(xs[::-1], lows[::-1])}"
            shapes.append(tag("polygon", points=outline, class_="tf-band"))
        if has_labels(panel):
            value = f"{line.last:.0%}" if panel.is_share else number_text(line.last, 3)
            shapes.append(tag("path", d=f"M{right + 10},{row:.1f}h22", class_="tf-curve"))
            shapes.append(text(f"{_name(line)}: {value}", right + 37, row + 3.5, "tf-label"))
        parts.append(tag("g", *shapes, class_=COLOURS[line.role], stroke_dasharray=pattern))
    return parts


def _kept(chart: Chart, to_x: Scale, top: int, bottom: int) -> Markup:
    """A ring on the curve for each step that was kept. One with no place there is a cross."""
    _, to_share = _axis(chart.panels[0], most=5 if bottom - top > PANEL else 4)
    marks = []
    for step in chart.kept:
        loss = chart.losses[step - 1]
        if math.isfinite(loss):
            y = bottom - float(to_share(np.array(loss))) * (bottom - top)
            mark = tag("circle", r=3, class_="tf-kept-step")
        else:
            y, mark = top, tag("path", d="M-3,-3l6,6m0,-6l-6,6", class_="tf-curve tf-alarm")
        marks.append(moved(to_x(step), y, mark, data_kept=step))
    return tag("g", *marks, class_="tf-forward", data_top=top, data_bottom=bottom)


def _name(line: Line) -> str:
    return shorten(line.name, 19)


def _spread(wanted: list[float], top: float, bottom: float) -> list[float]:
    """Labels as near to the ends of their lines as they can be without touching."""
    order = sorted(range(len(wanted)), key=wanted.__getitem__)
    rows, above = list(wanted), top - LABEL
    for rank, i in enumerate(order):
        lowest = bottom - LABEL * (len(order) - 1 - rank)
        rows[i] = above = min(max(wanted[i], above + LABEL), lowest)
    return rows


def _axis(panel: Panel, most: int) -> tuple[Array, Scale]:
    """The ticks, and how far up a value lies: from 0 to 1."""
    if panel.is_share:
        return np.array([0, 0.5, 1]), lambda share: share
    extent = np.concatenate([line.extent for line in panel.lines])
    low, high = float(extent.min()), float(extent.max())
    if panel.log_scale:
        return _log_axis(float(extent[extent > 0].min()), high, most + 1, has_zero=low <= 0)
    low = min(low, 0)
    high = high if high - low > 1e-300 else low + max(1, -low)
    step = _round_step((high - low) / most)
    ticks = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)
    return ticks, lambda values: np.interp(values, ticks[[0, -1]], [0, 1])


def _log_axis(low: float, high: float, most: int, has_zero: bool) -> tuple[Array, Scale]:
    """It has no place for 0, which gets a line of its own below the rest."""
    last = math.ceil(math.log10(high))
    first = min(math.floor(math.log10(low)), last - 1)
    stride = math.ceil((last - first) / most)
    ticks = 10.0 ** np.arange(last, first - 1, -stride)
    if has_zero:
        first, ticks = first - stride, np.append(ticks, 0)
    return ticks, lambda values: np.interp(np.log10(values.clip(5e-324)), [first, last], [0, 1])


def _round_step(rough: float) -> float:
    """The smallest of 1, 2, 5, 10, 20, 50... (or 0.1, 0.2...) that is at least `rough`."""
    power = 10.0 ** math.floor(math.log10(rough))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= rough)


def _points(xs: Array, ys: Array) -> str:
    pairs = np.column_stack([xs, ys]).ravel().tolist()
    return ("%.1f,%.1f " * len(xs) % tuple(pairs)).rstrip()  # twice as fast as f-strings
