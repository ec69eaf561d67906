"""How can a loss curve follow a training loop that knows nothing about it?

    with live() as run:
        train()
    run.losses

Every backward pass starts from a loss, and an Observer sees it there.
"""

import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from teachflow.core.watch import LossObserver


class LiveRun(LossObserver):
    """Shows the losses as they come: as a curve in a notebook, as one line in a terminal."""

    def __enter__(self) -> Self:
        self._screen = _Curve(self.losses) if _in_notebook() else _ProgressLine(self.losses)
        self._next_redraw = 0.0
        return super().__enter__()

    def saw_loss(self, loss: float) -> None:
        super().saw_loss(loss)
        now = time.monotonic()
        if now >= self._next_redraw:
            self._screen.redraw()
            # Ten times a second, or less often if drawing would take over 5% of the time.
            self._next_redraw = now + max(0.1, 20 * (time.monotonic() - now))

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        self._screen.finish()

    def __repr__(self) -> str:
        return f"<Run of {len(self.losses)} training steps>"


def live() -> LiveRun:
    """Watch the loss of whatever trains inside `with live() as run:`, in any dialect."""
    return LiveRun()


class _Curve:
    def __init__(self, losses: Sequence[float]) -> None:
        # A script has no use for these imports, which take a second.
        from IPython.display import display

        from teachflow_widgets.curve import draw_curve
        from teachflow_widgets.live import LivePicture

        self._draw = partial(draw_curve, losses)
        self._widget = LivePicture(self._draw())
        self._output = display(self._widget, display_id=True)

    def redraw(self) -> None:
        self._widget.draw(self._draw())

    def finish(self) -> None:
        """A widget dies with its kernel, so leave a picture that lasts in its place."""
        self._output.update(self._draw().output(), raw=True)
        self._widget.close()


class _ProgressLine:
    def __init__(self, losses: Sequence[float]) -> None:
        from tqdm import tqdm

        self._losses = losses
        self._line = tqdm(desc="training", unit=" steps")

    def redraw(self) -> None:
        if self._losses:
            self._line.set_postfix_str(f"loss {self._losses[-1]:.4g}", refresh=False)
        self._line.update(len(self._losses) - self._line.n)

    def finish(self) -> None:
        self.redraw()
        self._line.close()


def _in_notebook() -> bool:
    shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")
