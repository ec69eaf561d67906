"""The losses and metrics that `compile` was given, matched to a model's outputs."""

from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow._reductions import reduce_sum
from teachflow.dialects.tensorflow.keras import losses, metrics
from teachflow.dialects.tensorflow.keras._settings import find
from teachflow.dialects.tensorflow.keras._tensors import to_tensors
from teachflow.graphs.nests import leaves
from teachflow.watching.losses import unobserved


def _each(given: Any, names: list[str], what: str) -> list[Any]:
    """One for each output, from a dict by name, a list in order, or one for all."""
    if isinstance(given, dict) and "class_name" not in given:
        if unknown := given.keys() - names:
            problem = f"{what} has {min(unknown)!r}, but the outputs are {', '.join(names)}."
            raise UsageError(problem, "An output goes by the name of the layer that gives it.")
        return [given.get(name) for name in names]
    if not isinstance(given, list | tuple):
        return [given] * len(names)
    if len(given) != len(names):
        raise UsageError(f"{what} has {len(given)} parts, but there are {len(names)} outputs.")
    return list(given)


def _outputs(model: Any, y: Any, y_pred: Any, weights: Any) -> Any:
    """For each output, its name, labels, predictions and sample weights."""
    predicted = leaves(y_pred)
    names = sorted(y_pred) if isinstance(y_pred, dict) else model._output_names(len(predicted))
    labels = _each(to_tensors(y, None), names, "y")
    return zip(names, labels, predicted, _each(weights, names, "sample_weight"))


class CompiledLoss:
    def __init__(self, model: Any, loss: Any, loss_weights: Any) -> None:
        self._model, self._given, self._weights = model, loss, loss_weights
        self._losses: list[Any] = []
        self.metrics: dict[str, metrics.Mean] = {}  # one for each output, if there are several
        if isinstance(loss, str):
            find(loss, "losses")

    def __call__(
        self, y: Any, y_pred: Any, sample_weight: Any = None, regularization_losses: Any = ()
    ) -> Any:
        if self._given is not None and y is None:
            raise UsageError("The loss needs labels.", "Give y, or a dataset of (x, y) pairs.")
        outputs = (
            [] if self._given is None else list(_outputs(self._model, y, y_pred, sample_weight))
        )
        names, parts = [name for name, *_ in outputs], []
        if outputs and not self._losses:
            given = _each(self._given, names, "loss")
            self._losses = [losses.as_loss(find(loss, "losses")) for loss in given]
        factors = _each(self._weights, names, "loss_weights") if outputs else []
        for (name, *operands), loss, factor in zip(outputs, self._losses, factors):
            if loss is not None:
                value = loss(*operands)
                if len(outputs) > 1:
                    self._note(name, value, operands[1].shape[0] or 1)
                parts.append(value if factor is None else value * factor)
        parts += [reduce_sum(loss) if len(loss.shape) else loss for loss in regularization_losses]
        if not parts:
            raise UsageError("There is no loss.", "Give compile one, such as loss='mse'.")
        return sum(parts[1:], parts[0])

    def _note(self, name: str, loss: Any, samples: int) -> None:
        if name not in self.metrics:
            self.metrics[name] = metrics.Mean(f"{name}_loss")
        with unobserved():
            self.metrics[name].update_state(loss, samples)


class CompiledMetrics(metrics.Metric):
    """They are made at the first batch, whose shapes tell which accuracy is meant."""

    def __init__(self, model: Any, plain: Any, weighted: Any) -> None:
        super().__init__("compile_metrics")
        self._model, self._given = model, (plain, weighted)
        self._found: list[tuple[int, bool, metrics.Metric]] = []

    @property
    def metrics(self) -> list[Any]:
        return [metric for *_, metric in self._found]

    def update_state(self, y_true: Any, y_pred: Any, sample_weight: Any = None) -> None:
        outputs = list(_outputs(self._model, y_true, y_pred, sample_weight))
        self._found = self._found or self._find(outputs)
        for number, is_weighted, metric in self._found:
            _, y, predicted, weights = outputs[number]
            metric.update_state(y, predicted, sample_weight=weights if is_weighted else None)

    def _find(self, outputs: list[Any]) -> Any:
        found: list[Any] = []
        names = [name for name, *_ in outputs]
        for is_weighted, given in enumerate(self._given):
            is_flat = isinstance(given, list | tuple) and not any(
                isinstance(x, list) for x in given
            )
            given = [given] * len(names) if is_flat and len(given) != len(names) else given
            for number, listed in enumerate(_each(given, names, "metrics")):
                name, y, predicted, _ = outputs[number]
                for one in listed if isinstance(listed, list | tuple) else [listed] * bool(listed):
                    metric = metrics.for_output(one, y, predicted, f"{name}_" * (len(names) > 1))
                    if any(other is metric for *_, other in found):
                        raise UsageError("Two outputs share a metric.", "Make one for each.")
                    if any(other.name == metric.name for *_, other in found):
                        metric.name = (
                            f"weighted_{metric.name}" if is_weighted else f"{metric.name}_1"
                        )
                    found.append((number, bool(is_weighted), metric))
        # Keras's order, which is that of the list that `evaluate` returns.
        return sorted(found, key=lambda item: item[2].name if names[1:] else item[1])

    def reset_state(self) -> None:
        for metric in self.metrics:
            metric.reset_state()

    def result(self) -> dict[str, Any]:
        return {metric.name: metric.result() for metric in self.metrics}
