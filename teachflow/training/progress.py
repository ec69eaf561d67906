"""The progress bar of `fit`: a bar for each epoch, which gives way to a line with its scores."""

import sys
from collections.abc import Sized
from contextlib import suppress
from typing import Any

from teachflow.training.callbacks import Callback
from teachflow.training.loop import Run

_MOST_LINES = 20  # about so many epochs of a long run get one


class Progress(Callback):
    def __init__(self, epochs: int, data: Any) -> None:
        from tqdm import tqdm  # which is slow to import

        self._tqdm, self._epochs, self._size = tqdm, epochs, None
        self._bar: Any = None
        with suppress(TypeError):  # a filtered Dataset has no length
            self._size = len(data) if isinstance(data, Sized) else None

    def on_epoch_begin(self, run: Run) -> None:
        # A notebook would store a widget, so there too the bar is text that the line overwrites.
        in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
        where = {"file": sys.stdout, "position": 0} if in_notebook else {"disable": None}
        # An epoch that takes under a second needs no bar.
        self._bar = self._tqdm(
            desc=self._title(run), total=self._size, unit=" steps", leave=False, delay=1, **where
        )

    def on_step_end(self, run: Run) -> None:
        self._bar.set_postfix_str(f"loss {run.losses[-1]:.4g}", refresh=False)
        self._bar.update()

    def on_epoch_end(self, run: Run) -> None:
        self._size, every = run.step_in_epoch, -(-self._epochs // _MOST_LINES)
        if run.epoch in (1, self._epochs) or run.stopped or not run.epoch % every:
            scores = "".join(f"  {name} {values[-1]:.4f}" for name, values in run.scores.items())
            self._tqdm.write(self._title(run) + scores)  # above the line of a `live()`

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _title(self, run: Run) -> str:
        return f"epoch {run.epoch:{len(str(self._epochs))}}/{self._epochs}"
