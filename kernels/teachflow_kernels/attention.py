"""The weights of attention. Its scale, mask and softmax all work in one array of scores."""

import math

from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.matrices import matmul
from teachflow_kernels.precision import rounded, total, widened


def attention_weights(q: Array, k: Array, mask: Array | None = None, *, causal: bool) -> Array:
    xp, scores = array_module(q), attention_scores(q, k, mask, causal)
    if not scores.size:
        return rounded(scores, q)
    # A query that may look nowhere has only −inf. The two bounds give it zeros instead of NaN.
    scores -= xp.maximum(scores.max(axis=-1, keepdims=True), xp.finfo(scores.dtype).min)
    xp.exp(scores, out=scores)
    scores /= xp.maximum(total(scores, -1, keepdims=True), 1)  # the best key alone adds exp(0)
    return rounded(scores, q)


def attention_scores(q: Array, k: Array, mask: Array | None, causal: bool) -> Array:
    """What the softmax is given: a new array, with −inf where a query may not look."""
    q, k = widened(q, 1), widened(k, 1)  # the scores of float16 vectors need float32
    xp, never = array_module(q), q.dtype.type(-math.inf)
    scores = matmul(q / math.sqrt(q.shape[-1]), k.swapaxes(-1, -2))
    if mask is not None:
        scores = xp.where(mask, scores, never) if mask.dtype.kind == "b" else scores + mask
    if causal:
        scores = xp.where(xp.tri(*scores.shape[-2:], dtype=bool), scores, never)
    return scores
