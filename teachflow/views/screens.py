"""Shows a live run as a picture in a notebook, and as one line in a terminal."""

from __future__ import annotations

import sys
from typing import Any, Protocol

from teachflow.core.source import ipython_shell


class Run(Protocol):
    """What a screen reads of a live run."""

    name: Any
    losses: list[float]
    series: Any

    @property
    def warnings(self) -> list[str]: ...
    def _drawing(self) -> Any: ...
    def _by_layer(self) -> Any: ...


def screen_for(run: Run) -> Curve | ProgressLine:
    return Curve(run) if hasattr(ipython_shell(), "kernel") else ProgressLine(run)


class Curve:
    """An ordinary output and no widget, so a notebook that is saved meanwhile keeps the curve."""

    def __init__(self, run: Run) -> None:
        from IPython.display import display  # a script has no use for this slow import

        self._draw = run._drawing
        self._output = display(self._draw().frame(), raw=True, display_id=True)

    def redraw(self) -> None:
        self._output.update(self._draw().frame(), raw=True)

    def finish(self) -> None:
        self._output.update(self._draw().output(), raw=True)


class ProgressLine:
    def __init__(self, run: Run) -> None:
        from tqdm import tqdm

        self._run = run
        self._line = tqdm(desc=run.name or "training", unit=" steps")
        self._said: set[str] = set()

    def redraw(self) -> None:
        run = self._run
        if run.losses:
            latest = [f"{name} {points[-1][1]:.4g}" for name, points in run.series.items()]
            words = ", ".join([f"loss {run.losses[-1]:.4g}", *latest])
            self._line.set_postfix_str(words, refresh=False)
        self._line.update(len(run.losses) - self._line.n)
        for warning in run.warnings:
            trouble = warning.partition(":")[0]  # the numbers after it change with every step
            if trouble not in self._said:
                self._said.add(trouble)
                self._line.write(warning, file=sys.stderr)

    def finish(self) -> None:
        self.redraw()
        self._line.close()
        for title, _, layers in self._run._by_layer():
            if latest := [(points[-1][1], name) for name, points in layers.items()]:
                ends = [f"{value:.3g} in {name}" for value, name in (min(latest), max(latest))]
                print(f"{title}: {' to '.join(dict.fromkeys(ends))}", file=sys.stderr)
