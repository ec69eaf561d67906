"""Where is the training loop in a v2 program? Here. The program only hears about it, by events."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.executor import execute
from teachflow.core.journal import change
from teachflow.core.program import Program
from teachflow.core.stepping import about_to_step
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Variable
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle.reader import Reader
from teachflow.dialects.paddle.v2 import _tar, _training, event
from teachflow.dialects.paddle.v2._averaging import Averages
from teachflow.dialects.paddle.v2._feeding import Feeder
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2._graph import Layer, as_layer, as_list
from teachflow.dialects.paddle.v2._network import Network
from teachflow.dialects.paddle.v2.optimizer import Optimizer
from teachflow.dialects.paddle.v2.parameters import Parameters, variables_for
from teachflow.dialects.surface import refuse_unless_default
from teachflow_kernels.arrays import Array, host_copy

__all__ = ["SGD"]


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
        self._variables = variables = variables_for(network, parameters)
        self._parameters, self._optimizer, self._place = parameters, update_equation, flags.place

        self._program, outputs = network.build(variables, training=True)
        self._cost = _training.add_cost(self._program, [outputs[layer] for layer in costs])
        self._metrics: dict[str, Tensor] = {}
        for layer in watching:  # two costs both call theirs classification_error_evaluator
            name = layer.name if layer.metric in self._metrics else str(layer.metric)
            self._metrics[name] = outputs[layer]
        self._test_program = self._program.clone(for_test=True)
        learning = {
            name: v for name, v in variables.items() if not network.weights[name].attr.is_static
        }
        self._gradients = _training.add_gradients(self._program, self._cost, learning)
        with self._program:
            for name, gradient in self._gradients.items():
                update_equation._append_update(
                    variables[name], gradient, network.weights[name].attr
                )
        self._averages: Averages | None = None
        parameters._has_trainer = True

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
        tell, feeder = event_handler or (lambda event: None), Feeder(self._network, feeding)
        passes, samples = whole_number("num_passes", num_passes), 0
        average = self._optimizer.model_average
        change(self, _averages=Averages(average) if average and average.average_window else None)
        for pass_id in range(passes):
            tell(event.BeginPass(pass_id))
            whole_pass = _Tally()
            for batch_id, batch in enumerate(_batches(reader)):
                tell(event.BeginIteration(pass_id, batch_id))
                feed, count = feeder(batch)
                about_to_step(self._optimizer)
                feed |= self._optimizer._feed(samples, count)
                samples += count
                before = {variable: variable.load() for variable, _ in self._program.writes}
                tally = self._run(self._program, feed, count)
                with _as_before(before):
                    tell(event.EndForwardBackward(pass_id, batch_id))
                if self._averages:
                    self._averages.add({n: self._variables[n].load() for n in self._gradients})
                whole_pass.add(tally)
                tell(event.EndIteration(pass_id, batch_id, tally.cost(), tally.metrics()))
            if self._averages:
                self._averages.end_pass()
            tell(event.EndPass(pass_id, whole_pass.metrics()))

    def test(self, reader: Reader, feeding: Any = None) -> event.TestResult:
        """The cost for each sample, and the metrics, over all batches. Nothing is trained."""
        feeder, tally = Feeder(self._network, feeding), _Tally()
        for batch in _batches(reader):
            tally.add(self._run(self._test_program, *feeder(batch)))
        return event.TestResult(tally.cost(), tally.metrics())

    def save_parameter_to_tar(self, f: Any) -> None:
        """As `parameters.to_tar`, except that with a ModelAverage it writes the averages."""
        values = {name: variable.load() for name, variable in self._parameters._variables.items()}
        values |= self._averages.means() if self._averages else {}
        _tar.write(f, [(self._parameters._weights[n], host_copy(x)) for n, x in values.items()])

    def _run(self, program: Program, feed: dict[str, Any], samples: int) -> "_Tally":
        gradients = self._gradients if program is self._program else {}
        feed[_training.SAMPLES] = np.array(samples, "float32")
        targets = [self._cost, *self._metrics.values(), *gradients.values()]
        cost, *results = execute(program, feed, targets, self._place)
        found = dict(zip(gradients, results[len(self._metrics) :]))
        change(self._parameters, _gradients=self._parameters._gradients | found)
        tally = _Tally()
        tally.totals[None], tally.counts[None] = float(host_copy(cost)) * samples, samples
        for name, rows in zip(self._metrics, results):
            tally.totals[name], tally.counts[name] = float(host_copy(rows).sum()), len(rows)
        return tally

    def _describe_(self) -> Program:
        return self._program

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "SGD", name)


class _Tally:
    """Totals, and what to divide them by: for each metric by name, and for the cost under None."""

    def __init__(self) -> None:
        self.totals: dict[str | None, float] = {}
        self.counts: Counter[str | None] = Counter()

    def add(self, other: "_Tally") -> None:
        self.totals = {key: self.totals.get(key, 0) + x for key, x in other.totals.items()}
        self.counts += other.counts

    def cost(self) -> float:
        return self.totals[None] / self.counts[None]

    def metrics(self) -> dict[str, float]:
        return {name: x / self.counts[name] for name, x in self.totals.items() if name is not None}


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
def _as_before(before: Mapping[Variable, Array]) -> Iterator[None]:
    """One run has both found the gradients and stepped. Inside, that step is still to come."""
    after = {variable: variable.load() for variable in before}
    for variable, old in before.items():
        variable.store(old)
    yield
    for variable, new in after.items():
        if variable.load() is not before[variable]:  # it was set meanwhile, so step from there
            new = host_copy(new) - host_copy(before[variable]) + variable.numpy()
        variable.store(new)


publish(globals())
