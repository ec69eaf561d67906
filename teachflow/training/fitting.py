"""`fit` and `evaluate`: the training loop for a Module, with its scores."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.journal import all_or_nothing, change
from teachflow.core.literals import as_tensor, is_tensor
from teachflow.core.stepping import step_listeners
from teachflow.core.tensor import Tensor
from teachflow.graphs.jit import Jitted, jit, unjitted
from teachflow.nn.module import Module
from teachflow.training import parallel
from teachflow.training.callbacks import Callback
from teachflow.training.gradients import no_grad
from teachflow.training.loop import Run, train
from teachflow.training.metrics import Mean, Metric, by_name
from teachflow.training.optimizer import Optimizer
from teachflow.training.parameters import one_number
from teachflow.training.progress import Progress

Loss = Callable[[Any, Any], Any]
Metrics = Iterable[str | Metric] | Mapping[str, Metric]
_FROM_ARRAYS = "For arrays, pass teachflow.data.Dataset.from_arrays(x, y).batch(32)."


def fit(
    model: Module | Jitted,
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
    processes of a job start from rank 0's weights and average their gradients. Given `jit(model)`,
    it traces the whole step: the model, the loss and the update.
    """
    _check_arguments(unjitted(model), loss, optimizer, callbacks)
    if isinstance(data, np.ndarray):
        raise WrongTypeError("fit takes batches, and not the arrays x and y.", _FROM_ARRAYS)
    for batches in (data, validation):
        _check_data(batches, whole_number("epochs", epochs))
    module, scores = unjitted(model), _Scores(model, loss, metrics)
    run = Run(module, optimizer)
    parameters = module.parameters() + (loss.parameters() if isinstance(loss, Module) else [])
    is_shown = progress and parallel.rank() == 0 and not step_listeners.get()  # by a playground
    bar = Progress(epochs, data) if is_shown else Callback()

    @all_or_nothing
    def step(batch: Any) -> Tensor:
        value = scores.loss_on(batch, optimizer, parameters, all_ranks)
        run.losses.append(value.item())
        return Tensor.holding(value.array)  # without its history, which holds every activation

    def tell(event: str) -> None:
        if event == "epoch_end":
            change(optimizer, _epochs=optimizer._epochs + 1)
            latest = scores.taken(all_ranks)
            if validation is not None:
                latest |= {f"val_{k}": x for k, x in scores.on(validation, all_ranks).items()}
            for name, score in latest.items():
                run.scores.setdefault(name, []).append(score)
            bar.close()  # before a callback prints
        for callback in (*callbacks, bar):
            getattr(callback, f"on_{event}")(run)

    if all_ranks:
        state = module._saved_variables().values()
        parallel.start_from_rank_0(dict.fromkeys([*state, *parameters]))
    with ExitStack() as closing, in_mode(module, training=True):
        for callback in (*callbacks, bar):
            closing.callback(callback.close)
        train(run, step, lambda: data, epochs, tell, all_ranks)
    return run


def evaluate(
    model: Module | Jitted, loss: Loss, data: Iterable[Any], metrics: Metrics = ()
) -> dict[str, float]:
    """The mean loss, and each metric, over batches `(x, y)`. The model acts as in testing."""
    _check_data(data, epochs=1)
    return _Scores(model, loss, metrics).on(data)


def _step(
    model: Module,
    loss: Loss,
    inputs: list[Any],
    target: Any,
    optimizer: Optimizer | None = None,
    parameters: Any = None,
    all_ranks: bool = False,
) -> tuple[Any, Tensor]:
    """The prediction and the loss of one batch and, given an optimizer, the update."""
    prediction = model(*inputs)
    value = one_number(loss(prediction, target), "The loss")
    if optimizer is not None:
        optimizer.minimize(value, parameters, all_ranks)
    return prediction, value


class _Scores:
    """The mean loss and metrics of the batches so far. Each weighs as much as it has samples."""

    def __init__(self, model: Module | Jitted, loss: Loss, metrics: Metrics) -> None:
        self._model, self._loss, self._metrics = unjitted(model), loss, by_name(metrics, loss)
        self._step = jit(_step) if isinstance(model, Jitted) else _step
        self._mean = Mean(np.zeros(1 + len(self._metrics)))

    def loss_on(self, batch: Any, *training: Any) -> Tensor:
        """The last item of a batch is the target, and the others are the model's arguments."""
        if not isinstance(batch, tuple | list) or len(batch) < 2:
            raise WrongTypeError(
                f"Each batch must be a pair (x, y), but one is of type {type(batch).__name__}.",
                _FROM_ARRAYS,
            )
        *inputs, target = [as_tensor(x) if isinstance(x, np.ndarray) else x for x in batch]
        prediction, loss = self._step(self._model, self._loss, inputs, target, *training)
        scores = [f(_numbers(prediction), _numbers(target)) for f in self._metrics.values()]
        count = len(target) if is_tensor(target) and target.shape else 1
        self._mean.add(count * np.array([loss.item(), *map(float, scores)]), count)
        return loss

    def taken(self, all_ranks: bool) -> dict[str, float]:
        """The scores, by name. The next batch starts them afresh."""
        numbers = np.append(self._mean.total, self._mean.count)
        *totals, count = parallel.total(numbers) if all_ranks else numbers
        self._mean = Mean(np.zeros(len(totals)))
        if not count:
            raise UsageError("The data gave no batches.", "Check its filters, and the batch size.")
        return {name: float(x / count) for name, x in zip(["loss", *self._metrics], totals)}

    def on(self, data: Iterable[Any], all_ranks: bool = False) -> dict[str, float]:
        with in_mode(self._model, training=False), no_grad():
            for batch in data:
                self.loss_on(batch)
        return self.taken(all_ranks)


def _numbers(value: Any) -> Any:
    return value.numpy() if is_tensor(value) else value


@contextmanager
def in_mode(model: Module, training: bool) -> Iterator[None]:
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
