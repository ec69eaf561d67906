"""`fit` and `evaluate`: the training loop for a Module, with its scores."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import all_or_nothing
from teachflow.core.literals import as_tensor, is_tensor
from teachflow.core.tensor import Tensor
from teachflow.nn.module import Module
from teachflow.training import parallel
from teachflow.training.callbacks import ProgressBar
from teachflow.training.gradients import no_grad
from teachflow.training.loop import Callback, Run, train
from teachflow.training.metrics import Metric, by_name
from teachflow.training.optimizer import Optimizer
from teachflow.training.parameters import one_number

Loss = Callable[[Any, Any], Any]
Metrics = Iterable[str | Metric] | Mapping[str, Metric]


def fit(
    model: Module,
    loss: Loss,
    optimizer: Optimizer,
    data: Iterable[Any],
    epochs: int = 1,
    validation: Iterable[Any] | None = None,
    metrics: Metrics = (),
    callbacks: Sequence[Callback] = (),
    *,
    progress: bool = True,
    all_ranks: bool = False,
) -> Run:
    """Train the model on `data`, which gives batches `(x, y)`, by minimizing `loss(model(x), y)`.

    A metric is "accuracy", "mae", "mse", or a function from NumPy predictions and targets to their
    mean score. The result has `losses`, one for each step, and `scores`, one for each epoch: "loss"
    and each metric, and the same on `validation` as "val_loss" and so on. With `all_ranks`, the
    processes of a job start from rank 0's weights and average their gradients.
    """
    _check_arguments(model, loss, optimizer, callbacks)
    for batches in (data, validation):
        _check_data(batches, whole_number("epochs", epochs))
    run = Run(model, optimizer)
    scoring = _Scoring(model, loss, validation, by_name(metrics, loss), all_ranks)
    parameters = model.parameters() + (loss.parameters() if isinstance(loss, Module) else [])

    @all_or_nothing
    def step(batch: Any) -> Tensor:
        prediction, target = _predict(model, batch)
        value: Tensor = loss(prediction, target)
        scoring.means.add(value, prediction, target)
        optimizer.minimize(value, parameters, all_ranks)
        run.losses.append(value.item())
        return Tensor.holding(value.array)  # without its history, which holds every activation

    if all_ranks:
        parallel.start_from_rank_0(model._saved_variables().values())
    bars = [ProgressBar(epochs, data)] if progress and parallel.rank() == 0 else []
    with _in_mode(model, training=True):
        batches_of_epoch = (lambda: parallel.in_step(data)) if all_ranks else (lambda: data)
        train(run, step, batches_of_epoch, epochs, [scoring, *callbacks, *bars])
    return run


def evaluate(
    model: Module, loss: Loss, data: Iterable[Any], metrics: Metrics = ()
) -> dict[str, float]:
    """The mean loss, and each metric, over batches `(x, y)`. The model acts as in testing."""
    _check_data(data, epochs=1)
    return _scored(model, loss, data, by_name(metrics, loss)).result()


class _Means:
    """Each batch weighs as much as it has samples."""

    def __init__(self, metrics: Mapping[str, Metric]) -> None:
        self.metrics, self.samples = metrics, 0
        self.totals = dict.fromkeys(["loss", *metrics], 0.0)

    def add(self, loss: Any, prediction: Any, target: Any) -> None:
        count = len(target) if is_tensor(target) and target.shape else 1
        self.samples += count
        self.totals["loss"] += count * one_number(loss, "The loss").item()
        for name, metric in self.metrics.items():
            self.totals[name] += count * float(metric(_numbers(prediction), _numbers(target)))

    def result(self, all_ranks: bool = False) -> dict[str, float]:
        numbers = np.array([self.samples, *self.totals.values()])
        samples, *totals = parallel.total(numbers) if all_ranks else numbers
        if not samples:
            raise UsageError("The data gave no batches.", "Check its filters, and the batch size.")
        return {name: float(total / samples) for name, total in zip(self.totals, totals)}


class _Scoring(Callback):
    def __init__(
        self,
        model: Module,
        loss: Loss,
        validation: Any,
        metrics: dict[str, Metric],
        all_ranks: bool,
    ) -> None:
        self.model, self.loss, self.validation = model, loss, validation
        self.means, self.all_ranks = _Means(metrics), all_ranks

    def on_epoch_end(self, run: Run) -> None:
        scores = self.means.result(self.all_ranks)
        if self.validation is not None:
            means = _scored(self.model, self.loss, self.validation, self.means.metrics)
            scores |= {f"val_{name}": x for name, x in means.result(self.all_ranks).items()}
        for name, score in scores.items():
            run.scores.setdefault(name, []).append(score)
        self.means = _Means(self.means.metrics)


def _scored(model: Module, loss: Loss, data: Any, metrics: Mapping[str, Metric]) -> _Means:
    means = _Means(metrics)
    with _in_mode(model, training=False), no_grad():
        for batch in data:
            prediction, target = _predict(model, batch)
            means.add(loss(prediction, target), prediction, target)
    return means


def _predict(model: Module, batch: Any) -> tuple[Any, Any]:
    """The last item of a batch is the target, and the others are the model's arguments."""
    if not isinstance(batch, tuple | list) or len(batch) < 2:
        raise WrongTypeError(
            f"Each batch must be a pair (x, y), but one is a {type(batch).__name__}.",
            "For arrays, pass teachflow.data.Dataset.from_arrays(x, y).batch(32).",
        )
    *inputs, target = [as_tensor(x) if isinstance(x, np.ndarray) else x for x in batch]
    return model(*inputs), target


def _numbers(value: Any) -> Any:
    return value.numpy() if is_tensor(value) else value


@contextmanager
def _in_mode(model: Module, training: bool) -> Iterator[None]:
    before = [(module, module.training) for module in model.modules()]
    try:
        model.train(training)
        yield
    finally:
        for module, was_training in before:
            module.training = was_training


def _check_arguments(model: Any, loss: Any, optimizer: Any, callbacks: Any) -> None:
    is_loss = callable(loss) and not isinstance(loss, type)
    if not (isinstance(model, Module) and is_loss and isinstance(optimizer, Optimizer)):
        raise WrongTypeError(
            "fit needs a Module, a loss and an optimizer, in that order, and each already made.",
            "Write fit(net, nn.CrossEntropyLoss(), optimizers.Adam(), batches), with the brackets.",
        )
    if not isinstance(callbacks, Sequence) or not all(isinstance(c, Callback) for c in callbacks):
        raise WrongTypeError(
            "callbacks is a list of Callbacks.", "Write callbacks=[callbacks.EarlyStopping()]."
        )


def _check_data(data: Any, epochs: int) -> None:
    if not getattr(data, "is_batched", True):
        raise UsageError(
            "This Dataset gives one sample at a time, but a model takes batches.",
            "Pass dataset.batch(32). If a generator yields batches, write "
            "Dataset.from_generator(function, batched=True).",
        )
    if isinstance(data, Iterator) and epochs > 1:
        raise UsageError(
            "This data can be gone through only once, so every epoch but the first would be empty.",
            "Pass a list or a Dataset. For a generator, use Dataset.from_generator(function).",
        )
