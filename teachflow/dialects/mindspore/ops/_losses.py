"""The loss functions. Each gives a number for each sample, and then reduces them."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._tensor import as_float, operation, promoted, unwrap
from teachflow.ops import composites, weighted_losses


def reduced(losses: Tensor, reduction: str, weight: Any = None) -> Tensor:
    return weighted_losses.reduced(losses, reduction, _optional(weight))


def _optional(value: Any) -> Tensor | None:
    return None if value is None else unwrap(value)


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
    return weighted_losses.squared_error(_gap(input, target), reduction)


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
    losses = weighted_losses.weighted_sigmoid_cross_entropy(x, y, _optional(pos_weight))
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
    settings = _optional(weight), ignore_index, reduction, label_smoothing
    scores, labels = _samples(inputs, target)
    return weighted_losses.class_loss(scores, labels, *settings, are_logs=True)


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
    settings = _optional(weight), ignore_index, reduction, label_smoothing
    scores, labels = _samples(input, target)
    return weighted_losses.class_loss(scores, labels, *settings)


def _samples(input: Any, target: Any) -> tuple[Tensor, Tensor]:
    """The label of a single sample may stand in a list."""
    scores, labels = unwrap(input), unwrap(target)
    is_listed = scores.ndim == 1 and labels.shape == (1,) and labels.dtype.kind != "f"
    return scores[None] if is_listed else scores, labels


__all__ = [
    "binary_cross_entropy", "binary_cross_entropy_with_logits", "cross_entropy", "l1_loss",
    "mse_loss", "nll_loss", "smooth_l1_loss",
]  # fmt: skip
