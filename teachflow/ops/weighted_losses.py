"""Losses with weights, smoothing and a reduction, for `nn` and the dialects alike.

Each is a few other ops in a row. The plain ones, which have kernels, are in `losses.py`.
"""

from typing import Any

from teachflow.core.arguments import non_negative, one_of
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.literals import as_tensor
from teachflow.core.tensor import Tensor
from teachflow.ops import reductions
from teachflow.ops.arithmetic import maximum, where
from teachflow.ops.classes import fix_for_labels, one_hot
from teachflow.ops.composing import named
from teachflow.ops.composites import move_axis
from teachflow.ops.creation import ones_like
from teachflow.ops.functions import as_dtype, cast, log, square
from teachflow.ops.indexing import take
from teachflow.ops.losses import sigmoid_cross_entropy, softmax_with_cross_entropy
from teachflow.ops.precision import in_float32
from teachflow.ops.probabilities import log_softmax
from teachflow.ops.shapes import checked_axis, fits, require

_TINY = 1e-12  # keeps the logarithm of a probability of 0 finite


def reduced(losses: Tensor, reduction: str, weight: Tensor | None = None) -> Tensor:
    """The mean or the sum of the losses, or all of them."""
    how = one_of("reduction", reduction, ["mean", "sum", "none"], any_case=True)
    losses = losses if weight is None else losses * as_dtype(weight, losses.dtype)
    if how == "none":
        return losses
    return reductions.sum(losses) if how == "sum" else reductions.mean(losses)


@in_float32
def squared_error(gap: Tensor, reduction: str) -> Tensor:
    return reduced(square(gap), reduction)


@in_float32
def binary_cross_entropy(p: Tensor, targets: Tensor, epsilon: float = _TINY) -> Tensor:
    """MindSpore's and Fluid's, from the probability of a "yes", and targets from 0 to 1."""
    return -(targets * log(p + epsilon) + (1 - targets) * log(1 - p + epsilon))


def weighted_sigmoid_cross_entropy(
    logits: Tensor, targets: Tensor, yes_weight: Tensor | None
) -> Tensor:
    """The cost of missing a "yes" counts `yes_weight` times."""
    losses = sigmoid_cross_entropy(logits, targets)
    if yes_weight is None:
        return losses
    extra = as_dtype(yes_weight, logits.dtype) - 1
    return losses + extra * targets * sigmoid_cross_entropy(logits, ones_like(logits))


def class_loss(
    scores: Tensor,
    labels: Tensor,
    weight: Any,
    ignore_index: int,
    reduction: str,
    smoothing: float = 0.0,
    are_logs: bool = False,
) -> Tensor:
    """The cross-entropy of logits, or of log-probabilities, whose classes lie along axis 1.

    `weight` has a number for each class. `smoothing` spreads that fraction of each label evenly.
    """
    require("f", scores)
    axis = checked_axis(int(scores.ndim != 1), scores.ndim)
    classes = scores.shape[axis]
    if non_negative("label_smoothing", smoothing) > 1:
        raise UsageError(f"label_smoothing is a fraction from 0 to 1, not {smoothing}.")
    if weight is not None:
        weight = as_dtype(as_tensor(weight), scores.dtype)
        if not fits(weight, (classes,)):
            raise ShapeError(f"weight needs one number for each of {classes} classes.")
    rows = move_axis(scores, axis, -1)
    if labels.dtype.kind == "f" and fits(labels, scores.shape) and not are_logs:
        targets = move_axis(as_dtype(labels, scores.dtype), axis, -1)
        return reduced(_expected(log_softmax(rows), targets, weight, smoothing), reduction)
    _check_labels(scores, labels, rows.shape[:-1])
    labels = as_dtype(labels, "int64")
    counted = labels != ignore_index
    if are_logs or smoothing:
        hot = one_hot(where(counted, labels, 0), classes or 0, rows.dtype)
        losses = _expected(rows if are_logs else log_softmax(rows), hot, weight, smoothing)
        losses = where(counted, losses, 0)
    else:  # much faster, since it builds no one-hot rows
        losses, probabilities = softmax_with_cross_entropy(rows, labels, ignore_index)
        named(probabilities, "probabilities")
    counts = cast(counted, rows.dtype)
    if weight is not None:
        counts = counts * take(weight, where(counted, labels, 0))
        losses = losses if are_logs or smoothing else losses * counts
    is_mean = str(reduction).lower() == "mean"
    return weighted_mean(losses, counts) if is_mean else reduced(losses, reduction)


def _check_labels(scores: Tensor, labels: Tensor, shape: Any) -> None:
    if labels.dtype.kind in "iu" and fits(labels, shape):
        return
    is_one_score = scores.ndim == 1 or scores.shape[1] == 1
    is_real = labels.dtype.kind == "f" and fits(labels, (*shape, 1)) and not is_one_score
    if fits(labels, shape) or is_real:
        fix = fix_for_labels(scores, labels, "", "MSELoss") or "Write labels.astype('int64')."
    elif is_one_score:
        fix = "Give the network one output for each class. For one score, use BCEWithLogitsLoss."
    elif fits(labels, scores.shape):
        fix = "These look like one-hot rows. Give the classes' numbers: labels.argmax(1)."
    elif fits(labels, (*shape, 1)):
        fix = "Drop the labels' last axis: labels[:, 0]."
    elif fits(labels, scores.shape[:-1]):
        fix = "The classes must be axis 1. Write scores.reshape(-1, classes), labels.reshape(-1)."
    elif labels.ndim == len(shape):
        fix = "Give as many labels as samples, each the number of one class."
    else:
        fix = "Give the number of each sample's class."
    raise ShapeError(
        f"Scores of shape {shape_text(scores.shape)} need whole-number labels of shape "
        f"{shape_text(shape)}, not {labels.dtype}{shape_text(labels.shape)}.",
        fix,
    )


def smoothed(targets: Any, fraction: float) -> Any:
    """Spreads this fraction of each row of a tensor or an array evenly over the classes."""
    return targets * (1 - fraction) + fraction / (targets.shape[-1] or 1)


@in_float32
def _expected(logs: Tensor, targets: Tensor, weight: Tensor | None, smoothing: float) -> Tensor:
    """−Σ target · log-probability. A class with target 0 costs nothing, even at −infinity."""
    if smoothing:
        targets = smoothed(targets, smoothing)
    targets = targets if weight is None else targets * weight
    return -reductions.sum(where(targets == 0, 0, logs) * targets, -1)


@in_float32
def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """Σ losses / Σ weights, for losses that were each multiplied by their weight already."""
    return reductions.sum(losses) / named(reductions.sum(weights), "count")


@in_float32
def normalized(losses: Tensor, counted: Tensor) -> Tensor:
    """The losses where `counted` is 1, each divided by how many those are."""
    return losses * counted / maximum(reductions.sum(counted), 1)
