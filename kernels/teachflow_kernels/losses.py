"""Cross-entropy: minus the log of the probability that was given to the right answer.

Classes lie along the last axis. A label is the number of a class, and a target is a whole row of
probabilities.
"""

from teachflow_kernels.arrays import Array, array_module, check_labels
from teachflow_kernels.precision import in_float32, total
from teachflow_kernels.softmax import shifted, to_probabilities

LARGEST_LOSS = 1e20  # stands in for the infinite loss of probability 0


def cross_entropy(probabilities: Array, labels: Array, ignore_index: int | None) -> Array:
    xp = array_module(probabilities)
    answers, counted = _answers(probabilities, labels, ignore_index)
    losses = xp.minimum(-xp.log(_rows(probabilities)[answers]), LARGEST_LOSS)
    return xp.where(counted, losses, 0).reshape(labels.shape)


def cross_entropy_gradient(
    g: Array, labels: Array, probabilities: Array, ignore_index: int | None
) -> Array:
    xp, rows = array_module(g), _rows(probabilities)
    answers, counted = _answers(probabilities, labels, ignore_index, check=False)
    gradient = xp.zeros(rows.shape, rows.dtype)
    gradient[answers] = xp.where(counted, -g.ravel() / rows[answers], 0)
    return gradient.reshape(probabilities.shape)


@in_float32
def soft_cross_entropy(probabilities: Array, targets: Array) -> Array:
    xp = array_module(probabilities)
    return total(targets * xp.minimum(-xp.log(probabilities), LARGEST_LOSS), -1)


@in_float32
def softmax_cross_entropy(
    logits: Array, labels: Array, ignore_index: int | None, max_gap: float | None
) -> tuple[Array, Array]:
    xp, (answers, counted) = array_module(logits), _answers(logits, labels, ignore_index)
    scores = shifted(logits, -1, max_gap)
    right = _rows(scores)[answers]
    totals = to_probabilities(scores, -1)
    losses = xp.where(counted, xp.log(totals).ravel() - right, 0)
    return losses.reshape(labels.shape), scores


def softmax_cross_entropy_gradient(
    g: Array, labels: Array, probabilities: Array, ignore_index: int | None
) -> Array:
    """g · (probabilities − one_hot(labels)), without building the one-hot rows."""
    answers, counted = _answers(probabilities, labels, ignore_index, check=False)
    weights = g.ravel() * counted
    gradient = _rows(probabilities) * weights[:, None]
    gradient[answers] -= weights
    return gradient.reshape(probabilities.shape)


@in_float32
def soft_softmax_cross_entropy(
    logits: Array, targets: Array, max_gap: float | None
) -> tuple[Array, Array]:
    xp, scores = array_module(logits), shifted(logits, -1, max_gap)
    probabilities = scores.copy()
    totals = to_probabilities(probabilities, -1)
    terms = xp.where(targets == 0, 0, targets * (xp.log(totals) - scores))
    return total(terms, -1), probabilities


@in_float32
def sigmoid_cross_entropy(logits: Array, targets: Array) -> Array:
    """log(1 + exp(x)) − x · target, in a form where `exp` cannot overflow."""
    xp = array_module(logits)
    return xp.maximum(logits, 0) - logits * targets + xp.log1p(xp.exp(-abs(logits)))


@in_float32
def binary_cross_entropy(p: Array, targets: Array) -> Array:
    """As in PyTorch, a logarithm stops at −100, so that a probability of 0 has a finite loss."""
    xp = array_module(p)
    log_yes, log_no = xp.maximum(xp.log(p), -100), xp.maximum(xp.log1p(-p), -100)
    return (targets - 1) * log_no - targets * log_yes


def _rows(scores: Array) -> Array:
    return scores.reshape(-1, scores.shape[-1])


def _answers(
    scores: Array, labels: Array, ignore_index: int | None, check: bool = True
) -> tuple[tuple[Array, Array], Array]:
    """Where each sample's right answer is in `_rows(scores)`, and whether that sample counts."""
    xp, labels = array_module(scores), labels.ravel()
    counted = xp.ones(labels.shape, bool) if ignore_index is None else labels != ignore_index
    columns = labels * counted
    if check:  # a GPU must be waited for to check, so a gradient trusts its forward pass
        check_labels(columns, scores.shape[-1])
    return (xp.arange(len(labels)), columns), counted
