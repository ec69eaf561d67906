"""Plain attention handles one query of one head at a time."""

from functools import partial

import numpy as np

from teachflow import ops
from teachflow.ops.attending import attention_weights
from tests.support.cases import Case, floats


def weights(q, k, mask=True, causal=False):
    scores = np.einsum("...qi,...ki->...qk", q, k) / np.sqrt(q.shape[-1])
    if np.asarray(mask).dtype != bool:
        scores, mask = scores + mask, True
    scores, mask = np.broadcast_arrays(scores, mask)
    result = np.zeros(scores.shape)
    for row in np.ndindex(scores.shape[:-1]):
        seen = [n for n, may in enumerate(mask[row]) if may and not (causal and n > row[-1])]
        result[row][seen] = np.exp(scores[row][seen]) / np.exp(scores[row][seen]).sum()
    return result


def attention(name, q, k, v, *mask, causal=False):
    return Case(
        f"attention-{name}",
        partial(ops.attention, causal=causal),
        lambda q, k, v, *mask: weights(q, k, *mask, causal=causal) @ v,
        *(floats(*q), floats(*k), floats(*v), *(np.array(x, bool) for x in mask)),
    )


CASES = [
    attention("plain", (3, 2), (4, 2), (4, 5)),
    attention("causal", (2, 2, 3, 4), (2, 2, 3, 4), (2, 2, 3, 1), causal=True),
    attention("causal-more_keys", (2, 3), (4, 3), (4, 3), causal=True),
    attention("shared_keys", (2, 3, 2, 4), (2, 1, 5, 4), (5, 2)),
    attention("a_row_looks_nowhere", (2, 2), (3, 2), (3, 2), [[0, 0, 0], [1, 0, 1]]),
    attention("both_masks", (2, 3, 2), (2, 3, 2), (2, 3, 2), [0, 1, 1], causal=True),
    attention("the_mask_adds_a_batch", (1, 2), (3, 2), (3, 2), [[[1, 1, 0]], [[0, 1, 1]]]),
    Case(
        "attention_weights-added_mask",
        partial(attention_weights, causal=True),
        partial(weights, causal=True),
        *(floats(2, 3, 2), floats(2, 3, 2), floats(3, 3)),
    ),
]
