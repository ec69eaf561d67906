"""How good are the predictions? Count what is right and wrong, add the batches up, then divide.

These work on NumPy arrays, and no gradient goes through them.
"""

from typing import Any

import numpy as np

from teachflow.core.errors import UsageError

Array = np.ndarray[Any, Any]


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
