"""`compile`, `fit`, `evaluate` and `predict`. All run eagerly, so the views see every op."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import all_or_nothing
from teachflow.dialects.surface import note_quirk
from teachflow.dialects.tensorflow._tape import GradientTape
from teachflow.dialects.tensorflow._tensor import is_tensor
from teachflow.dialects.tensorflow.keras._batches import (
    Batches,
    as_arrays,
    split_off,
    unpack_x_y_sample_weight,
    with_class_weights,
)
from teachflow.dialects.tensorflow.keras._compiled import CompiledLoss, CompiledMetrics
from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import find
from teachflow.dialects.tensorflow.keras._shapes import batches_vary
from teachflow.dialects.tensorflow.keras._tensors import floatx, to_tensors
from teachflow.dialects.tensorflow.keras.callbacks import Callback, History, ProgbarLogger
from teachflow.dialects.tensorflow.keras.metrics import Mean
from teachflow.graphs.nests import leaves, refill
from teachflow.training import loop
from teachflow.watching.losses import LossObserver, unobserved

Logs = dict[str, Any]


class Trainer(Layer):
    _compiled: Any = None  # the arguments of `compile`
    _without = ("optimizer",)
    optimizer: Any = None
    stop_training = False

    def compile(
        self,
        optimizer: Any = "rmsprop",
        loss: Any = None,
        loss_weights: Any = None,
        metrics: Any = None,
        weighted_metrics: Any = None,
        run_eagerly: Any = False,
        steps_per_execution: Any = 1,
        jit_compile: Any = "auto",
    ) -> None:
        """Choose how `fit` trains. The last three arguments are hints."""
        if isinstance(loss_weights, list) and any(isinstance(x, str) for x in loss_weights):
            loss_weights, metrics = None, loss_weights  # Keras 2 had the metrics third
        self.compiled_loss = CompiledLoss(self, loss, loss_weights)
        self.compiled_metrics = CompiledMetrics(self, metrics, weighted_metrics)
        self.optimizer, self.loss = find(optimizer, "optimizers"), loss
        self._loss_tracker = Mean("loss")
        self._compiled = {"loss": loss, "loss_weights": loss_weights, "metrics": metrics}
        self._compiled |= {"weighted_metrics": weighted_metrics}

    # What a subclass may write anew

    def train_step(self, data: Any) -> Logs:
        x, y, sample_weight = unpack_x_y_sample_weight(data)
        with GradientTape() as tape:
            y_pred = self(x, training=True)
            loss = self.compute_loss(x, y, y_pred, sample_weight)
        if weights := self.trainable_weights:
            self.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
        else:
            note_quirk(
                f"{self.name} has no trainable weights, so it learns nothing. In Keras 3, "
                "`trainable` counts at each step, and not only at compile: set it before each."
            )
        return self._scored(x, y, y_pred, sample_weight, loss)

    def test_step(self, data: Any) -> Logs:
        x, y, sample_weight = unpack_x_y_sample_weight(data)
        y_pred = self(x, training=False)
        loss = self.compute_loss(x, y, y_pred, sample_weight)
        return self._scored(x, y, y_pred, sample_weight, loss)

    def predict_step(self, data: Any) -> Any:
        return self(unpack_x_y_sample_weight(data)[0], training=False)

    def compute_loss(
        self, x: Any = None, y: Any = None, y_pred: Any = None, sample_weight: Any = None
    ) -> Any:
        return self.compiled_loss(y, y_pred, sample_weight, self.losses)

    def compute_metrics(self, x: Any, y: Any, y_pred: Any, sample_weight: Any = None) -> Logs:
        if self._has_metrics:
            self.compiled_metrics.update_state(y, y_pred, sample_weight)
        return self.get_metrics_result()

    def _scored(self, x: Any, y: Any, y_pred: Any, sample_weight: Any, loss: Any) -> Logs:
        with unobserved():  # the stepper shows what learning needs, and no bookkeeping
            self._loss_tracker.update_state(loss, leaves(x)[0].shape[0] or 1)
            return self.compute_metrics(x, y, y_pred, sample_weight)

    # Metrics

    @property
    def _has_metrics(self) -> bool:
        return bool(
            self._compiled and (self._compiled["metrics"] or self._compiled["weighted_metrics"])
        )

    @property
    def metrics(self) -> list[Any]:
        if not self._compiled:
            return super().metrics
        compiled = [self.compiled_metrics] if self._has_metrics else []
        return [
            self._loss_tracker,
            *self.compiled_loss.metrics.values(),
            *compiled,
            *super().metrics,
        ]

    def _own_attributes(self) -> Any:
        return (part for part in super()._own_attributes() if not part[0].startswith(_COMPILED))

    @property
    def metrics_names(self) -> list[str]:
        return [one.name for metric in self.metrics for one in getattr(metric, "metrics", [metric])]

    def reset_metrics(self) -> None:
        with unobserved():
            for metric in self.metrics:
                metric.reset_state()

    def get_metrics_result(self) -> Logs:
        return _flat({metric.name: metric.result() for metric in self.metrics})

    def _listed(self, logs: Logs, return_dict: bool) -> Any:
        names = dict.fromkeys([*self.metrics_names, *logs])
        values = [logs[name] for name in names if name in logs]
        return logs if return_dict else values[0] if len(values) == 1 else values

    # The loops

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: Any = "auto",
        callbacks: Any = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_batch_size: int | None = None,
        validation_freq: Any = 1,
        workers: Any = None,
        use_multiprocessing: Any = None,
    ) -> History:
        """Call `train_step` on each batch, until the end of epoch number `epochs`."""
        self._require_compiled("fit")
        data, validation = (x, y, sample_weight), None
        if validation_split and validation_data is None:
            data, validation_data = split_off(data, validation_split)
        if validation_data is not None:
            size = validation_batch_size or batch_size
            validation = Batches(unpack_x_y_sample_weight(validation_data), size, validation_steps)
        batches = Batches(data, batch_size, steps_per_epoch, shuffle, class_weight)
        self.history, self.stop_training = History(), False
        run, own = self.history._run, [*leaves(callbacks), self.history]
        run.epoch = initial_epoch

        def step(batch: Any) -> Logs:
            with _LossNotes(run.losses):
                return _numbers(all_or_nothing(self.train_step)(batch))

        def validate(logs: Logs) -> None:
            every = isinstance(validation_freq, int)
            is_due = not run.epoch % validation_freq if every else run.epoch in validation_freq
            if validation and is_due:
                scores = self._loop("test", self._test, validation, own, 0)
                logs |= {f"val_{name}": value for name, value in scores.items()}

        self._loop("train", step, batches, own, verbose, run, epochs, validate)
        return self.history

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: Any = "auto",
        sample_weight: Any = None,
        steps: int | None = None,
        callbacks: Any = None,
        return_dict: bool = False,
    ) -> Any:
        """The loss, or with metrics a list of the loss and each of them."""
        self._require_compiled("evaluate")
        batches = Batches((x, y, sample_weight), batch_size, steps)
        logs = self._loop("test", self._test, batches, leaves(callbacks), verbose)
        return self._listed(logs, return_dict)

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        steps: int | None = None,
        callbacks: Any = None,
    ) -> Any:
        """The outputs for all of `x`, as NumPy arrays."""
        outputs: list[Any] = []

        def step(batch: Any) -> Logs:
            outputs.append(self.predict_step(batch))
            return {}

        batches = Batches((x, None, None), batch_size, steps)
        self._loop("predict", step, batches, leaves(callbacks), verbose)
        columns = zip(*([y.numpy() for y in leaves(output)] for output in outputs))
        return refill(outputs[0], [np.concatenate(np.atleast_1d(*c, c[0])[:-1]) for c in columns])

    def _test(self, batch: Any) -> Logs:
        return _numbers(self.test_step(batch))

    def _loop(
        self,
        mode: str,
        step: Callable[[Any], Logs],
        batches: Batches,
        callbacks: list[Any],
        verbose: Any,
        run: loop.Run | None = None,
        epochs: int = 1,
        validate: Callable[[Logs], None] | None = None,
    ) -> Logs:
        """`loop.train`, with its events told to Keras's callbacks. Only training has epochs."""
        run, trains = run or loop.Run(), mode == "train"
        verbose = 1 if verbose == "auto" else one_of("verbose", verbose, range(11))
        bars = [ProgbarLogger(min(verbose, 2), batches)] if verbose else []
        for callback in [*bars, *callbacks]:
            if not isinstance(callback, Callback):
                raise WrongTypeError(f"{callback!r:.60} is no Callback.", "Make one, with (...).")
            if callback.model is not self or trains or callback in bars:
                callback.set_model(self)
                callback.set_params({"verbose": verbose, "epochs": epochs, "steps": batches.count})

        def tell(event: str) -> None:
            unit, _, moment = event.partition("_")
            if event == "epoch_begin":
                run.output = {}
                self.reset_metrics() if mode != "predict" else None
            elif event == "epoch_end" and validate:
                validate(run.output)
            logs = (run.output or {}) if moment == "end" else {}
            number = [] if unit == "train" else [(run.epoch, run.step_in_epoch)[unit == "step"] - 1]
            theirs = {"train": mode, "epoch": "epoch", "step": f"{mode}_batch"}[unit]
            for callback in callbacks if trains or unit != "epoch" else ():
                getattr(callback, f"on_{theirs}_{moment}")(*number, logs)
            for bar in bars if unit != "train" else ():
                getattr(bar, f"on_{unit.replace('step', 'batch')}_{moment}")(*number, logs)
            run.stopped = trains and self.stop_training

        with batches_vary.pushed(batches.sizes_vary):
            loop.train(run, step, lambda: batches(afresh=not trains), epochs, tell)
        return run.output or {}

    def train_on_batch(
        self,
        x: Any,
        y: Any = None,
        sample_weight: Any = None,
        class_weight: Any = None,
        return_dict: bool = False,
    ) -> Any:
        batch = with_class_weights((x, y, sample_weight), class_weight)
        return self._on_batch("train", all_or_nothing(self.train_step), batch, return_dict)

    def test_on_batch(
        self, x: Any, y: Any = None, sample_weight: Any = None, return_dict: bool = False
    ) -> Any:
        return self._on_batch("test", self.test_step, (x, y, sample_weight), return_dict)

    def predict_on_batch(self, x: Any) -> Any:
        return self.predict(x, len(leaves(as_arrays(x))[0]), verbose=0)

    def _on_batch(self, mode: str, step: Any, batch: Any, return_dict: bool) -> Any:
        self._require_compiled(f"{mode}_on_batch")
        self.reset_metrics()
        parts = [to_tensors(as_arrays(part), floatx()) for part in batch]
        return self._listed(_numbers(step(tuple(parts[: 2 + (batch[2] is not None)]))), return_dict)

    def _require_compiled(self, method: str) -> None:
        if not self._compiled:
            fix = "Write model.compile(optimizer='adam', loss=...) first."
            raise UsageError(f"{method} needs to know the loss and the optimizer.", fix)


_COMPILED = "_compiled", "compiled_metrics", "_loss_tracker"


class _LossNotes(LossObserver):
    """Notes one loss for a step, however many backward passes it has."""

    def __init__(self, noted: list[float]) -> None:
        super().__init__()
        self._noted = noted

    def __exit__(self, *exception: object) -> None:
        super().__exit__()
        self._noted += self.losses[-1:]


def _flat(logs: Logs) -> Logs:
    """The compiled metrics give a dict of their own."""
    parts = [value if isinstance(value, dict) else {name: value} for name, value in logs.items()]
    return {name: value for part in parts for name, value in part.items()}


def _numbers(logs: Any) -> Logs:
    if not isinstance(logs, dict):
        raise WrongTypeError("A step must return its scores.", "End it with return {'loss': loss}.")
    values = {name: x.numpy() if is_tensor(x) else x for name, x in sorted(_flat(logs).items())}
    return {name: x if np.ndim(x) else float(x) for name, x in values.items()}
