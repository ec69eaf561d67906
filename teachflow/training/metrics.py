"""Scores of predictions. Count what is right and wrong, add the batches up, then divide.

These work on NumPy arrays, and no gradient goes through them.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.core.errors import UsageError

Array = np.ndarray[Any, Any]
Metric = Callable[[Array, Array], float]  # from a batch's predictions and targets to their mean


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


def tally(predicted: Array, labels: Array, classes: int) -> Array:
    """Three rows: how often each class was rightly predicted, was predicted, and was the label."""
    predicted, labels = class_numbers(predicted, classes), class_numbers(labels, classes)
    rows = [labels[predicted == labels], predicted, labels]
    return np.stack([np.bincount(row, minlength=classes) for row in rows])


def share(part: Array, whole: Array) -> Array:
    """part / whole, but 0 where there is no whole."""
    result: Array = part / np.where(whole == 0, 1, whole)
    return result


def precision(counts: Array) -> Array:
    """From a tally: of the samples taken for each class, the share that were of it."""
    return share(counts[0], counts[1])


def recall(counts: Array) -> Array:
    """From a tally: of the samples of each class, the share that were found."""
    return share(counts[0], counts[2])


def f_score(counts: Array, beta: float = 1) -> Array:
    """The harmonic mean of precision and recall, with recall weighing beta² times as much."""
    return share((1 + beta**2) * counts[0], beta**2 * counts[2] + counts[1])


def top_k_hits(scores: Array, labels: Array, k: int) -> int:
    """How many rows of scores have their label among the k highest."""
    best = np.argsort(-scores.astype("float64"), axis=1, kind="stable")[:, :k]
    return int((best == class_numbers(labels, scores.shape[1])[:, None]).sum())


def total_error(predicted: Array, wanted: Array, power: int) -> float:
    return float((np.abs(wanted.astype("float64") - predicted) ** power).sum())


def accuracy(scores: Array, labels: Array, threshold: float | None = None) -> float:
    """The fraction that is right. One score for each sample means yes if it is over `threshold`."""
    if scores.size == labels.size and (scores.ndim == 1 or scores.shape[1] == 1):
        if threshold is None:
            raise UsageError(
                "With one score for each sample, accuracy cannot tell which scores mean yes.",
                "Use nn.BCEWithLogitsLoss, or pass a metric: lambda p, y: ((p > 0.5) == y).mean().",
            )
        return float(np.mean((scores.ravel() > threshold) == (labels.ravel() > 0.5)))
    is_last = labels.shape == scores.shape[:-1] and labels.shape[1:] != scores.shape[2:]
    axis = -1 if is_last else 1  # of the classes
    labels = labels.argmax(axis) if labels.shape == scores.shape else labels
    return float(np.mean(scores.argmax(axis).ravel() == class_numbers(labels, scores.shape[axis])))


def mean_error(predicted: Array, wanted: Array, power: int) -> float:
    return total_error(predicted.ravel(), wanted.reshape(predicted.size), power) / predicted.size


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
