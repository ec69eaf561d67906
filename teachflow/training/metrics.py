"""Scores of predictions. Count what is right and wrong, add the batches up, then divide.

These work on NumPy arrays, and no gradient goes through them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError, UsageError

Array = np.ndarray[Any, Any]
Metric = Callable[[Array, Array], float]  # from a batch's predictions and targets to their mean


@dataclass
class Mean:
    """Over batches. Each gives a total, which may be an array, and the count that it is over."""

    total: Any = 0
    count: int = 0

    def add(self, total: Any, count: int) -> None:
        self.total, self.count = self.total + total, self.count + count

    def __float__(self) -> float:
        return float(self.total / self.count)


def labels_for(scores: Array, labels: Array) -> Array:
    """Class numbers, whether they came as such, as a column or one-hot. Classes are on axis 1."""
    if scores.ndim > 1 and labels.shape == scores.shape and _is_one_hot(labels):
        return np.asarray(labels.argmax(axis=1))
    wanted = (*scores.shape[:1], *scores.shape[2:])
    if scores.ndim < 2 or labels.shape not in (wanted, (*wanted, 1)):
        raise ShapeError(
            f"Scores of shape {scores.shape} do not fit labels of shape {labels.shape}.",
            "Give scores as (samples, classes), and then labels as (samples,) or one-hot.",
        )
    return labels.reshape(wanted)


def _is_one_hot(labels: Array) -> bool:
    return labels.shape[1] > 1 and is_binary(labels) and bool((labels.sum(axis=1) == 1).all())


def is_binary(values: Array) -> bool:
    return bool(np.isin(values, (0, 1)).all())


def class_numbers(values: Array, classes: int) -> Array:
    """The values as one row of ints, if each is the number of a class."""
    wrong = values[~np.isin(values, np.arange(classes))]
    if wrong.size:
        raise UsageError(
            f"With {classes} classes, labels go from 0 to {classes - 1}, but one is {wrong[0]}.",
            "Give the network one output for each class, and count the classes from 0.",
        )
    return values.astype("int64").ravel()


def confusion(predicted: Array, labels: Array, classes: int) -> Array:
    """How often each class (the row) was taken for each class (the column)."""
    pairs = class_numbers(labels, classes) * classes + class_numbers(predicted, classes)
    return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)


def tally(scores: Array, labels: Array) -> Array:
    """Three rows: how often each class was rightly predicted, was predicted, and was the label."""
    labels = class_numbers(labels_for(scores, labels), classes := scores.shape[1])
    predicted = scores.argmax(axis=1).ravel()
    rows = [labels[predicted == labels], predicted, labels]
    return np.stack([np.bincount(row, minlength=classes) for row in rows])


def fraction(part: Array, whole: Array) -> Array:
    """part / whole, but 0 where there is no whole."""
    result: Array = part / np.where(whole == 0, 1, whole)
    return result


def precision(counts: Array) -> Array:
    """From a tally: of the samples taken for each class, the fraction that were of it."""
    return fraction(counts[0], counts[1])


def recall(counts: Array) -> Array:
    """From a tally: of the samples of each class, the fraction that were found."""
    return fraction(counts[0], counts[2])


def f_score(counts: Array, beta: float = 1) -> Array:
    """The harmonic mean of precision and recall, with recall weighing beta² times as much."""
    return fraction((1 + beta**2) * counts[0], beta**2 * counts[2] + counts[1])


def score_histograms(scores: Array, labels: Array, bins: int) -> Array:
    """Two rows: how many samples labelled no, and how many yes, have a score in each bin."""
    if scores.size != labels.size or not ((scores >= 0) & (scores <= 1)).all():
        raise UsageError("AUC needs one probability, from 0 to 1, for each label.")
    places = (scores.ravel() * (bins - 1)).astype("int64") + bins * class_numbers(labels, 2)
    return np.bincount(places, minlength=2 * bins).reshape(2, bins)


def area_under_curve(histograms: Array) -> float:
    """The chance that a yes scores above a no, with a tie counting half. 0 if there is no pair."""
    no, yes = histograms.astype("float64")
    return float(fraction(yes @ (no.cumsum() - no / 2), no.sum() * yes.sum()))


def top_k_hits(scores: Array, labels: Array, k: int) -> int:
    """How many rows of scores have their label among the k highest."""
    labels = class_numbers(labels_for(scores, labels), scores.shape[1])
    best = np.argsort(-scores.astype("float64"), axis=1, kind="stable")[:, :k]
    return int((best == labels[:, None]).sum())


def total_error(predicted: Array, wanted: Array, power: int) -> float:
    if predicted.size != wanted.size or not wanted.ndim:
        raise ShapeError(f"Predictions {predicted.shape} do not fit labels {wanted.shape}.")
    return float((np.abs(wanted.astype("float64").ravel() - predicted.ravel()) ** power).sum())


def accuracy(scores: Array, labels: Array, threshold: float | None = None) -> float:
    """The fraction that is right. One score for each sample means yes if it is over `threshold`."""
    if scores.size == labels.size and (scores.ndim == 1 or scores.shape[1] == 1):
        if threshold is None:
            raise UsageError(
                "With one score for each sample, accuracy cannot tell which scores mean yes.",
                "Use nn.BCEWithLogitsLoss, or pass a metric: lambda p, y: ((p > 0.5) == y).mean().",
            )
        return float(np.mean((scores.ravel() > threshold) == (labels.ravel() > 0.5)))
    if labels.shape == scores.shape[:-1] and labels.shape[1:] != scores.shape[2:]:
        scores = np.moveaxis(scores, -1, 1)  # the classes came last
    right, _, count = tally(scores, labels.argmax(1) if labels.shape == scores.shape else labels)
    return float(right.sum() / count.sum())


def mean_error(predicted: Array, wanted: Array, power: int) -> float:
    return total_error(predicted, np.atleast_1d(wanted), power) / predicted.size


def by_name(metrics: Any, loss: Any) -> dict[str, Metric]:
    """From what `fit` is given: names, functions, or a dict of either."""
    known: dict[str, Metric] = {
        "accuracy": partial(accuracy, threshold=getattr(loss, "threshold", None)),
        "mae": partial(mean_error, power=1),
        "mse": partial(mean_error, power=2),
    }
    if not isinstance(metrics, Mapping):
        listed = [metrics] if isinstance(metrics, str) or callable(metrics) else list(metrics)
        metrics = {getattr(metric, "__name__", str(metric)): metric for metric in listed}
        if len(metrics) < len(listed):
            raise UsageError("Two metrics have the same name.", "Pass a dict of names to metrics.")
    if "loss" in metrics:
        raise UsageError("The loss is always scored.", "Leave 'loss' out of the metrics.")
    return {
        name: metric if callable(metric) else known[one_of("A metric", metric, known)]
        for name, metric in metrics.items()
    }
