"""`live()`, a loss curve that follows an unchanged training loop.

>>> import teachflow as flow
>>> w, optimizer = flow.Parameter(0.0), flow.optimizers.SGD(0.25)
>>> with live() as run:
...     for _ in range(3):
...         optimizer.minimize((w - 4) ** 2)
>>> run.losses
[16.0, 4.0, 1.0]

Every backward pass starts from a loss, and a LossObserver hears of it there. That is also the
moment to call the user's functions, to measure the layers (`watching/health.py`), to redraw
(`screens.py`) and to write for TensorBoard (`tensorboard.py`).
"""

from __future__ import annotations

import math
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from teachflow.core.arguments import whole_number
from teachflow.core.errors import TeachflowError, UsageError, WrongTypeError
from teachflow.core.grouping import Objective, within
from teachflow.core.history import tracking
from teachflow.core.journal import undone
from teachflow.core.source import users_lines
from teachflow.core.tape import tapes
from teachflow.core.watch import attached
from teachflow.files.reading import AnyPath
from teachflow.files.tensorboard import entry
from teachflow.views.curves import apart
from teachflow.views.screens import screen_for
from teachflow.views.tensorboard import Board
from teachflow.watching.health import Health, Measures
from teachflow.watching.losses import LossObserver, unobserved
from teachflow.watching.recording import Recording
from teachflow_kernels.arrays import Array
from teachflow_widgets.chart import (
    MOST_LOSSES,
    Chart,
    Line,
    Panel,
    Role,
    Trend,
    layer_panel,
    loss_lines,
    loss_panel,
    troubles,
)
from teachflow_widgets.prose import listed
from teachflow_widgets.translation import ptr, tr

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from teachflow.views.show import View
    from teachflow.views.travel import History
    from teachflow_widgets.drawing import Drawing

MOST_SERIES, MOST_EARLIER = 8, 4


class LiveRun(LossObserver):
    """What `live` has seen. `losses` has a number for each step, and `curves` sorts them by loss.

    `series`, `gradients`, `updates` and `dead_units` each map a name to (step, value) pairs.
    """

    def __init__(
        self,
        functions: Mapping[str, Callable[[], Any]],
        every: int | None,
        name: str,
        earlier: Sequence[LiveRun],
        log_scale: bool | None,
        measured: dict[str, bool],
        tensorboard: AnyPath | None = None,
        keep_steps: bool = False,
    ) -> None:
        super().__init__()
        self.name = name
        self.series: Measures = {}
        self._functions, self._every, self._measured = dict(functions), every, measured
        self._earlier, self._log_scale = earlier, log_scale
        self._trend, self._health = Trend(self.losses), Health(**measured)
        self._apart: list[Trend] = []
        self.gradients, self.updates = self._health.gradients, self._health.updates
        self.dead_units = self._health.dead_units
        self._board = None if tensorboard is None else Board(tensorboard, self._health)
        self._history: History | None = None
        if keep_steps:
            from teachflow.views import travel  # which imports the libraries that draw

            self._history = travel.History()

    @property
    def warnings(self) -> list[str]:
        """A sentence for a loss that diverges or leaps, and one if a parameter gets no gradient."""
        sentences = troubles(self._trends())
        # One step may have a gradient of 0 by chance, so wait for three if there will be three.
        patience = 3 if self in attached.get() else min(3, max(1, self._health.steps_measured))
        if (names := self._health.starved(patience)) and self.losses[-1:] != [0]:
            sentences.append(_no_gradient(names))
        return sentences

    @property
    def kept_steps(self) -> list[int]:
        """Those that `keep_steps=True` has kept, counted from 1 as on the curve."""
        return list(self._history.keeper.kept) if self._history else []

    def recording(self, step: int) -> Recording:
        """A kept step, as `record()` would have given it. It shows itself as a stepper."""
        if not self._history:
            raise UsageError("This run has kept no steps.", "Write live(keep_steps=True).")
        return self._history.recording(whole_number("step", step))

    def log(self, name: str, value: Any) -> None:
        """Add a point to the series of this name, at the present step."""
        self._add(name, len(self.losses), value)

    def log_images(self, name: str, pictures: Any) -> None:
        """Give TensorBoard these [batch, channels, height, width], at the present step."""
        if not self._board:
            raise UsageError("Images go only to TensorBoard.", "Write live(tensorboard='logs').")
        self._board.write(len(self.losses), [entry("image", name, pictures)])

    def figure(self) -> Figure:
        """The panels as a matplotlib figure: `run.figure().savefig("run.pdf")`."""
        from teachflow_widgets.figure import draw_figure

        return draw_figure(self._chart())

    def __enter__(self) -> Self:
        if self in attached.get():
            raise UsageError("This run is being watched already.", "Call live() for another.")
        self._screen, self._next_redraw = screen_for(self), 0.0
        self._context = copy_context()  # losses arrive inside a kernel, which has its own
        self._health.turn(len(self.losses), next_is_due=True)
        self._health.__enter__()
        if self._history:
            self._history.keeper.__enter__()
        return super().__enter__()

    def saw_loss(self, loss: Array, objective: Objective) -> None:
        done = len(self.losses)  # this step has changed no weight yet
        super().saw_loss(loss, objective)
        curve = self._curve_of(objective)
        if self._history:
            self._history.add(curve)
        if self._board:
            name = "loss" if curve is self._curves[0] else f"loss/{curve.name}"
            self._board.scalar(done + 1, name, self.losses[-1])
        self._health.turn(done + 1, self._layers_are_due(done + 1))
        if self._functions and self._is_due(done):
            self._context.run(self._evaluate, done)
        now = time.monotonic()
        if now >= self._next_redraw:
            self._context.run(self._screen.redraw)
            # Ten times a second, or less often if drawing would take over 1% of the time.
            self._next_redraw = now + max(0.1, 100 * (time.monotonic() - now))

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self._health.__exit__()
        if self._history:
            self._history.keeper.__exit__()
        completed = not any(exception)
        try:
            if self._history:
                self._history.keeper.finish()
            self._health.finish(completed)
            if completed and self.losses:
                self._evaluate(len(self.losses))
        finally:
            self._screen.finish()

    def _is_due(self, done: int) -> bool:
        """Unless told: after 0, 1, 3, 6, 10... steps, so that a long run pays ever less."""
        if self._every:
            return done % self._every == 0
        return math.isqrt(8 * done + 1) ** 2 == 8 * done + 1

    def _layers_are_due(self, done: int) -> bool:
        """If only to see that every parameter gets a gradient: after 0, 1, 2, 4, 8... steps."""
        asked = self._board or any(self._measured.values())
        return self._is_due(done) if asked else done.bit_count() == 1

    def _evaluate(self, step: int) -> None:
        for name, function in self._functions.items():
            with _aside(name):
                value = function()
            self._add(name, step, value)

    def _add(self, name: str, step: int, value: Any) -> None:
        _check_series([*self._functions, *self.series, name])
        number = _one_number(name, value)
        self.series.setdefault(name, []).append((step, number))
        if self._board:
            self._board.scalar(step, f"series/{name}", number)

    def _by_layer(self) -> Iterator[tuple[str, Role, Measures]]:
        if self._measured["gradients"]:
            yield tr("gradient size"), "gradient", self.gradients
        if self._measured["updates"]:
            yield tr("update ÷ weight"), "update", self.updates
        if self._measured["dead_units"]:
            yield tr("dead ReLUs"), "dead", self.dead_units

    def _trends(self) -> list[Trend]:
        if len(self._apart) < len(self._curves) > 1:
            self._apart += apart(self)[len(self._apart) :]
        return self._apart or [self._trend]

    def _chart(self) -> Chart:
        runs = [
            (_shown(run.name) or tr("earlier run {number}", number=n), run)
            for n, run in enumerate(self._earlier, 1)
        ]
        trends = self._trends()
        several = len(trends) > 1
        own = _shown(self.name) or tr("this run") * bool(runs)
        losses = loss_lines(trends, "" if several else own)
        others = []
        for name, points in self.series.items():
            lines = [Line.through(_shown(name), "series", points)]
            if re.search("loss|cost|损失", name, re.IGNORECASE):
                losses += lines
                continue
            for label, run in runs:
                if name in run.series:
                    lines.append(Line.through(label, "earlier", run.series[name]))
            others.append(Panel(_shown(name), lines))
        losses += [x for label, run in runs for x in loss_lines(run._trends(), label, "earlier")]
        first = loss_panel(losses, trends[0].group, self._log_scale)
        if len(trends) > MOST_LOSSES:
            note = tr("the first {count} of {total} losses", count=MOST_LOSSES, total=len(trends))
            first = replace(first, note=note)
        panels = [first, *others]
        panels += [layer_panel(*measure) for measure in self._by_layer()]
        steps = max(len(run.losses) for run in (self, *self._earlier))
        return Chart(self.losses, panels, self.warnings, steps, several)

    def _drawing(self) -> Drawing:
        from teachflow_widgets.curve import draw_chart

        return draw_chart(self._chart())

    def _describe_(self) -> View:
        from teachflow.views.show import View

        return View(self._history.draw(self._chart()) if self._history else self._drawing())

    def _last_words(self) -> Iterator[str]:
        """For a terminal: the range of each measure by layer, and the steps that were kept."""
        for title, _, layers in self._by_layer():
            if latest := [(points[-1][1], name) for name, points in layers.items()]:
                low, high = (
                    tr("{value:.3g} in {layer}", value=value, layer=name)
                    for value, name in (min(latest), max(latest))
                )
                span = low if low == high else tr("{lowest} to {highest}", lowest=low, highest=high)
                yield tr("{measure}: {range}", measure=title, range=span)
        if self._history:
            yield self._history.summary()

    def __repr__(self) -> str:
        return f"<Run of {len(self.losses)} training steps>"


def live(
    series: Mapping[str, Callable[[], Any]] | None = None,
    *,
    every: int | None = None,
    name: str = "",
    earlier: LiveRun | Sequence[LiveRun] = (),
    log_scale: bool | None = None,
    gradients: bool = False,
    updates: bool = False,
    dead_units: bool = False,
    tensorboard: AnyPath | None = None,
    keep_steps: bool = False,
) -> LiveRun:
    """Watch whatever trains inside `with live() as run:`, in any dialect.

    `series` names functions that each return a number to plot, such as the test loss. They are
    called, and the layers are measured, `every` so many steps. `earlier` runs are drawn too, each
    under its `name`. `gradients`, `updates` and `dead_units` each add a panel, by layer.
    `tensorboard` names a folder that gets all of it too, with histograms of the parameters.
    `keep_steps` records some steps, the worst spike among them, to be opened from the curve.
    """
    series = {} if series is None else series
    if not isinstance(series, Mapping) or not all(map(callable, series.values())):
        raise WrongTypeError(
            "live needs a dict from names to functions, which it calls while training goes on.",
            "Write live({'test loss': test_loss}), with no brackets after the function's name.",
        )
    _check_series(list(series))
    runs: list[Any] = list(earlier) if isinstance(earlier, list | tuple) else [earlier]
    if len(runs) > MOST_EARLIER or not all(isinstance(run, LiveRun) for run in runs):
        raise WrongTypeError(
            f"earlier takes a run, or a list of up to {MOST_EARLIER}.",
            "Keep one with `with live(name='slow') as slow:`, and then pass earlier=slow.",
        )
    if not isinstance(name, str):
        raise WrongTypeError(f"A run's name is a string, not {name!r:.40}.")
    measured = {"gradients": gradients, "updates": updates, "dead_units": dead_units}
    switches = {"log_scale": log_scale is not None and log_scale, "keep_steps": keep_steps}
    for option, value in (measured | switches).items():
        if not isinstance(value, bool):
            raise WrongTypeError(f"{option} is True or False, not {value!r:.40}.")
    every = None if every is None else whole_number("every", every)
    return LiveRun(series, every, name, runs, log_scale, measured, tensorboard, keep_steps)


@contextmanager
def _aside(name: str) -> Iterator[None]:
    """Step out of the backward pass under way. No tape or view notices, and no state changes."""
    try:
        with (
            tapes.emptied(),
            unobserved(),
            undone(),
            tracking(True),
            within(phase="forward", layer="", operator=None),
        ):
            yield
    except Exception as error:
        raise _blamed_on(name, error) from error


def _blamed_on(name: str, error: Exception) -> TeachflowError:
    """Otherwise the op that was running, `seed_gradient`, would take the blame."""
    if isinstance(error, TeachflowError):
        refusal = UsageError(f"The series {name!r} failed. {error.problem}", error.fix)
    else:
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        refusal = UsageError(f"The series {name!r} failed. {cause}", "Try its function alone.")
    refusal.written_at = next(iter(users_lines(error)), refusal.source)
    return refusal


def _shown(name: str) -> str:
    """A name that a lesson's code gives is translated as a figure's label is."""
    return ptr("figure", name)


def _check_series(names: list[Any]) -> None:
    if not all(isinstance(name, str) and name for name in names):
        raise WrongTypeError("A series has a string for a name.", "Write run.log('accuracy', 0.9).")
    if len(set(names)) > MOST_SERIES:
        raise UsageError(
            f"A run can show {MOST_SERIES} series, and {names[-1]!r:.40} is one too many.",
            "Use the same name for every point of a series.",
        )


def _one_number(name: str, value: Any) -> float:
    while isinstance(value, list | tuple) and len(value) == 1:  # as an Executor returns it
        value = value[0]
    value = value.numpy() if hasattr(type(value), "numpy") else value
    value = value.item() if getattr(value, "size", None) == 1 else value
    if isinstance(value, int | float):
        return float(value)
    given = f"shape {list(value.shape)}" if hasattr(value, "shape") else f"{value!r:.40}"
    refusal = WrongTypeError(
        f"The series {name!r} needs one number at a time, but got {given}.",
        "End its function with `return`, and take the mean if there are several.",
    )
    refusal.written_at = refusal.source
    raise refusal


def _no_gradient(names: list[str]) -> str:
    if len(names) == 1:
        return tr(
            "{name} gets no gradient, so it cannot learn. Does the loss depend on it?",
            name=names[0],
        )
    if len(names) > 3:
        names = [*names[:2], ptr("parameters", "{count} more", count=len(names) - 2)]
    return tr(
        "{some} and {last} get no gradient, so they cannot learn. "
        "Does the loss depend on them, and not only through zeros or dead units?",
        some=listed(names[:-1]),
        last=names[-1],
    )
