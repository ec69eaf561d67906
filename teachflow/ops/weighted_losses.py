"""What if some answers count more, or no label is certain? Cross-entropies that take that in.

Each is a few other ops in a row. The plain ones, which have kernels, are in `losses.py`.
"""

from teachflow.core.tensor import Tensor
from teachflow.ops import reductions
from teachflow.ops.arithmetic import maximum, where
from teachflow.ops.creation import ones_like
from teachflow.ops.functions import log
from teachflow.ops.losses import sigmoid_cross_entropy
from teachflow.ops.precision import in_float32

_TINY = 1e-12  # keeps the logarithm of a probability of 0 finite


@in_float32
def binary_cross_entropy(p: Tensor, targets: Tensor) -> Tensor:
    """From the probability of a "yes", and targets from 0 to 1."""
    return -(targets * log(p + _TINY) + (1 - targets) * log(1 - p + _TINY))


def weighted_sigmoid_cross_entropy(logits: Tensor, targets: Tensor, yes_weight: Tensor) -> Tensor:
    """The cost of missing a "yes" counts `yes_weight` times."""
    losses, extra = sigmoid_cross_entropy(logits, targets), yes_weight - 1
    return losses + extra * targets * sigmoid_cross_entropy(logits, ones_like(logits))


def smoothed(targets: Tensor, share: float) -> Tensor:
    """Rows of probabilities, with this share of each spread evenly over all classes."""
    return targets * (1 - share) + share / (targets.shape[-1] or 1)


@in_float32
def log_cross_entropy(logs: Tensor, targets: Tensor) -> Tensor:
    """−Σ target · log-probability. A class with target 0 costs nothing, even at −infinity."""
    return -reductions.sum(where(targets == 0, 0, logs) * targets, -1)


@in_float32
def weighted_mean(losses: Tensor, weights: Tensor) -> Tensor:
    """Σ losses / Σ weights, for losses that were each multiplied by their weight already."""
    return reductions.sum(losses) / reductions.sum(weights)


@in_float32
def normalized(losses: Tensor, counted: Tensor) -> Tensor:
    """The losses where `counted` is 1, each divided by how many those are."""
    return losses * counted / maximum(reductions.sum(counted), 1)
