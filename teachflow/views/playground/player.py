"""Connects the playground's buttons to its training.

Play is a task that takes a few steps, draws, and sleeps. While it sleeps the kernel is free, for a
click on Pause or for another cell.
"""

import asyncio
import math
import time
from collections.abc import Callable
from typing import Any, ClassVar

from teachflow.core.arguments import whole_number
from teachflow.core.errors import TeachflowError, UsageError
from teachflow.core.session import on_reset
from teachflow.core.source import users_lines
from teachflow.views.playground.predictions import Fit
from teachflow.views.playground.rates import NO_RATE
from teachflow.views.playground.training import Training
from teachflow.views.show import View, show
from teachflow.watching.recording import Recording
from teachflow_widgets.chart import Trend
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.playground import Panel, draw_runs, draw_still
from teachflow_widgets.prose import sentences
from teachflow_widgets.translation import tr, translatable

FRAME = 0.1  # seconds between pictures
LEAST_SLEEP = 0.03
SAVING = 1.0  # seconds between the pictures for a saved notebook, while it plays
MOST_EARLIER = 3
NOTHING_TO_RESET = translatable(
    "The step changes no parameter or variable of teachflow's, so Reset cannot undo it, and the "
    "stepper cannot either."
)


class Playground:
    """What `teachflow.playground` returns. Its methods do what its buttons do."""

    # One plays at a time: a cell that is run again must not leave its old playground training.
    _playing: ClassVar[dict["Playground", asyncio.Task[None]]] = {}

    def __init__(self, training: Training, fit: Fit | None) -> None:
        _pause_all()
        self._training, self._fit = training, fit
        self._panel: Panel | None = None
        self._problem, self._next_saving = "", 0.0
        self._trend = Trend(self.losses)
        self._earlier: dict[str, Trend] = {}  # the runs before a reset, by their rates
        self._drawings()  # so that a `predict` that cannot work fails now, in the student's cell

    @property
    def losses(self) -> list[float]:
        """One for each step since the start, or the last reset."""
        return self._training.losses

    @property
    def learning_rate(self) -> float | None:
        """The optimizer's own. It is None until the first step, unless it has been set."""
        return self._training.rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._training.set_rate(rate)
        self._redraw()

    def step(self, count: int = 1) -> None:
        """Pause, and train this many times."""
        count = whole_number("count", count, least=0)
        self._stop()
        try:
            for _ in range(count):
                self._training.step()
        finally:
            self._redraw()

    def reset(self) -> None:
        """Pause, and undo the steps: parameters, optimizer state and random streams go back.

        Your own variables, arrays and iterators stay as they are.
        """
        self._stop()
        if self.losses and self.learning_rate is not None:
            self._earlier.pop(self._training.name, None)
            runs = [*self._earlier.items(), (self._training.name, self._trend)]
            self._earlier = dict(runs[-MOST_EARLIER:])
        self._training.reset()
        self._trend = Trend(self.losses)
        self._redraw()

    def play(self) -> None:
        """Train in the background until it is paused."""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            raise UsageError("Playing needs a notebook.", "Here, call step(100).") from None
        _pause_all()
        self._problem = ""
        self._playing[self] = loop.create_task(self._keep_playing())
        self._redraw()

    def pause(self) -> None:
        if self in self._playing:
            self._stop()
            self._redraw()

    def next_step(self) -> Recording:
        """The coming step, for the stepper. `step` is called, and then undone as by `reset`."""
        return self._training.next_step()

    def _stop(self, problem: str = "") -> None:
        self._problem = problem
        if task := self._playing.pop(self, None):
            task.cancel()

    async def _keep_playing(self) -> None:
        while True:
            end = time.monotonic() + FRAME
            self._guarded(self._play_a_frame, end)
            await asyncio.sleep(max(end - time.monotonic(), LEAST_SLEEP))

    def _play_a_frame(self, end: float) -> None:
        goal = len(self.losses) + FRAME * (self._panel.speed if self._panel else math.inf)
        while self in self._playing:
            self._training.step()
            if self._training.trouble:
                self._stop()
            if len(self.losses) >= goal or time.monotonic() >= end:
                break
        self._redraw()

    def _guarded(self, action: Callable[..., object], *arguments: object) -> None:
        """A click or a task has no cell to fail in, so its error goes on the panel."""
        try:
            action(*arguments)
        except (Exception, KeyboardInterrupt, SystemExit) as error:
            self._stop(_in_words(error))
            if self._panel is None:
                raise
            self._redraw()

    def _drawings(self) -> list[Drawing]:
        return [*([self._training.in_context(self._fit.draw)] if self._fit else []), self._curve()]

    def _curve(self) -> Drawing:
        name = self._training.name
        others = {label: run for label, run in self._earlier.items() if label != name}
        return draw_runs(self._trend, name if others else tr("loss"), others, alone=not self._fit)

    def _redraw(self) -> None:
        if self._panel is None:
            return
        playing = self in self._playing
        try:
            drawings = self._drawings()
        except Exception as error:
            playing = False
            self._stop(self._problem or _in_words(error))
            drawings = [self._curve()]
        problem = self._problem or self._training.trouble
        self._panel.draw(drawings)
        self._panel.report(playing, len(self.losses), problem, self._hint())
        self._panel.show_rate(self.learning_rate, offered=not self._training.has_no_rate)
        self._panel.show_stepper(None)  # to keep it up to date would call `step` unasked
        if not playing or time.monotonic() >= self._next_saving:
            self._next_saving = time.monotonic() + SAVING
            self._panel.save(draw_still(drawings), len(self.losses), problem)

    def _hint(self) -> str:
        hints = {
            NO_RATE: self._training.has_no_rate,
            NOTHING_TO_RESET: self._training.changed_no_variable,
        }
        return sentences(*(tr(hint) for hint, holds in hints.items() if holds))

    def _pressed(self, control: str, value: Any) -> None:
        if control == "rate":
            self.learning_rate = value
        elif control == "stepper" and self._panel:
            if value:
                self.pause()
            self._panel.show_stepper(show(self.next_step()).drawing if value else None)
        else:
            getattr(self, control)()

    def _describe_(self) -> View:
        return View(draw_still(self._drawings()))

    def _ipython_display_(self) -> None:
        if self._panel is None:
            self._panel = Panel(self._listener())
        self._redraw()
        self._panel.display()

    def _listener(self) -> Callable[[str, Any], object]:
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            return lambda *press: self._guarded(self._pressed, *press)
        # A click may arrive on another thread. It must wait until no step and no cell is running.
        return lambda *press: loop.call_soon_threadsafe(self._guarded, self._pressed, *press)

    def __repr__(self) -> str:
        return f"<Playground at step {len(self.losses):,}>"


def _pause_all() -> None:
    for playground in list(Playground._playing):
        playground.pause()


def _in_words(error: BaseException) -> str:
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, TeachflowError):  # it names its own line
        return message
    return "\n  At ".join([message, *map(str, users_lines(error)[:3])])


on_reset.append(_pause_all)
