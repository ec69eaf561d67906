"""Callbacks that watch a run: they print its loss and its time, or stop it early."""

import math
import time

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.train.callback._base import (
    Callback,
    Facts,
    RunContext,
    loss_of,
    step_in_epoch,
)
from teachflow.dialects.mindspore.train.serialization import load_param_into_net
from teachflow.dialects.surface import note_quirk
from teachflow.training.callbacks import Best


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, and stops training if it is not finite."""

    def __init__(self, per_print_times: int = 1) -> None:
        self._every = whole_number("per_print_times", per_print_times, least=0)

    def step_end(self, run_context: RunContext) -> None:
        facts = run_context.original_args()
        where = f"epoch: {facts.cur_epoch_num or 1} step: {step_in_epoch(facts)}"
        if not math.isfinite(loss := loss_of(facts)):
            raise UsageError(
                f"In {where}, the loss is {loss}, so training cannot go on.",
                "Lower the learning rate, and check the data for NaN and for very large values.",
            )
        if self._every and facts.cur_step_num % self._every == 0:
            print(f"{where}, loss is {loss}", flush=True)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        facts = run_context.original_args()
        if facts.get("metrics"):
            print(f"Eval result: epoch {facts.cur_epoch_num}, metrics: {facts.metrics}")


class TimeMonitor(Callback):
    """Prints how long each epoch took. The number of steps is always the dataset's."""

    def __init__(self, data_size: int | None = None) -> None:
        self.data_size = data_size

    def epoch_begin(self, run_context: RunContext) -> None:
        self._started = time.perf_counter()

    def epoch_end(self, run_context: RunContext) -> None:
        facts, ms = run_context.original_args(), 1000 * (time.perf_counter() - self._started)
        each = f"per step time: {ms / facts.batch_num:5.3f} ms"
        print(f"{facts.mode.title()} epoch time: {ms:5.3f} ms, {each}", flush=True)


class EarlyStopping(Callback):
    """Stops when `monitor` has not improved for `patience` epochs.

    That is 'loss', or with `Model.fit` and data to validate on, 'eval_loss' or a metric's name.
    """

    def __init__(
        self,
        monitor: str = "eval_loss",
        min_delta: float = 0,
        patience: int = 0,
        verbose: bool = False,
        mode: str = "auto",
        baseline: float | None = None,
        restore_best_weights: bool = False,
    ) -> None:
        if mode == "auto":
            mode = "min" if monitor.lower() in ("loss", "eval_loss", "mae", "mse") else "max"
        self._best = Best(monitor, mode, abs(min_delta))
        self.monitor, self.min_delta, self.baseline = monitor, abs(min_delta), baseline
        self.patience, self.verbose = whole_number("patience", patience, least=0), verbose
        self.restore_best_weights = restore_best_weights

    def on_train_begin(self, run_context: RunContext) -> None:
        self.wait = self.stopped_epoch = 0
        self._best.restart()
        self._best_weights: dict[str, Tensor] = {}

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        facts = run_context.original_args()
        if (value := self._watched(facts)) is None:
            return
        self.wait += 1
        if self._best.improves(value):
            if self.restore_best_weights:
                weights = facts.train_network.get_parameters()
                self._best_weights = {p.name: p.value() for p in weights}
            if self.baseline is None or self._best.beats(value, self.baseline):
                self.wait = 0
        if self.wait >= self.patience:
            if not self.wait:
                note_quirk("With patience=0, EarlyStopping stops even after a better epoch.")
            self.stopped_epoch = facts.cur_epoch_num
            run_context.request_stop()
            if self._best_weights:
                if self.verbose:
                    print("Restoring model weights from the end of the best epoch.")
                load_param_into_net(facts.train_network, self._best_weights)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch:05d}: early stopping")

    @property
    def best(self) -> float:
        return self._best.score

    def _watched(self, facts: Facts) -> float | None:
        if self.monitor == "loss":
            return loss_of(facts)
        results = facts.get("eval_results")
        if facts.get("valid_dataset") is None:
            note_quirk(f"EarlyStopping cannot see {self.monitor!r} without a valid_dataset.")
        elif results and self.monitor not in results:
            raise UsageError(f"EarlyStopping can watch {['loss', *results]}, not {self.monitor!r}.")
        return float(np.mean(results[self.monitor])) if results else None


__all__ = ["EarlyStopping", "LossMonitor", "TimeMonitor"]
publish(globals())
