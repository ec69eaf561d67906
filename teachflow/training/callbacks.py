"""Callbacks for `fit`: stopping early, saving checkpoints, and the progress bar."""

import math
from collections.abc import Sized
from contextlib import suppress
from typing import Any

from teachflow.core.arguments import non_negative, one_of, whole_number
from teachflow.core.errors import UsageError
from teachflow.files.reading import AnyPath, to_path
from teachflow.files.writing import check_writable
from teachflow.training.checkpoints import save_checkpoint
from teachflow.training.loop import Callback, Run

__all__ = ["Callback", "Checkpoint", "EarlyStopping", "Run"]


class Best:
    """The best score so far. With the mode "auto", a loss or an error should fall."""

    def __init__(self, monitor: str, mode: str = "auto", min_delta: float = 0.0) -> None:
        self.monitor, self.min_delta = monitor, non_negative("min_delta", min_delta)
        if one_of("mode", mode, ["auto", "min", "max"]) == "auto":
            falls = any(word in monitor.lower() for word in ("loss", "error", "mae", "mse"))
            if not falls and "acc" not in monitor.lower():
                raise UsageError(f"Should {monitor!r} rise or fall?", "Pass mode='max' or 'min'.")
            mode = "min" if falls else "max"
        self.sign = 1 if mode == "max" else -1
        self.restart()

    def restart(self) -> None:
        self.score, self.waited = -self.sign * math.inf, 0

    def improves(self, score: float) -> bool:
        """Take note of a score. NaN is never an improvement."""
        is_better = self.sign * (score - self.score) > self.min_delta
        self.score, self.waited = (score, 0) if is_better else (self.score, self.waited + 1)
        return is_better

    def improved_in(self, run: Run) -> bool:
        if self.monitor not in run.scores:
            raise UsageError(
                f"There is no score {self.monitor!r}, only {', '.join(map(repr, run.scores))}.",
                "Monitor one of those, or give fit the validation= or metrics= that it needs.",
            )
        return self.improves(run.scores[self.monitor][-1])


class EarlyStopping(Callback):
    """Stop once a score has not improved for `patience` epochs, and go back to the best weights."""

    def __init__(
        self,
        monitor: str = "val_loss",
        patience: int = 3,
        min_delta: float = 0.0,
        mode: str = "auto",
        restore_best: bool = True,
    ) -> None:
        self._best, self._patience = (
            Best(monitor, mode, min_delta),
            whole_number("patience", patience),
        )
        self._restore_best = restore_best
        self.best_epoch = 0
        self._weights: Any = None

    def on_train_begin(self, run: Run) -> None:
        self._best.restart()
        self.best_epoch, self._weights = 0, None

    def on_epoch_end(self, run: Run) -> None:
        if self._best.improved_in(run):
            self.best_epoch, self._weights = run.epoch, run.model.state_dict()
        run.stopped |= self._best.waited >= self._patience

    def on_train_end(self, run: Run) -> None:
        if self._restore_best and self._weights is not None:
            run.model.load_state_dict(self._weights)


class Checkpoint(Callback):
    """Save the model and the optimizer after each epoch or, with `monitor`, after each best one.

    `{epoch}` in the path stands for the epoch's number.
    """

    def __init__(self, path: AnyPath, monitor: str | None = None, mode: str = "auto") -> None:
        self._path, self._best = str(to_path(path)), monitor and Best(monitor, mode)

    def on_train_begin(self, run: Run) -> None:
        check_writable(to_path(self._path_of(1)))  # now, and not after an hour of training

    def on_epoch_end(self, run: Run) -> None:
        if not self._best or self._best.improved_in(run):
            save_checkpoint(self._path_of(run.epoch), run.model, run.optimizer)

    def _path_of(self, epoch: int) -> str:
        return self._path.replace("{epoch}", str(epoch))


class ProgressBar(Callback):
    """A bar for each epoch, which gives way to a line with the epoch's scores."""

    def __init__(self, epochs: int, data: Any) -> None:
        self._epochs, self._size = epochs, None
        self._bar: Any = None
        with suppress(TypeError):  # a filtered Dataset has no length
            self._size = len(data) if isinstance(data, Sized) else None

    def on_epoch_begin(self, run: Run) -> None:
        from tqdm.auto import tqdm

        # An epoch that takes under a second needs no bar.
        title = f"epoch {run.epoch}/{self._epochs}"
        self._bar = tqdm(
            desc=title, total=self._size, unit=" steps", leave=False, delay=1, disable=None
        )

    def on_step_end(self, run: Run) -> None:
        self._bar.set_postfix_str(f"loss {run.losses[-1]:.4g}", refresh=False)
        self._bar.update()

    def on_epoch_end(self, run: Run) -> None:
        self._size = self._bar.n or None
        self.close()
        # Of a long run, about twenty epochs get a line.
        if run.epoch in (1, self._epochs) or run.stopped or not run.epoch % -(-self._epochs // 20):
            scores = "".join(f"  {name} {values[-1]:.4f}" for name, values in run.scores.items())
            print(f"epoch {run.epoch:{len(str(self._epochs))}}/{self._epochs}{scores}")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
