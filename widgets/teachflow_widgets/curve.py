"""How is a loss curve drawn fast enough to redraw while training? As a few lines of SVG.

However long the run, the picture has at most `MOST_POINTS` points.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from markupsafe import Markup

from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, tag, text
from teachflow_widgets.numbers import Array, number_text

WIDTH, HEIGHT = 640, 270
LEFT, RIGHT, TOP, BOTTOM = 62, WIDTH - 24, 56, HEIGHT - 42
MOST_POINTS = 300
SUMMARY = "Loss curve"  # the same from the first step to the last, as notebook tests require

Scale = Callable[[Array], Array]


def draw_curve(losses: Sequence[float]) -> Drawing:
    values = np.asarray(losses, dtype="float64")
    finite = np.isfinite(values)
    parts = [text("loss", 18, 28, "tf-title"), _status(values, finite)]
    if finite.any():
        parts.append(_plot(np.flatnonzero(finite) + 1, values[finite], len(values)))
    return Drawing(SUMMARY, Picture(join(parts), WIDTH, HEIGHT))


def _status(values: Array, finite: Array) -> Markup:
    if len(values) == 0:
        return text("No backward pass has run yet.", WIDTH / 2, HEIGHT / 2, "tf-note", "middle")
    progress = f"{number_text(values[0])} → {number_text(values[-1])}"
    status = text(progress, LEFT, 28, "tf-number")
    if finite.all():
        count = f"{len(values):,} step{'s' * (len(values) > 1)}"
        return status + text(count, RIGHT, 28, "tf-note", "end")
    first = int(finite.argmin())
    warning = f"{number_text(values[first])} at step {first + 1:,}: is the learning rate too high?"
    return status + text(warning, RIGHT, 28, "tf-note tf-tinted tf-alarm", "end")


def _plot(steps: Array, values: Array, count: int) -> Markup:
    values = values.clip(-1e300, 1e300)  # so that differences and sums stay finite
    low, high = float(values.min()), float(values.max())
    # When the loss falls a hundredfold, a plain axis would show little but the first steps.
    typical_low = np.quantile(values[:: 1 + len(values) // 1000], 0.1)
    logarithmic = low > 0 and high > 100 * typical_low
    ticks, to_y = _log_axis(low, high) if logarithmic else _plain_axis(low, high)

    def to_x(step: Array) -> Array:
        return np.interp(step, [0, count], [LEFT, RIGHT])

    parts = []
    for tick, y in zip(ticks, to_y(ticks)):
        parts.append(tag("path", d=f"M{LEFT},{y:.1f}H{RIGHT}", class_="tf-grid"))
        parts.append(text(f"{tick:.6g}", LEFT - 8, y + 3.5, "tf-type", "end"))
    marks = np.arange(0, count + 1, max(1, round(_round_step(count / 6))))
    for mark, x in zip(marks, to_x(marks)):
        parts.append(text(f"{mark:,}", x, BOTTOM + 16, "tf-type", "middle"))

    group = math.ceil(len(values) / MOST_POINTS)
    starts = np.arange(0, len(values), group)
    sizes = np.diff(starts, append=len(values))
    xs = to_x(np.add.reduceat(steps, starts) / sizes)
    ys = to_y(np.add.reduceat(values, starts) / sizes)
    curve = [tag("polyline", points=_points(xs, ys), class_="tf-curve")]
    curve.append(tag("circle", cx=xs[-1], cy=ys[-1], r=3.2, class_="tf-solid"))
    notes = ["log scale"] if logarithmic else []
    if group > 1:
        highs, lows = (to_y(pick.reduceat(values, starts)) for pick in (np.maximum, np.minimum))
        outline = f"{_points(xs, highs)} {_points(xs[::-1], lows[::-1])}"
        curve.append(tag("polygon", points=outline, class_="tf-band"))
        notes.append(f"mean and range of every {group:,} steps")
    parts.append(text("training step", LEFT, HEIGHT - 10, "tf-note"))
    parts.append(text(" · ".join(notes), RIGHT, HEIGHT - 10, "tf-note", "end"))
    return join([*parts, tag("g", *curve, class_="tf-forward")])


def _plain_axis(low: float, high: float) -> tuple[Array, Scale]:
    low = min(low, 0)
    high = high if high - low > 1e-300 else low + max(1, -low)
    step = _round_step((high - low) / 5)
    ticks = step * np.arange(math.floor(low / step), math.ceil(high / step) + 1)
    return ticks, lambda loss: np.interp(loss, ticks[[0, -1]], [BOTTOM, TOP])


def _log_axis(low: float, high: float) -> tuple[Array, Scale]:
    ends = math.floor(math.log10(low)), math.ceil(math.log10(high))
    powers = np.arange(ends[1], ends[0] - 1, -math.ceil((ends[1] - ends[0]) / 6))
    return 10.0**powers, lambda loss: np.interp(np.log10(loss), ends, [BOTTOM, TOP])


def _round_step(rough: float) -> float:
    """The smallest of 1, 2, 5, 10, 20, 50... (or 0.1, 0.2...) that is at least `rough`."""
    power = 10.0 ** math.floor(math.log10(rough))
    return next(digit * power for digit in (1, 2, 5, 10, 20) if digit * power >= rough)


def _points(xs: Array, ys: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist()))
