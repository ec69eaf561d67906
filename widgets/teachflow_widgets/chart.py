"""What the picture of a training run holds: panels of lines, and a sentence for each trouble.

`curve.py` draws a Chart as SVG, and `figure.py` with matplotlib. However long the run, a line has
at most `MOST_POINTS` points.
"""

import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.prose import sentences
from teachflow_widgets.spikes import Spikes
from teachflow_widgets.translation import ptr, tr, translatable

MOST_POINTS, MOST_LOSSES = 300, 6
MOST_LAYERS, MOST_LAYER_POINTS = 6, 60

Points = Sequence[tuple[int, float]]  # (step, value)
Role = Literal["loss", "earlier", "series", "gradient", "update", "dead"]


@dataclass(frozen=True)
class Line:
    name: str
    role: Role
    steps: Array
    values: Array  # all finite
    last: float  # which need not be
    band: tuple[Array, Array] | None = None  # the lowest and highest that each value stands for

    @classmethod
    def through(cls, name: str, role: Role, points: Points, most: int = MOST_POINTS) -> "Line":
        """Evenly picked points, and always the last."""
        steps, values = np.array(points[:: -math.ceil(len(points) / most)][::-1]).T
        finite = np.isfinite(values)
        return cls(name, role, steps[finite], values[finite].clip(-1e300, 1e300), points[-1][1])

    @property
    def extent(self) -> Array:
        return np.concatenate(self.band) if self.band else self.values


@dataclass(frozen=True)
class Panel:
    title: str
    lines: Sequence[Line]
    log_scale: bool = False
    note: str = ""
    is_share: bool = False  # from 0% to 100%


@dataclass(frozen=True)
class Chart:
    losses: Sequence[float]
    panels: Sequence[Panel]  # the first is the loss
    warnings: Sequence[str]
    steps: int  # where the axis ends
    several: bool = False  # whether `losses` is a mixture, as a GAN's is
    kept: Sequence[int] = ()  # steps to mark


class Trend:
    """Follows a growing list of losses. Each is read once, so a redraw never gets slower.

    If it takes turns with other losses, it has a `name`, and `steps` has the step of each number.
    """

    def __init__(
        self, losses: Sequence[float], steps: Sequence[int] | None = None, name: str = ""
    ) -> None:
        self.losses, self.name = losses, name
        self._steps = range(1, sys.maxsize) if steps is None else steps
        self._start()

    def _start(self) -> None:
        self.group, self._read = 1, 0  # how many steps make a point
        self._spikes = Spikes()
        self._first_steps = np.empty(0, "int64")  # of each group, counted from 0
        self._sums = np.empty((3, 0))  # of each group's finite losses: count, steps, values
        self._lows = self._highs = np.empty(0)

    def line(self, name: str, role: Role) -> Line:
        self._catch_up()
        kept = self._sums[0] > 0
        steps, values = self._sums[1:, kept] / self._sums[0, kept]
        band = (self._lows[kept], self._highs[kept]) if self.group > 1 else None
        return Line(name, role, steps, values, self.losses[-1] if self._read else math.nan, band)

    def divergence(self) -> str | None:
        """A sentence, if the loss is no longer finite or has grown a hundredfold, or once leapt."""
        self._catch_up()
        loss = ptr("a loss", "{name}", name=self.name) if self.name else tr("The loss")
        first_bad = self._spikes.first_bad
        end = self._read if first_bad is None else first_bad
        first = sorted(map(abs, self.losses[: min(end, 5)]))
        # Noise is no divergence, so it takes several high losses, and several to compare with.
        usual = max(first[(len(first) - 1) // 2], 0.01) if first else math.inf
        if first_bad is not None:
            grew = end > 0 and abs(self.losses[end - 1]) > 100 * usual
            advice = tr(_TOO_HIGH) if grew else tr("check_numerics() finds the op that made it.")
            bad, step = number_text(self.losses[end]), self._steps[end]
            event = tr("{loss} became {bad} at step {step:,}.", loss=loss, bad=bad, step=step)
            return sentences(event, advice)
        if first and min(self.losses[-2:]) > 100 * usual:
            start, now = number_text(self.losses[0], 3), number_text(self.losses[-1], 3)
            event = tr(
                "{loss} is diverging: it has grown from {start} to {now}.",
                loss=loss,
                start=start,
                now=now,
            )
            return sentences(event, tr(_TOO_HIGH))
        if (spike := self._spikes.worst) and spike.is_remarkable and spike.is_over:
            return tr(
                "{loss} had a spike: it rose from about {level} to {height} at step {step:,}, "
                "and fell back. Was that batch unusual?",
                loss=loss,
                level=number_text(spike.level, 3),
                height=number_text(spike.height, 3),
                step=self._steps[spike.peak],
            )
        return None

    def _catch_up(self) -> None:
        if len(self.losses) < self._read:  # somebody has emptied the list
            self._start()
        new = np.asarray(self.losses[self._read :], "float64")
        if len(new) == 0:
            return
        steps, finite = self._read + np.arange(len(new)), np.isfinite(new)
        places = np.asarray(self._steps[self._read : self._read + len(new)])
        for loss in new.tolist():
            self._spikes.add(loss)
        self._read += len(new)
        while self._read > self.group * MOST_POINTS:
            self.group *= 2

        # Each new loss is a group of one. Then all that belong to the same point are merged.
        new = np.where(finite, new, 0).clip(-1e300, 1e300)  # so that sums stay finite
        first_steps = np.append(self._first_steps, steps)
        starts = np.flatnonzero(np.diff(first_steps // self.group, prepend=-1))
        sums = np.append(self._sums, [finite, places * finite, new], axis=1)
        lows = np.append(self._lows, np.where(finite, new, np.inf))
        highs = np.append(self._highs, np.where(finite, new, -np.inf))
        self._first_steps, self._sums = first_steps[starts], np.add.reduceat(sums, starts, axis=1)
        self._lows = np.minimum.reduceat(lows, starts)
        self._highs = np.maximum.reduceat(highs, starts)


_TOO_HIGH = translatable("Is the learning rate too high?")


def loss_lines(trends: Sequence[Trend], run: str = "", role: Role = "loss") -> list[Line]:
    """A line for each loss of one run."""
    names = [" ".join(filter(None, [run, trend.name])) or tr("loss") for trend in trends]
    return [trend.line(name, role) for trend, name in zip(trends[:MOST_LOSSES], names)]


def troubles(trends: Sequence[Trend]) -> list[str]:
    return [sentence for trend in trends if (sentence := trend.divergence())]


def loss_panel(lines: Sequence[Line], group: int, log_scale: bool | None = None) -> Panel:
    """The losses of this run and others. With `log_scale=None`, their range decides."""
    drawn = [line for line in lines if len(line.values)]
    extent = np.concatenate([line.extent for line in drawn] or [np.zeros(1)])
    if log_scale is None and extent.min() > 0:
        # When the loss falls a hundredfold, a plain axis would show little but the first steps.
        typical_low = min(np.sort(line.values)[len(line.values) // 10] for line in drawn)
        log_scale = extent.max() > 100 * typical_low
    note = tr("mean and range of every {count:,} steps", count=group) if group > 1 else ""
    return Panel(tr("loss"), lines, bool(log_scale and extent.max() > 0), note)


def layer_panel(title: str, role: Role, layers: Mapping[str, Points]) -> Panel:
    """A line for each layer. Of many, the ends, the extremes, and some in between."""
    names = list(layers)
    note = (
        "" if names else tr("no ReLU has run") if role == "dead" else tr("nothing measured so far")
    )
    if len(names) > MOST_LAYERS:
        latest = np.array([points[-1][1] for points in layers.values()])
        spaced = [len(names) * quarter // 4 for quarter in (2, 1, 3)]
        extremes = int(latest.argmin()), int(latest.argmax())
        wanted = [0, len(names) - 1, *extremes, *spaced, *range(len(names))]
        note = tr(
            "{shown} of {all} layers, with the lowest and the highest",
            shown=MOST_LAYERS,
            all=len(names),
        )
        names = [names[i] for i in sorted(list(dict.fromkeys(wanted))[:MOST_LAYERS])]
    lines = [Line.through(name, role, layers[name], MOST_LAYER_POINTS) for name in names]
    if lines and not any(len(line.values) for line in lines):
        note = tr("all NaN or infinite")
    log_scale = role != "dead" and any((line.values > 0).any() for line in lines)
    return Panel(title, lines, log_scale, note, is_share=role == "dead")
