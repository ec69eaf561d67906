"""Scores over many batches. `update` takes each batch's arrays, and `eval` gives the score."""

from typing import Any

import numpy as np

from teachflow.core.arguments import refuse_unless_default
from teachflow.core.errors import ShapeError, UsageError
from teachflow.dialects.paddle._names import publish
from teachflow.training import metrics

__all__ = ["Accuracy", "Auc", "CompositeMetric", "MetricBase", "Precision", "Recall"]


class MetricBase:
    def __init__(self, name: str | None = None) -> None:
        self._name, self._sums = name or type(self).__name__, metrics.Mean()

    def reset(self) -> None:
        """A subclass's own attributes are its state too, and become 0, or None if no numbers."""
        self._sums = metrics.Mean()
        for key, value in vars(self).items():
            if not key.startswith("_"):
                is_number = isinstance(value, int | float | np.generic)
                zero = np.zeros_like(value) if isinstance(value, np.ndarray) else None
                vars(self)[key] = type(value)(0) if is_number else zero

    def __str__(self) -> str:
        return self._name

    def _total(self) -> Any:
        if not self._sums.count:
            raise UsageError(f"{self} has seen no data.", "Call it after a first batch.")
        return self._sums.total


class Accuracy(MetricBase):
    """The mean of the batches' accuracies, each weighed by its number of samples."""

    def update(self, value: Any, weight: Any) -> None:
        self._sums.add(value * weight, np.asarray(weight).item())

    def eval(self) -> Any:
        return self._total() / self._sums.count


class _Binary(MetricBase):
    def update(self, preds: Any, labels: Any) -> None:
        """`preds` are probabilities of the label 1."""
        if np.size(preds) != np.size(labels):
            raise ShapeError(f"{self} needs one probability for each label, not {np.shape(preds)}.")
        yes, truth = np.rint(preds).ravel() == 1, np.ravel(labels) == 1
        self._sums.add(np.sum([yes & truth, yes, truth], axis=1), len(yes))


class Precision(_Binary):
    def eval(self) -> float:
        return float(metrics.precision(self._sums.total + np.zeros(3)))


class Recall(_Binary):
    def eval(self) -> float:
        return float(metrics.recall(self._sums.total + np.zeros(3)))


class Auc(MetricBase):
    """The area under the ROC curve. Column 1 of `preds` is the probability of the label 1."""

    def __init__(self, name: str, curve: str = "ROC", num_thresholds: int = 4095) -> None:
        super().__init__(name)
        refuse_unless_default("Auc", curve=(curve, "ROC"))
        self._bins = num_thresholds + 1

    def update(self, preds: Any, labels: Any) -> None:
        scores, labels = np.asarray(preds, "float64")[:, 1], np.asarray(labels)
        self._sums.add(metrics.score_histograms(scores, labels, self._bins), len(scores))

    def eval(self) -> float:
        return metrics.area_under_curve(self._total())


class CompositeMetric(MetricBase):
    """Several metrics of the same predictions and labels."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self._metrics: list[Any] = []

    def add_metric(self, metric: MetricBase) -> None:
        self._metrics.append(metric)

    def update(self, preds: Any, labels: Any) -> None:
        for metric in self._metrics:
            metric.update(preds, labels)

    def eval(self) -> list[Any]:
        return [metric.eval() for metric in self._metrics]

    def reset(self) -> None:
        for metric in self._metrics:
            metric.reset()


publish(globals())
