"""From scores to probabilities.

Adding the same number to all scores changes nothing, so the largest is moved to 0, where `exp`
cannot overflow.
"""

from teachflow_kernels.arrays import Array, array_module


def softmax(x: Array, axis: int, max_gap: float | None) -> Array:
    powers = array_module(x).exp(_shifted(x, axis, max_gap))
    powers /= powers.sum(axis=axis, keepdims=True)
    return powers


def log_softmax(x: Array, axis: int) -> Array:
    xp, shifted = array_module(x), _shifted(x, axis, None)
    return shifted - xp.log(xp.exp(shifted).sum(axis=axis, keepdims=True))


def softmax_in_parts(x: Array, max_gap: float | None) -> tuple[Array, Array, Array]:
    """Along the last axis: the probabilities, and two arrays whose difference is their log."""
    xp, shifted = array_module(x), _shifted(x, -1, max_gap)
    powers = xp.exp(shifted)
    total = powers.sum(axis=-1, keepdims=True)
    powers /= total
    return powers, shifted, xp.log(total)


def _shifted(x: Array, axis: int, max_gap: float | None) -> Array:
    shifted = x - x.max(axis=axis, keepdims=True)
    if max_gap is not None:
        array_module(x).maximum(shifted, -max_gap, out=shifted)
    return shifted
