"""`keras.callbacks`. `Best` in `teachflow/training/callbacks.py` decides what has improved."""

import csv
import math
import sys
import time
from dataclasses import KW_ONLY
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_real
from teachflow.files.reading import to_path
from teachflow.files.tensorboard import EventFile, entry
from teachflow.files.writing import check_writable, saving
from teachflow.training.callbacks import Best
from teachflow.training.loop import Run


class Callback(Configurable):
    """The base of your own. Write the methods that you need. `self.model` is the model."""

    _model: Any = None

    @property
    def model(self) -> Any:
        return self._model

    @model.setter
    def model(self, model: Any) -> None:
        self._model = model

    # fmt: off
    def set_model(self, model: Any) -> None: self._model = model
    def set_params(self, params: dict[str, Any]) -> None: self.params = params
    def on_train_begin(self, logs: Any = None) -> None: pass
    def on_train_end(self, logs: Any = None) -> None: pass
    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None: pass
    def on_epoch_end(self, epoch: int, logs: Any = None) -> None: pass
    def on_batch_begin(self, batch: int, logs: Any = None) -> None: pass
    def on_batch_end(self, batch: int, logs: Any = None) -> None: pass
    # fmt: on

    def on_train_batch_begin(self, batch: int, logs: Any = None) -> None:
        self.on_batch_begin(batch, logs)

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.on_batch_end(batch, logs)

    on_test_begin = on_test_end = on_predict_begin = on_predict_end = on_train_begin
    on_test_batch_begin = on_test_batch_end = on_batch_begin
    on_predict_batch_begin = on_predict_batch_end = on_batch_begin


class LambdaCallback(Callback):
    """Takes functions by the names of a Callback's methods."""

    def __init__(self, **functions: Any) -> None:
        for name, function in functions.items():
            one_of("An argument", name, [name for name in dir(Callback) if name[:3] == "on_"])
            vars(self).update({name: function} if function else {})


class _Scores(dict[str, list[Any]]):
    """It also answers to the names that Keras 2 gave some metrics."""

    def __missing__(self, name: str) -> list[Any]:
        start, stem = "val_" * name.startswith("val_"), name.removeprefix("val_")
        newer = {"acc": "accuracy", "mean_absolute_error": "mae", "mean_squared_error": "mse"}
        if start + newer.get(stem, stem) not in self:
            raise KeyError(f"{name}. The history has only: {', '.join(self)}")
        return self[start + newer[stem]]


class History(Callback):
    """What `fit` returns. `teachflow.show(history)` draws it."""

    def _set_up(self) -> None:
        self.history = _Scores()
        self.epoch: list[int] = []
        self._run = Run()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.epoch.append(epoch)
        for name, value in logs.items():
            self.history.setdefault(name, []).append(value)

    def _describe_(self) -> Run:
        scores = self.history.items()
        self._run.scores = {name: xs for name, xs in scores if isinstance(xs[0], float)}
        return self._run


class ProgbarLogger(Callback):
    """`fit`'s log. With verbose=1 a bar grows, if anyone can see that, and 2 has only its end."""

    def __init__(self, verbose: int = 1, batches: Any = None) -> None:
        self._verbose, self._batches, self._is_training = verbose, batches, False

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        if self.params["epochs"] > 1:
            print(f"Epoch {epoch + 1}/{self.params['epochs']}")
        self._start = self._drawn = time.monotonic()
        self._done = self._width = 0

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        self._done = batch + 1
        if self._verbose == 1 and time.monotonic() - self._drawn > 0.1 and _is_seen():
            self._write(logs, self._batches.count, "\r")

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self._write(logs, self._done, "\n")

    def _write(self, logs: dict[str, Any], total: int | None, end: str) -> None:
        self._drawn, done = time.monotonic(), self._done
        pace = (seconds := self._drawn - self._start) / max(done, 1)
        scale, unit = (1, "s") if pace >= 1 else (1e3, "ms") if pace >= 1e-3 else (1e6, "us")
        if total and end == "\r":
            seconds = pace * (total - done)
        count = f"{done:{len(str(total))}}/{total}" if total else f"{done:7}/Unknown"
        bar = " " + ("━" * (20 * done // total)).ljust(20) if total else ""
        times = f"{seconds:.0f}s", f"{pace * scale:.0f}{unit}/step"
        line = (
            " ".join([count + bar, *times]) if self._verbose == 1 else " - ".join([count, *times])
        )
        for name, value in logs.items():
            value = np.mean(value)
            line += f" - {name}: {value:.4{'f' if abs(value) > 1e-3 else 'e'}}"
        print(line.ljust(self._width), end=end, flush=True)
        self._width = len(line)


def _is_seen() -> bool:
    return type(sys.stdout).__module__.startswith("ipykernel") or sys.stdout.isatty()


class _Monitor(Callback):
    monitor: str = "val_loss"
    verbose: int = 0
    mode: str = "auto"

    def _set_up(self) -> None:
        self._best = Best(self.monitor, self.mode, abs(getattr(self, "min_delta", 0)))

    def _score(self, logs: dict[str, Any]) -> Any:
        if self.monitor not in logs:
            name, known = type(self).__name__, ", ".join(logs)
            note_quirk(f"{name} watches {self.monitor!r}, but there is only: {known}.")
        return logs.get(self.monitor)

    def _say(self, text: str) -> None:
        if self.verbose:
            print(text)

    best = property(lambda self: self._best.score, lambda self, x: setattr(self._best, "score", x))
    wait = property(lambda self: self._best.waited)


class EarlyStopping(_Monitor):
    monitor: str = "val_loss"
    min_delta: float = 0
    patience: int = 0
    verbose: int = 0
    mode: str = "auto"
    baseline: float | None = None
    restore_best_weights: bool = False
    start_from_epoch: int = 0

    def on_train_begin(self, logs: Any = None) -> None:
        self._best.restart()
        self.best_weights: Any = None
        self.best_epoch = self.stopped_epoch = 0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if (score := self._score(logs)) is None or epoch < self.start_from_epoch:
            return
        waited, improves = self.wait, self._best.improves(score)
        if improves or (self.restore_best_weights and self.best_weights is None):
            self.best_epoch = epoch
            self.best_weights = self.model.get_weights() if self.restore_best_weights else None
        if improves and self.baseline is not None and not self._best.beats(score, self.baseline):
            self._best.waited = waited + 1
        if not improves and self.wait >= self.patience and epoch > 0:
            self.stopped_epoch, self.model.stop_training = epoch, True

    def on_train_end(self, logs: Any = None) -> None:
        if self.stopped_epoch:
            self._say(f"Epoch {self.stopped_epoch + 1}: early stopping")
        if self.best_weights is not None:
            best = self.best_epoch + 1
            self._say(f"Restoring model weights from the end of the best epoch: {best}.")
            self.model.set_weights(self.best_weights)


class ModelCheckpoint(_Monitor):
    filepath: Any
    monitor: str = "val_loss"
    verbose: int = 0
    save_best_only: bool = False
    save_weights_only: bool = False
    mode: str = "auto"
    save_freq: Any = "epoch"
    initial_value_threshold: float | None = None

    def _set_up(self) -> None:
        super()._set_up()
        self.filepath, self._steps = str(to_path(self.filepath)), 0
        if self.save_freq != "epoch":
            whole_number("save_freq", self.save_freq)
        if not self.save_weights_only and not self.filepath.endswith((".keras", ".h5", ".hdf5")):
            fix = "End the name with .keras, or pass save_weights_only=True."
            raise UsageError(f"A whole model cannot be saved as {self.filepath!r}.", fix)
        if self.initial_value_threshold is not None:
            self.best = self.initial_value_threshold

    def on_train_begin(self, logs: Any = None) -> None:
        if "{" not in self.filepath:
            check_writable(to_path(self.filepath))  # now, and not after an hour of training

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        self._epoch = epoch + 1

    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        self._steps += 1
        if self.save_freq != "epoch" and not self._steps % self.save_freq:
            self._save(logs | {"batch": batch + 1})

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        if self.save_freq == "epoch":
            self._save(logs)

    def _save(self, logs: dict[str, Any]) -> None:
        start, before = f"\nEpoch {self._epoch}: ", self.best
        try:
            path = self.filepath.format(epoch=self._epoch, **logs)
        except KeyError as error:
            fix = f"It may use epoch, {', '.join(logs)}."
            raise UsageError(f"The checkpoint's name asks for {error}.", fix) from None
        if self.save_best_only and (score := self._score(logs)) is not None:
            if not self._best.improves(score):
                return self._say(f"{start}{self.monitor} did not improve from {before:.5f}")
            old = "None" if math.isinf(before) else f"{before:.5f}"
            start += f"{self.monitor} improved from {old} to {score:.5f}, "
        self._say(f"{start}saving model to {path}")
        (self.model.save_weights if self.save_weights_only else self.model.save)(path)


class ReduceLROnPlateau(_Monitor):
    monitor: str = "val_loss"
    factor: float = 0.1
    patience: int = 10
    verbose: int = 0
    mode: str = "auto"
    min_delta: float = 1e-4
    cooldown: int = 0
    min_lr: float = 0.0

    def on_train_begin(self, logs: Any = None) -> None:
        self._best.restart()
        self._cooling = 0

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        rate = logs["learning_rate"] = float(self.model.optimizer.learning_rate)
        if (score := self._score(logs)) is None:
            return
        improves, self._cooling = self._best.improves(score), max(self._cooling - 1, 0)
        if self._cooling:
            self._best.waited = 0
        elif not improves and self.wait >= self.patience and rate > np.float32(self.min_lr):
            self.model.optimizer.learning_rate = rate = max(rate * self.factor, self.min_lr)
            self._say(f"\nEpoch {epoch + 1}: ReduceLROnPlateau reducing learning rate to {rate}.")
            self._cooling, self._best.waited = self.cooldown, 0


class LearningRateScheduler(Callback):
    """`schedule` takes the epoch, and perhaps the rate so far."""

    schedule: Any
    verbose: int = 0

    def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
        try:
            rate = self.schedule(epoch, float(self.model.optimizer.learning_rate))
        except TypeError:
            rate = self.schedule(epoch)
        self.model.optimizer.learning_rate = rate = float(rate)
        if self.verbose:
            print(f"\nEpoch {epoch + 1}: LearningRateScheduler setting learning rate to {rate}.")

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs["learning_rate"] = float(self.model.optimizer.learning_rate)


class TerminateOnNaN(Callback):
    def on_batch_end(self, batch: int, logs: Any = None) -> None:
        if not math.isfinite(logs.get("loss", 0)):
            print(f"Batch {batch}: Invalid loss, terminating training")
            self.model.stop_training = True


class CSVLogger(Callback):
    filename: Any
    separator: str = ","
    append: bool = False

    def on_train_begin(self, logs: Any = None) -> None:
        self._names: list[str] = []

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        path, goes_on = to_path(self.filename), self.append or self._names
        self._names = self._names or sorted(logs)
        with saving(path), path.open("a" if goes_on else "w", newline="", encoding="utf-8") as file:
            rows = [[epoch, *(logs.get(name, "NA") for name in self._names)]]
            heading = [] if file.tell() else [["epoch", *self._names]]
            csv.writer(file, delimiter=self.separator).writerows(heading + rows)


class TensorBoard(Callback):
    """Writes each epoch's scores and, every `histogram_freq` epochs, the weights."""

    log_dir: Any = "logs"
    histogram_freq: int = 0
    _: KW_ONLY
    write_graph: bool = True  # which is a hint
    write_images: bool = False
    update_freq: Any = "epoch"
    profile_batch: Any = 0
    embeddings_freq: int = 0

    def on_train_begin(self, logs: Any = None) -> None:
        if (
            self.write_images
            or self.embeddings_freq
            or self.profile_batch
            or self.update_freq != "epoch"
        ):
            note_quirk("teachflow's TensorBoard logs only each epoch's scores and histograms.")
        folder = to_path(self.log_dir)
        self._files = [EventFile(folder / part) for part in ("train", "validation")]

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        for name, value in logs.items():
            score = entry("scalar", f"epoch_{name.removeprefix('val_')}", np.mean(value))
            self._files[name.startswith("val_")].write(epoch, [score])
        if self.histogram_freq and not epoch % self.histogram_freq:
            weights = [entry("histogram", w._cell.name, w) for w in self.model.weights]
            self._files[0].write(epoch, weights)


publish_real(globals())
