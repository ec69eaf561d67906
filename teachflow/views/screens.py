"""Shows a live run as a picture in a notebook, and as one line in a terminal."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any, Protocol

from teachflow.core.source import ipython_shell
from teachflow_widgets.translation import ptr, tr


class Run(Protocol):
    """What a screen reads of a live run."""

    name: Any
    losses: list[float]
    series: Any

    @property
    def curves(self) -> dict[str, list[float]]: ...
    @property
    def warnings(self) -> list[str]: ...
    def _drawing(self) -> Any: ...
    def _describe_(self) -> Any: ...
    def _last_words(self) -> Iterator[str]: ...


def screen_for(run: Run) -> Curve | ProgressLine:
    return Curve(run) if hasattr(ipython_shell(), "kernel") else ProgressLine(run)


class Curve:
    """An ordinary output and no widget, so a notebook that is saved meanwhile keeps the curve."""

    def __init__(self, run: Run) -> None:
        from IPython.display import display  # a script has no use for this slow import

        self._draw, self._describe = run._drawing, run._describe_
        self._output = display(self._draw().frame(), raw=True, display_id=True)

    def redraw(self) -> None:
        self._output.update(self._draw().frame(), raw=True)

    def finish(self) -> None:
        self._output.update(self._describe().drawing.output(), raw=True)


class ProgressLine:
    def __init__(self, run: Run) -> None:
        from tqdm import tqdm

        self._run = run
        self._line = tqdm(
            desc=run.name or ptr("a progress line", "training"),
            unit=ptr("a progress line", " steps"),
        )
        self._said: set[str] = set()

    def redraw(self) -> None:
        run = self._run
        if run.losses:
            latest = [f"{name} {points[-1][1]:.4g}" for name, points in run.series.items()]
            curves = run.curves if len(run.curves) > 1 else {tr("loss"): run.losses}
            words = ", ".join([*(f"{name} {xs[-1]:.4g}" for name, xs in curves.items()), *latest])
            self._line.set_postfix_str(words, refresh=False)
        self._line.update(len(run.losses) - self._line.n)
        for warning in run.warnings:
            trouble = re.split("[:：]", warning)[0]  # the numbers after it change with every step
            if trouble not in self._said:
                self._said.add(trouble)
                self._line.write(warning, file=sys.stderr)

    def finish(self) -> None:
        self.redraw()
        self._line.close()
        for words in self._run._last_words():
            print(words, file=sys.stderr)
