"""Callbacks for `fit`: their base, stopping early, and saving checkpoints."""

import math
from typing import Any

from teachflow.core.arguments import non_negative, one_of, whole_number
from teachflow.core.errors import UsageError
from teachflow.core.journal import change
from teachflow.files.reading import AnyPath, to_path
from teachflow.files.writing import check_writable
from teachflow.training.checkpoints import save_checkpoint
from teachflow.training.loop import Run

__all__ = ["Callback", "Checkpoint", "EarlyStopping", "Run"]

_FALLING = "loss", "error", "entropy", "mae", "mape", "mse", "msle"  # words in a score's name
_RISING = "acc", "auc", "precision", "recall"


class Callback:
    """Subclass it, and write the methods that you need. Each is given the Run."""

    def on_train_begin(self, run: Run) -> None:
        """Before the first epoch."""

    def on_epoch_begin(self, run: Run) -> None:
        """Before an epoch's first batch is read."""

    def on_step_begin(self, run: Run) -> None:
        """`run.batch` is about to be trained on."""

    def on_step_end(self, run: Run) -> None:
        """The parameters have been updated."""

    def on_epoch_end(self, run: Run) -> None:
        """`run.scores` has this epoch's."""

    def on_train_end(self, run: Run) -> None:
        """After the last epoch, unless there was an error."""

    def close(self) -> None:
        """Last of all, even after an error."""


class Best:
    """The best score so far. With the mode "auto", a loss or an error should fall."""

    def __init__(self, monitor: str, mode: str = "auto", min_delta: float = 0.0) -> None:
        self.monitor, self.min_delta = monitor, non_negative("min_delta", min_delta)
        if one_of("mode", mode, ["auto", "min", "max"]) == "auto":
            falls = any(word in monitor.lower() for word in _FALLING)
            if not falls and not any(word in monitor.lower() for word in _RISING):
                raise UsageError(f"Should {monitor!r} rise or fall?", "Pass mode='max' or 'min'.")
            mode = "min" if falls else "max"
        self.sign = 1 if mode == "max" else -1
        self.restart()

    def restart(self) -> None:
        self.score, self.waited = -self.sign * math.inf, 0

    def beats(self, score: float, other: float) -> bool:
        return self.sign * (score - other) > self.min_delta

    def improves(self, score: float) -> bool:
        """Take note of a score. NaN is never an improvement."""
        is_better = self.beats(score, self.score)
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
        self._best = Best(monitor, mode, min_delta)
        self._patience, self._restore_best = whole_number("patience", patience), restore_best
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

    `{epoch}` in the path stands for the number of epochs that the optimizer has trained. That and
    the best score carry over to a later `fit`, so resuming overwrites no earlier or better file.
    """

    def __init__(self, path: AnyPath, monitor: str | None = None, mode: str = "auto") -> None:
        self._path, self._best = str(to_path(path)), Best(monitor, mode) if monitor else None
        self._key = f"{to_path(path).name} {monitor}"

    def on_train_begin(self, run: Run) -> None:
        check_writable(to_path(self._path_of(1)))  # now, and not after an hour of training
        if self._best:
            self._best.restart()
            if self._key in run.optimizer._best_saved:
                self._best.improves(run.optimizer._best_saved[self._key])

    def on_epoch_end(self, run: Run) -> None:
        optimizer = run.optimizer
        if self._best:
            if not self._best.improved_in(run):
                return
            change(optimizer, _best_saved=optimizer._best_saved | {self._key: self._best.score})
        save_checkpoint(self._path_of(optimizer._epochs), run.model, optimizer)

    def _path_of(self, epoch: int) -> str:
        return self._path.replace("{epoch}", str(epoch))
