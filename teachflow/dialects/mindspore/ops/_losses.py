"""How wrong is a prediction? Each loss gives a number for each sample, and then reduces them."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import as_float, as_type, operation, promoted, unwrap
from teachflow.ops import composites, weighted_losses
from teachflow.ops.precision import in_float32


def reduced(losses: Tensor, reduction: str, weight: Any = None) -> Tensor:
    how = one_of("reduction", reduction, ["mean", "sum", "none"], any_case=True)
    if weight is not None:
        losses = losses * as_type(unwrap(weight), losses.dtype)
    return losses if how == "none" else ops.sum(losses) if how == "sum" else ops.mean(losses)


def matched(input: Any, target: Any) -> list[Tensor]:
    x, y = promoted(input, target)
    if x.shape != y.shape:
        raise ShapeError(
            f"The predictions have shape {x.shape}, but the labels {y.shape}.",
            "This loss needs one label for each prediction: reshape one of them.",
        )
    return [x, y]


@operation
def mse_loss(input: Any, target: Any, reduction: str = "mean") -> Tensor:
    return _squared_error(_gap(input, target), reduction)


@in_float32
def _squared_error(gap: Tensor, reduction: str) -> Tensor:
    return reduced(ops.square(gap), reduction)


def _gap(input: Any, target: Any) -> Tensor:
    """As floats, since the difference of two unsigned integers would wrap around."""
    x, y = promoted(input, target)
    return as_float(x) - as_float(y)


@operation
def l1_loss(input: Any, target: Any, reduction: str = "mean") -> Tensor:
    return reduced(abs(_gap(input, target)), reduction)


@operation
def smooth_l1_loss(input: Any, target: Any, beta: float = 1.0, reduction: str = "none") -> Tensor:
    if beta <= 0:
        raise UsageError(f"beta must be above 0, not {beta}.", "For 0, use L1Loss.")
    return reduced(composites.smooth_l1(ops.subtract(*matched(input, target)), beta), reduction)


@operation
def binary_cross_entropy(
    logits: Any, labels: Any, weight: Any = None, reduction: str = "mean"
) -> Tensor:
    """Despite their name, the `logits` are probabilities."""
    p, y = matched(logits, labels)
    return reduced(weighted_losses.binary_cross_entropy(p, y), reduction, weight)


@operation
def binary_cross_entropy_with_logits(
    input: Any, target: Any, weight: Any = None, pos_weight: Any = None, reduction: str = "mean"
) -> Tensor:
    x, y = matched(input, target)
    if pos_weight is None:
        losses = ops.sigmoid_cross_entropy(x, y)
    else:
        yes_weight = as_type(unwrap(pos_weight), x.dtype)
        losses = weighted_losses.weighted_sigmoid_cross_entropy(x, y, yes_weight)
    return reduced(losses, reduction, weight)


@operation
def nll_loss(
    inputs: Any,
    target: Any,
    weight: Any = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Minus the log-probability of each label. The classes lie along axis 1."""
    scores, labels = _classes_last(inputs), unwrap(target)
    if scores.ndim == 1 and labels.shape == (1,):
        scores = scores[None]
    if labels.dtype.kind not in "iu" or labels.shape != scores.shape[:-1]:
        raise ShapeError(
            f"Scores of shape {inputs.shape} need whole-number labels of shape "
            f"{scores.shape[:-1]}, not {labels.dtype} of shape {labels.shape}.",
            "Give the number of each sample's class, as mindspore.int32.",
        )
    labels = as_type(labels, "int64")
    counted = ops.cast(labels != ignore_index, scores.dtype)
    hot = ops.one_hot(
        ops.where(labels == ignore_index, 0, labels), scores.shape[-1] or 0, scores.dtype
    )
    losses = _weighted(scores, hot, weight, label_smoothing) * counted
    if one_of("reduction", reduction, ["mean", "sum", "none"], any_case=True) != "mean":
        return reduced(losses, reduction)
    if weight is not None:
        counted = counted * ops.sum(hot * as_type(unwrap(weight), hot.dtype), -1)
    return weighted_losses.weighted_mean(losses, counted)


@operation
def cross_entropy(
    input: Any,
    target: Any,
    weight: Any = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Any:
    """For logits, and labels that are the numbers of classes or else their probabilities."""
    x, labels = unwrap(input), unwrap(target)
    logs = ops.log_softmax(x, min(1, x.ndim - 1))
    if labels.dtype.kind != "f" or labels.shape != x.shape:
        return nll_loss(logs, labels, weight, ignore_index, reduction, label_smoothing)
    targets = _classes_last(as_type(labels, x.dtype))
    return reduced(_weighted(_classes_last(logs), targets, weight, label_smoothing), reduction)


def _classes_last(scores: Any) -> Tensor:
    x = unwrap(scores)
    return composites.move_axis(x, min(1, x.ndim - 1), -1)


def _weighted(logs: Tensor, targets: Tensor, weight: Any, smoothing: float) -> Tensor:
    if not 0 <= smoothing <= 1:
        raise UsageError(f"label_smoothing is a share from 0 to 1, not {smoothing}.")
    if smoothing:
        targets = weighted_losses.smoothed(targets, smoothing)
    if weight is not None:
        targets = targets * as_type(unwrap(weight), logs.dtype)
    return weighted_losses.log_cross_entropy(logs, targets)


__all__ = [
    "binary_cross_entropy", "binary_cross_entropy_with_logits", "cross_entropy", "l1_loss",
    "mse_loss", "nll_loss", "smooth_l1_loss",
]  # fmt: skip
