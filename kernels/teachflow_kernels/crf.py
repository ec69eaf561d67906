"""A linear-chain conditional random field (CRF), which tags a whole sequence at once.

`x` is (tokens, tags): how well each tag fits each token. `moves` is (2 + tags, tags): a row of
scores for starting with a tag, a row for ending with it, and then `moves[2 + a, b]` for b after a.
A path's score is the sum of all that it touches. Read `ragged.py` first.
"""

import numpy as np

from teachflow_kernels import ragged
from teachflow_kernels.arrays import Array, Offsets, array_module, check_labels
from teachflow_kernels.precision import in_float32
from teachflow_kernels.sequences import pool


@in_float32
def loss(x: Array, offsets: Offsets, moves: Array, tags: Array) -> Array:
    """For each sequence, log Σ exp(score) over all paths, less the score of the tags' own path."""
    check_labels(tags, x.shape[1])
    xp, (x, first, _) = array_module(x), _with_ends(x, offsets, moves)
    own = x[xp.arange(len(x)), tags] + moves[2 + xp.roll(tags, 1), tags] * ~first
    totals = _log_sum(_forward(x, offsets, moves[2:]), axis=1)
    return pool(totals, offsets, "last") - pool(own, offsets, "sum")


@in_float32
def loss_gradient(
    g: Array, x: Array, offsets: Offsets, moves: Array, tags: Array
) -> tuple[Array, Array]:
    """How often all paths use each score, weighed by probability, less how often the tags do."""
    xp, (x, first, last) = array_module(x), _with_ends(x, offsets, moves)
    before, after = _forward(x, offsets, moves[2:]), _forward(x, offsets, moves[2:].T, True)
    through = before + after - x  # of the paths through each tag of each token
    total, hot = _log_sum(through, axis=1)[:, None], tags[:, None] == xp.arange(x.shape[1])
    g = g[ragged.owners(offsets)][:, None]
    g_x, g_steps = g * (xp.exp(through - total) - hot), xp.zeros_like(moves[2:])
    ahead = after - total
    for rows in ragged.schedule(offsets, xp).steps[1:]:
        pairs = xp.exp(before[rows - 1, :, None] + moves[2:] + ahead[rows, None])
        g_steps += (g[rows, None] * (pairs - hot[rows - 1, :, None] * hot[rows, None])).sum(axis=0)
    g_ends = xp.stack([first, last]).astype(x.dtype) @ g_x
    return g_x, xp.concatenate([g_ends, g_steps])


def viterbi(x: Array, offsets: Offsets, moves: Array) -> Array:
    """Each token's tag on the path with the highest score."""
    xp, (best, _, _) = array_module(x), _with_ends(x, offsets, moves)
    steps = ragged.schedule(offsets, xp).steps[1:]
    for rows in steps:
        best[rows] += (best[rows - 1, :, None] + moves[2:]).max(axis=1)
    tags = best.argmax(axis=1)  # right for the last tokens. Each then tells the one before it
    for rows in reversed(steps):
        tags[rows - 1] = (best[rows - 1] + moves[2:].T[tags[rows]]).argmax(axis=1)
    return tags.astype("int64")


def _with_ends(x: Array, offsets: Offsets, moves: Array) -> tuple[Array, Array, Array]:
    """`x` plus the scores for starting and ending, and which rows start and end a sequence."""
    first, last = array_module(x).asarray(ragged.neighbours(offsets, np.array([-1, 1])).T < 0)
    return x + first[:, None] * moves[0] + last[:, None] * moves[1], first, last


def _forward(x: Array, offsets: Offsets, steps: Array, reverse: bool = False) -> Array:
    """log Σ exp(score) over the paths up to each tag of each token, or with `reverse` from it."""
    sums, back = x.copy(), 1 if reverse else -1
    for rows in ragged.schedule(offsets, array_module(x), reverse).steps[1:]:
        sums[rows] += _log_sum(sums[rows + back, :, None] + steps, axis=1)
    return sums


def _log_sum(x: Array, axis: int) -> Array:
    xp, top = array_module(x), x.max(axis=axis, keepdims=True)
    return xp.log(xp.exp(x - top).sum(axis=axis)) + top.squeeze(axis)
