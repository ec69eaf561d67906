"""From scores to probabilities.

Adding the same number to all scores changes nothing, so the largest is moved to 0, where `exp`
cannot overflow.
"""

from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.precision import in_float32, total


@in_float32
def softmax(x: Array, axis: int, max_gap: float | None) -> Array:
    scores = shifted(x, axis, max_gap)
    to_probabilities(scores, axis)
    return scores


def log_softmax(x: Array, axis: int) -> Array:
    xp, scores = array_module(x), shifted(x, axis, None)
    return scores - xp.log(total(xp.exp(scores), axis, keepdims=True))


def shifted(x: Array, axis: int, max_gap: float | None) -> Array:
    """A new array, in which the largest score is 0 and none is more than `max_gap` below it."""
    scores = x - x.max(axis=axis, keepdims=True)
    return scores if max_gap is None else scores.clip(-max_gap, 0, out=scores)


def to_probabilities(scores: Array, axis: int) -> Array:
    """Overwrite shifted scores with their softmax. It returns the totals that it divided by."""
    array_module(scores).exp(scores, out=scores)
    totals = total(scores, axis, keepdims=True)
    scores /= totals
    return totals
