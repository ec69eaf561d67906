"""`Model` runs the core's training loop with a TrainOneStepCell, and tells its callbacks."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore import _outputs, amp, nn
from teachflow.dialects.mindspore._names import missing_attribute, publish
from teachflow.dialects.mindspore._parallel import is_data_parallel
from teachflow.dialects.mindspore.nn._distributed import check_shares, start_alike
from teachflow.dialects.mindspore.nn._training import WithEvalCell
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.dialects.mindspore.nn.metrics import Loss, Metric, get_metric_fn
from teachflow.dialects.mindspore.train.callback._base import Callback, Facts, RunContext
from teachflow.dialects.surface import note_quirk, refuse_unless_default
from teachflow.training import loop
from teachflow.training.metrics import Mean
from teachflow.training.parallel import least


class Model:
    """A network with its loss, optimizer and metrics.

    Without a `loss_fn`, the network itself returns the loss. Without an optimizer either, it takes
    its own training steps. `eval_indexes` says where `eval_network` returns loss, output and label.
    """

    def __init__(
        self,
        network: Cell,
        loss_fn: Any = None,
        optimizer: Any = None,
        metrics: Any = None,
        eval_network: Cell | None = None,
        eval_indexes: Sequence[int] | None = None,
        amp_level: str = "O0",
        boost_level: str = "O0",
        *,
        loss_scale_manager: Any = ...,
    ) -> None:
        refuse_unless_default("Model", boost_level=(boost_level, "O0"))
        if not isinstance(network, Cell) or isinstance(loss_fn, type | nn.Optimizer):
            raise WrongTypeError(
                "Model takes a Cell, a loss and an optimizer, in that order, and each an instance.",
                "Write Model(Net(), nn.MSELoss(), optimizer), with the brackets.",
            )
        if eval_indexes is not None and len(eval_indexes) != 3:
            raise UsageError("eval_indexes has three places: of the loss, output and label.")
        self._loss_fn, self._optimizer, self._metrics = loss_fn, optimizer, _by_name(metrics)
        self.train_network = network if loss_fn is None else nn.WithLossCell(network, loss_fn)
        if optimizer is not None:
            self.train_network = amp.build_train_network(
                network, optimizer, loss_fn, amp_level, loss_scale_manager=loss_scale_manager
            )
        network = self.predict_network = amp.auto_mixed_precision(network, amp_level)
        self.eval_network, self._eval_indexes = eval_network, eval_indexes
        if self._metrics and eval_network is None:
            if loss_fn is None:
                raise UsageError("To compute metrics, a Model needs a loss_fn or an eval_network.")
            self.eval_network, self._eval_indexes = WithEvalCell(network, loss_fn), (0, 1, 2)

    def train(
        self,
        epoch: int,
        train_dataset: Any,
        callbacks: Any = None,
        dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Train until the end of epoch number `epoch`."""
        options: dict[str, Any] = {"sink_size": sink_size, "initial_epoch": initial_epoch}
        self.fit(epoch, train_dataset, callbacks=callbacks, **options)

    def fit(
        self,
        epoch: int,
        train_dataset: Any,
        valid_dataset: Any = None,
        valid_frequency: int | Sequence[int] = 1,
        callbacks: Any = None,
        dataset_sink_mode: bool = False,
        valid_dataset_sink_mode: bool = False,
        sink_size: int = -1,
        initial_epoch: int = 0,
    ) -> None:
        """Train, and evaluate after each `valid_frequency` epochs, or after those that it lists."""
        refuse_unless_default("Model", sink_size=(sink_size, -1))
        if whole_number("epoch", epoch) <= whole_number("initial_epoch", initial_epoch, least=0):
            raise UsageError("epoch numbers the last one, so it must exceed initial_epoch.")
        if self._optimizer is None and self._loss_fn is not None:
            raise UsageError("This Model has no optimizer to train with.", "Pass optimizer=....")
        if not isinstance(valid_frequency, Sequence):
            every = whole_number("valid_frequency", valid_frequency)
            valid_frequency = range(every, epoch + 1, every)
        if valid_dataset is not None:
            self._require_metrics()
            self._size(valid_dataset)
        facts = self._facts("train", train_dataset, callbacks)
        facts.update(epoch_num=epoch, train_dataset=train_dataset, valid_dataset=valid_dataset)
        facts.batch_num = _batches_for_all(facts.batch_num)
        run = loop.Run(epoch=initial_epoch)
        epochs = _epochs(train_dataset.create_tuple_iterator(num_epochs=epoch - initial_epoch))

        def step(batch: Any) -> None:
            if run.step == 1:
                check_shares(batch)
            self.train_network.set_train()  # a callback may have turned this off
            facts.net_outputs = self.train_network(*batch)

        def announce(event: str) -> None:
            if event == "epoch_end" and valid_dataset is not None and run.epoch in valid_frequency:
                own = self._evaluate(valid_dataset, facts.list_callback, during=run.epoch)
                facts.update(metrics=own.metrics, eval_results=own.eval_results)
            tell(event)
            if event == "train_begin":  # in which a callback may have loaded weights
                start_alike(self.train_network, broadcast=True)
            elif event == "epoch_end":
                facts.pop("metrics", None)
                facts.pop("eval_results", None)

        with _telling(run, facts) as tell:
            loop.train(run, step, epochs.__next__, epoch, announce, is_data_parallel())

    def eval(
        self, valid_dataset: Any, callbacks: Any = None, dataset_sink_mode: bool = False
    ) -> dict[str, Any]:
        """The score of each metric on this data."""
        self._require_metrics()
        return dict(self._evaluate(valid_dataset, callbacks).metrics)

    def _evaluate(self, dataset: Any, callbacks: Any, during: int = 0) -> Facts:
        """`during` is the epoch of training that it follows, if any."""
        facts, run, loss = self._facts("eval", dataset, callbacks), loop.Run(), Mean()
        facts.update(valid_dataset=dataset, cur_epoch_num=during)
        for metric in self._metrics.values():
            metric.clear()

        def step(batch: Any) -> None:
            assert self.eval_network is not None
            outputs = facts.net_outputs = self.eval_network.set_train(False)(*batch)
            self._score(outputs if isinstance(outputs, tuple) else (outputs,), loss)

        def announce(event: str) -> None:
            if event == "train_end":
                facts.metrics = {name: metric.eval() for name, metric in self._metrics.items()}
                mean = {"eval_loss": float(loss)} if loss.count else {}
                facts.eval_results = facts.metrics | mean
            tell(event)

        with _telling(run, facts, by_name_only=bool(during)) as tell:
            loop.train(run, step, lambda: dataset.create_tuple_iterator(num_epochs=1), 1, announce)
        return facts

    def _score(self, outputs: Sequence[Any], mean_loss: Mean) -> None:
        """Update the metrics with one batch, and the loss too if it is known which that is."""
        for_loss = for_others = outputs
        if self._eval_indexes is not None:
            if max(self._eval_indexes) >= len(outputs):
                raise UsageError(f"eval_indexes points past eval_network's {len(outputs)} outputs.")
            loss, *for_others = (outputs[i] for i in self._eval_indexes)
            for_loss = [loss]
            mean_loss.add(float(loss.asnumpy().mean()), 1)
        for metric in self._metrics.values():
            metric.update(*(for_loss if isinstance(metric, Loss) else for_others))

    def predict(self, *predict_data: Any) -> Any:
        """The network's output, with dropout and batch norm as they are after training."""
        return self.predict_network.set_train(False)(*predict_data)

    def _require_metrics(self) -> None:
        if not self._metrics:
            raise UsageError("This Model has no metrics.", "Make it with metrics={'accuracy'}.")

    def _size(self, dataset: Any) -> int:
        if not hasattr(dataset, "create_tuple_iterator"):
            raise WrongTypeError(
                f"A Model reads a dataset, not a {type(dataset).__name__}.",
                "Write NumpySlicesDataset((x, y)).batch(32).",
            )
        takes_pairs = self._loss_fn is not None and self._eval_indexes in (None, (0, 1, 2))
        if takes_pairs and len(columns := dataset.get_col_names()) != 2:
            raise UsageError(
                f"With a loss_fn, the columns are the data and the label, not {columns}.",
                "Keep two with dataset.project([...]), or let the network return the loss.",
            )
        if not (size := dataset.get_dataset_size()):
            raise UsageError("The dataset is empty.", "Check its filters, and drop_remainder.")
        return int(size)

    def _facts(self, mode: str, dataset: Any, callbacks: Any) -> Facts:
        given = list(callbacks) if isinstance(callbacks, list | tuple) else [callbacks]
        listening = [callback for callback in given if callback is not None]
        if not all(isinstance(callback, Callback) for callback in listening):
            raise WrongTypeError(
                "Each callback must be an instance of Callback.",
                "Write callbacks=[LossMonitor()], with the brackets.",
            )
        facts = Facts(mode=mode, batch_num=self._size(dataset), list_callback=listening)
        facts.update(cur_epoch_num=0, cur_step_num=0, dataset_sink_mode=False)
        facts.update(network=self.predict_network, loss_fn=self._loss_fn, optimizer=self._optimizer)
        facts.update(train_network=self.train_network, eval_network=self.eval_network)
        return facts

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, name, "Model")


def _batches_for_all(mine: int) -> int:
    """Each step needs every rank, so an epoch is as long as the shortest shard."""
    if is_data_parallel() and (fewest := least(mine)) < mine:
        note_quirk(f"Another rank has only {fewest} batches, so this one skips {mine - fewest}.")
        return fewest
    return mine


def _epochs(batches: Iterable[Any]) -> Iterator[Iterator[Any]]:
    """If another rank ends an epoch early, the next must not begin with the rest of it."""
    while True:
        yield (epoch := (batch for batch in batches))
        deque(epoch, maxlen=0)


def _by_name(metrics: Any) -> dict[str, Metric]:
    if metrics is None or isinstance(metrics, set | list | tuple):
        return {name: get_metric_fn(name) for name in sorted(metrics or (), key=str)}
    if isinstance(metrics, Mapping) and all(isinstance(m, Metric) for m in metrics.values()):
        return dict(metrics)
    raise WrongTypeError(
        "metrics is a set of names, or a dict from names to instances of Metric.",
        "Write metrics={'accuracy'}, or metrics={'accuracy': Accuracy()}.",
    )


@contextmanager
def _telling(run: loop.Run, facts: Facts, by_name_only: bool = False) -> Iterator[Any]:
    """Yields the function that tells every callback of one of the loop's events.

    While training, only those that ask for evaluation by name hear of it, not those with `end`.
    """
    context, callbacks = RunContext(facts), facts.list_callback

    def tell(event: str) -> None:
        if event == "step_begin":
            facts.cur_step_num += 1
            facts.train_dataset_element = run.batch
        elif event == "epoch_begin" and facts.mode == "train":
            facts.cur_epoch_num = run.epoch
        name = f"on_{facts.mode}_{event.removeprefix('train_')}"
        for callback in callbacks:
            if not by_name_only or getattr(type(callback), name) is not getattr(Callback, name):
                getattr(callback, name)(context)
        run.stopped |= event.endswith("end") and context.get_stop_requested()

    with ExitStack() as stack:
        if not by_name_only:  # otherwise training has done this
            stack.callback(_outputs.save_all)
            for callback in callbacks:
                stack.enter_context(callback)
        yield tell


__all__ = ["Model"]
publish(globals())
