"""Draws a model over its data: as a curve for one feature, and as regions for two.

A class has a colour and a shape. Its region is where its score leads all the others.
"""

import math
from typing import Any

import numpy as np
from contourpy import contour_generator
from markupsafe import Markup

from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, tag, text
from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.translation import ptr, tr, translatable

WIDTH, HEIGHT = 320, 356
LEFT, RIGHT, TOP, BOTTOM = 46, WIDTH - 18, 42, 298
MOST_POINTS = 500
MOST_CLASSES = 8
_NO_NUMBERS = translatable("predictions are not finite")
_SHAPES = (  # each starts at the centre of its point
    "m-3.2,0a3.2,3.2 0 1 0 6.4,0a3.2,3.2 0 1 0-6.4,0",
    "m0,-4.2l4,7h-8z",
    "m-2.9,-2.9h5.8v5.8h-5.8z",
    "m0,-4.2l4.2,4.2l-4.2,4.2l-4.2,-4.2z",
    "m0,4.2l4,-7h-8z",
    "m-4.2,0l7,4v-8z",
    "m4.2,0l-7,4v-8z",
    "m-1.4,-4h2.8v2.6h2.6v2.8h-2.6v2.6h-2.8v-2.6h-2.6v-2.8h2.6z",
)
_RING = "m-6.5,0a6.5,6.5 0 1 0 13,0a6.5,6.5 0 1 0-13,0"


def span(values: Array) -> tuple[float, float]:
    """The range of an axis: that of the values, and a margin."""
    low, high = float(values.min()), float(values.max())
    margin = 0.08 * (high - low) or max(1, abs(low))
    return low - margin, high + margin


def draw_line(x: Array, y: Array, line: Array) -> Drawing:
    """`line` holds the predictions at even steps across `span(x)`."""
    parts = [text(ptr("a plot's title", "fit"), 18, 28, "tf-title"), _axes(x, y, "x", "y")]
    parts.append(_marks(_pixels(x, y)[_sample(len(x))], _SHAPES[0], class_="tf-input tf-solid"))
    low, high = span(y)
    if not np.isfinite(line).all():
        parts.append(_alarm(tr(_NO_NUMBERS)))
    elif line.min() > high or line.max() < low:
        parts.append(_alarm(tr("predictions are outside the plot")))
    else:
        heights = (BOTTOM + (line - low) / (high - low) * (TOP - BOTTOM)).clip(-1e4, 1e4)
        points = np.column_stack([np.linspace(LEFT, RIGHT, len(line)), heights])
        parts.append(_framed(tag("path", d=_path([points]), class_="tf-forward tf-curve")))
    parts.append(_note(tr("Dots are the data. The line is the model."), len(x)))
    return Drawing(tr("Fitted curve"), Picture(join(parts), WIDTH, HEIGHT))


def draw_boundary(x: Array, y: Array, predicted: Array, grid: Array) -> Drawing:
    """`predicted` is (samples, outputs). `grid` is (x₂, x₁, outputs), across their spans."""
    classes = np.unique(y)
    one_output = grid.shape[-1] == 1
    is_label = not one_output or len(classes) == 2
    if one_output:  # two sides, which meet halfway between the lowest y and the highest
        middle, reach = (y.max() + y.min()) / 2, np.ptp(y) or 1
        grid, predicted = (
            np.concatenate([middle - p, p - middle], axis=-1) / reach for p in (grid, predicted)
        )
        labels = (y > middle).astype(int)
        key = tr("line: prediction = {number}", number=number_text(middle, 3))
        sides = [ptr("a prediction", "below"), ptr("a prediction", "above")]
        names = [f"{c:.3g}" for c in classes] if is_label else sides
    else:
        labels, key = y.astype(int), tr("line: a tie")
        names = [str(number) for number in range(grid.shape[-1])]
    if len(names) > MOST_CLASSES:
        return Drawing.of_words(tr("At most {most} classes can be drawn.", most=MOST_CLASSES))

    parts = [
        text(ptr("a plot's title", "boundary"), 18, 28, "tf-title"),
        _axes(x[:, 0], x[:, 1], "x₁", "x₂"),
    ]
    pixels, shown = _pixels(x[:, 0], x[:, 1]), _sample(len(x))
    if np.isfinite(grid).all() and np.isfinite(predicted).all():
        parts += [_region(grid.clip(-1e30, 1e30), number) for number in range(len(names))]
        if is_label:
            wrong = predicted.argmax(axis=1) != labels
            right = tr("{right:,} of {all:,} right", right=np.sum(~wrong), all=len(y))
            parts.append(text(right, RIGHT, 28, "tf-number", "end"))
            parts.append(_marks(pixels[shown & wrong], _RING, class_="tf-ring", opacity="0.55"))
            key += " · " + tr("circled: wrong")
    else:
        parts.append(_alarm(tr(_NO_NUMBERS)))
    for number, name in enumerate(names):
        left = LEFT + 4 + number * min(64, 220 // len(names))
        points = np.vstack([pixels[shown & (labels == number)], [left, BOTTOM + 30]])
        parts.append(_marks(points, _SHAPES[number], class_=f"tf-sample tf-class-{number}"))
        parts.append(text(name, left + 8, BOTTOM + 33.5, "tf-label"))
    parts.append(_note(key, len(x)))
    return Drawing(tr("Decision boundary"), Picture(join(parts), WIDTH, HEIGHT))


def _region(grid: Array, number: int) -> Markup:
    """Where this class leads, in a shade that deepens with its lead."""
    lead = grid[..., number] - np.delete(grid, number, axis=-1).max(axis=-1)
    rows, columns = lead.shape
    across, up = np.linspace(LEFT, RIGHT, columns), np.linspace(BOTTOM, TOP, rows)
    contours = contour_generator(across, up, lead, line_type="Separate", fill_type="OuterOffset")
    style, parts = f"tf-class-{number}", []
    for level in (0, 0.4, 0.8):
        shapes = zip(*contours.filled(level, np.inf))
        rings = [ring for points, ends in shapes for ring in np.split(points, ends[1:-1])]
        parts.append(tag("path", d=_path(rings), class_=style, fill_opacity="0.11"))
    edge = _path(contours.lines(0))
    return join([*parts, tag("path", d=edge, class_="tf-ring tf-boundary")])


def _axes(across: Array, up: Array, across_name: str, up_name: str) -> Markup:
    parts = [tag("path", d=f"M{LEFT},{TOP}H{RIGHT}V{BOTTOM}H{LEFT}z", class_="tf-grid")]
    for tick in _ticks(*span(across)):
        at = np.interp(tick, span(across), [LEFT, RIGHT])
        parts.append(text(f"{tick:.5g}", at, BOTTOM + 14, "tf-type", "middle"))
    for tick in _ticks(*span(up)):
        at = np.interp(tick, span(up), [BOTTOM, TOP])
        parts.append(text(f"{tick:.4g}", LEFT - 5, at + 3.5, "tf-type", "end"))
    parts.append(text(across_name, RIGHT, BOTTOM + 30, "tf-name", "end"))
    return join([*parts, text(up_name, 6, (TOP + BOTTOM) / 2 - 12, "tf-name")])


def _ticks(low: float, high: float) -> Array:
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(digit * power for digit in (1, 2, 5, 10, 20) if 5 * digit * power >= high - low)
    return step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)


def _pixels(across: Array, up: Array) -> Array:
    xs, ys = np.interp(across, span(across), [LEFT, RIGHT]), np.interp(up, span(up), [BOTTOM, TOP])
    return np.column_stack([xs, ys])


def _sample(count: int) -> Array:
    """Which points are drawn. Every second one would miss a class if the labels alternate."""
    return np.random.default_rng(0).permutation(count) < MOST_POINTS


def _marks(points: Array, shape: str, **attributes: object) -> Markup:
    outline = "".join(f"M{x:.1f},{y:.1f}{shape}" for x, y in points.tolist())
    return tag("path", d=outline, **attributes)


def _path(lines: Any) -> str:
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in line.tolist()) for line in lines)


def _framed(content: Markup) -> Markup:
    """An inner <svg> cuts off whatever leaves it."""
    box = {"x": LEFT, "y": TOP, "width": RIGHT - LEFT, "height": BOTTOM - TOP}
    return tag("svg", content, viewBox=" ".join(map(str, box.values())), **box)


def _alarm(words: str) -> Markup:
    return text(words, RIGHT, 28, "tf-note tf-tinted tf-alarm", "end")


def _note(words: str, count: int) -> Markup:
    note = text(words, LEFT, HEIGHT - 8, "tf-note")
    if count > MOST_POINTS:
        drawn = tr("{count} points drawn", count=MOST_POINTS)
        note += text(drawn, RIGHT - 4, TOP + 13, "tf-note", "end")
    return note
