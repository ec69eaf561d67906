"""v2's trainer. It runs the core's training loop, and the program hears of it by events."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.executor import execute
from teachflow.core.grouping import operator, within
from teachflow.core.journal import change
from teachflow.core.program import Program, input
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable, store_together
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle.reader import Reader
from teachflow.dialects.paddle.v2 import _tar, event
from teachflow.dialects.paddle.v2._averaging import Averages
from teachflow.dialects.paddle.v2._feeding import Feeder
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2._graph import Layer, as_layer, as_list
from teachflow.dialects.paddle.v2._network import Network
from teachflow.dialects.paddle.v2.optimizer import Optimizer
from teachflow.dialects.paddle.v2.parameters import Parameters, variables_for
from teachflow.dialects.surface import refuse_unless_default
from teachflow.training import loop
from teachflow.training.backpropagation import backpropagate
from teachflow.training.metrics import Mean, area_under_curve, score_histograms
from teachflow.watching.losses import seed_loss
from teachflow_kernels.arrays import Array, host_copy

__all__ = ["SGD"]

_SAMPLES = "#samples"  # an input. The sign keeps it apart from the names of data layers
_BINS = 2**16  # of the scores that an AUC compares
_Means = defaultdict[str | None, Mean]  # of each metric by name, and of the cost under None


class SGD:
    """Trains the parameters to lower the cost. Despite its name, it takes any optimizer."""

    def __init__(
        self,
        cost: Any,
        parameters: Parameters,
        update_equation: Optimizer,
        extra_layers: Any = None,
        is_local: bool = True,
    ) -> None:
        refuse_unless_default("trainer.SGD", is_local=(is_local, True))
        if not isinstance(update_equation, Optimizer):
            raise WrongTypeError(
                f"update_equation takes an optimizer, not {update_equation!r:.60}.",
                "Write, for example, paddle.optimizer.Adam(learning_rate=1e-3).",
            )
        costs = [_cost(layer) for layer in as_list("trainer.SGD", cost)]
        wanted = costs + (as_list("extra_layers", extra_layers) if extra_layers else [])
        watching = [e for layer in Network("trainer.SGD", wanted).layers for e in layer.evaluators]
        self._network = network = Network("trainer.SGD", wanted + watching)
        self._variables = variables = variables_for(network.weights, parameters)
        self._parameters, self._optimizer, self._place = parameters, update_equation, flags.place

        self._program, outputs = network.build(variables)
        with self._program, operator("cost_per_sample"):  # the sum over all rows, for each sample
            total = reduce(ops.add, [ops.sum(outputs[layer].rows) for layer in costs])
            self._cost = total / input(_SAMPLES, [])
        self._cost.name = "cost"
        # A cost among the extra layers is not reported, but it is lowered too.
        self._also = [
            outputs[x].rows for x in wanted if x not in costs and x.kind.endswith("_cost")
        ]
        self._metrics: dict[str, Tensor] = {}
        self._areas = {layer.name for layer in watching if layer.kind == "auc"}
        for layer in watching:  # two costs both call theirs classification_error_evaluator
            name = layer.name if layer.metric in self._metrics else str(layer.metric)
            self._metrics[name] = outputs[layer].rows
        self._test_program = self._program.clone(for_test=True)
        with self._program:
            self._gradients = self._append_gradients()
            for name, gradient in self._gradients.items():
                attr = network.weights[name].attr
                update_equation._append_update(variables[name], gradient, attr)
        self._averages: Averages | None = None
        parameters._has_trainer = True

    def _append_gradients(self) -> dict[str, Tensor]:
        """Of the cost's sum, and not its mean: in v2 a larger batch takes a larger step."""
        static = {name for name, weight in self._network.weights.items() if weight.attr.is_static}
        sources = [(v.read(), v) for name, v in self._variables.items() if name not in static]
        seed = partial(seed_loss, nodes=self._program.nodes, sources=[x for x, _ in sources])
        with within(phase="backward"), operator("seed_gradient"):
            seeds = [(self._cost, seed(self._cost) * input(_SAMPLES, []))]
            seeds += [(cost, seed(cost)) for cost in map(ops.sum, self._also)]
        found = backpropagate(list(self._program.nodes), seeds, sources)
        if not found:
            raise UsageError(
                "The cost depends on no parameter that can be trained.",
                "Put a layer such as fc before it, without is_static.",
            )
        return {name: found[v] for name, v in self._variables.items() if v in found}

    def train(
        self,
        reader: Reader,
        num_passes: int = 1,
        event_handler: Callable[[Any], object] | None = None,
        feeding: Any = None,
    ) -> None:
        """Take a step for each batch of the reader, `num_passes` times over."""
        if event_handler is not None and not callable(event_handler):
            raise WrongTypeError("event_handler takes a function.", "Pass it without calling it.")
        handle, feeder = (
            event_handler or (lambda event: None),
            Feeder(self._network.layers, feeding),
        )
        passes = whole_number("num_passes", num_passes)
        run, whole_pass, samples = loop.Run(), _Means(Mean), 0
        average = self._optimizer.model_average
        change(self, _averages=Averages(average) if average and average.average_window else None)

        def step(batch: Any) -> event.TestResult:
            nonlocal samples
            feed, count = feeder(batch)
            about_to_step(self._optimizer)
            feed |= self._optimizer._feed(samples, count, run.epoch - 1)
            samples += count
            before = {v: v.load() for v, _ in self._program.writes if v.persistent}
            result = self._run(self._program, feed, count, whole_pass)
            with _as_before(before, self._variables.values()):
                handle(event.EndForwardBackward(run.epoch - 1, run.step_in_epoch - 1))
            if self._averages:
                self._averages.add({n: self._variables[n].load() for n in self._gradients})
            return result

        def tell(moment: str) -> None:
            pass_id, batch_id = run.epoch - 1, run.step_in_epoch - 1
            if moment == "epoch_begin":
                whole_pass.clear()
                handle(event.BeginPass(pass_id))
            elif moment == "step_begin":
                handle(event.BeginIteration(pass_id, batch_id))
            elif moment == "step_end":
                handle(event.EndIteration(pass_id, batch_id, run.output.cost, run.output.metrics))
            elif moment == "epoch_end":
                if self._averages:
                    self._averages.end_pass()
                handle(event.EndPass(pass_id, _result(whole_pass).metrics))

        loop.train(run, step, lambda: _batches(reader), passes, tell)

    def test(self, reader: Reader, feeding: Any = None) -> event.TestResult:
        """The cost for each sample, and the metrics, over all batches. Nothing is trained."""
        feeder, means = Feeder(self._network.layers, feeding), _Means(Mean)
        for batch in _batches(reader):
            self._run(self._test_program, *feeder(batch), means)
        return _result(means)

    def save_parameter_to_tar(self, f: Any) -> None:
        """As `parameters.to_tar`, except that with a ModelAverage it writes the averages."""
        values = {name: variable.load() for name, variable in self._parameters._variables.items()}
        values |= self._averages.means() if self._averages else {}
        _tar.write(f, [(self._parameters._weights[n], host_copy(x)) for n, x in values.items()])

    def _run(self, program: Program, feed: Any, samples: int, means: _Means) -> event.TestResult:
        """The scores of one batch, which are also added to the `means`."""
        gradients = self._gradients if program is self._program else {}
        feed[_SAMPLES] = np.array(samples, "float32")
        targets = [self._cost, *self._metrics.values(), *gradients.values()]
        cost, *results = execute(program, feed, targets, self._place)
        found = dict(zip(gradients, results[len(self._metrics) :]))
        change(self._parameters, _gradients=self._parameters._gradients | found)
        own: dict[str | None, Mean] = {None: Mean(float(host_copy(cost)) * samples, samples)}
        for name, rows in zip(self._metrics, map(host_copy, results)):
            total = (
                score_histograms(rows[:, 0], rows[:, 1], _BINS)
                if name in self._areas
                else rows.sum().item()
            )
            own[name] = Mean(total, len(rows))
        for key, mean in own.items():
            means[key].add(mean.total, mean.count)
        return _result(own)

    def _describe_(self) -> Program:
        return self._program

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "SGD", name)


def _result(means: Mapping[str | None, Mean]) -> event.TestResult:
    metrics = {
        name: area_under_curve(mean.total) if np.ndim(mean.total) else float(mean)
        for name, mean in means.items()
        if name is not None
    }
    return event.TestResult(float(means[None]), metrics)


def _cost(thing: Any) -> Layer:
    layer = as_layer("trainer.SGD", thing)
    if not layer.kind.endswith("_cost"):
        raise UsageError(
            f"A trainer lowers a cost, but {layer.name!r} is no cost layer.",
            "Pass what paddle.layer.classification_cost or square_error_cost returned.",
        )
    return layer


def _batches(reader: Any) -> Iterator[Any]:
    if not callable(reader):
        raise WrongTypeError(
            f"A reader is a function that yields batches, not a {type(reader).__name__}.",
            "Pass paddle.batch(reader, batch_size) itself, without calling it.",
        )
    if (batches := reader()) is None:
        raise WrongTypeError(
            "The reader returned None.", "Make it yield its batches, or return them."
        )
    is_empty = True
    for batch in batches:
        is_empty = False
        yield batch
    if is_empty:
        raise UsageError(
            "The reader gave no batch.", "Each call of a reader must start again from the top."
        )


@contextmanager
def _as_before(before: Mapping[Variable, Array], weights: Iterable[Variable]) -> Iterator[None]:
    """One run has both found the gradients and stepped. Inside, that step is still to come."""
    after = {variable: variable.load() for variable in weights if variable in before}
    try:
        for variable in after:
            variable.store(before[variable])
        yield
    except BaseException:
        store_together(before)  # the optimizer's memory too
        raise
    for variable, new in after.items():
        if variable.load() is not before[variable]:  # it was set meanwhile, so step from there
            new = host_copy(new) - host_copy(before[variable]) + variable.numpy()
        variable.store(new)


publish(globals())
