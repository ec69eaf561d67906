"""Loops over sequences, and the CRF, whose plain version tries every path."""

import itertools

import numpy as np

from teachflow import ops
from teachflow.ops import crf, lists, stepping
from teachflow.ops.composites import interpolated
from teachflow.ops.normalization import local_response_norm
from teachflow.ops.offsets import checked_offsets
from tests.ops.cases.sequences import LENGTHS, sentences
from tests.support.cases import Case, floats, integers

# Its gradient is not its derivative: tests/dialects/paddle_v2/test_more_layers.py.
TESTED_ELSEWHERE = ["clip_gradient"]


def score(x, moves, path):
    steps = sum(moves[2 + a, b] for a, b in itertools.pairwise(path))
    return x[range(len(x)), path].sum() + moves[0, path[0]] + moves[1, path[-1]] + steps


def paths(x):
    return list(itertools.product(range(x.shape[1]), repeat=len(x)))


def plain_loss(x, lengths, moves, tags):
    def loss(x, tags):
        return np.log(sum(np.exp(score(x, moves, p)) for p in paths(x))) - score(x, moves, tags)

    pairs = zip(sentences(x, lengths), sentences(tags, lengths))
    return np.array([loss(*pair) if len(pair[0]) else 0 for pair in pairs], x.dtype)


def plain_viterbi(x, lengths, moves):
    filled = [s for s in sentences(x, lengths) if len(s)]
    return np.concatenate([max(paths(s), key=lambda p, s=s: score(s, moves, p)) for s in filled])


def second_rows_doubled(reverse):
    def function(x, lengths, one):
        items, item = stepping.by_position(x, lengths, reverse), x.spec._replace(shape=(None, 2))
        items = lists.list_write(items, one, lists.list_read(items, one, item=item) * 2)
        return stepping.by_sequence(items, lengths, item, reverse)

    def plain(x, lengths, one):
        factors = [1 + (np.arange(n) == 1)[:: -1 if reverse else 1] for n in lengths]
        return x * np.concatenate(factors)[:, None].astype(x.dtype)

    settings = {"order": 1, "sized_by_values": True}
    return Case(f"by_position-{reverse}", function, plain, floats(9, 2), LENGTHS, 1, **settings)


def plain_paths(ids, parents):
    def path(sample, beam, step):
        earlier = path(sample, parents[step, sample, beam], step - 1) if step else []
        return [*earlier, ids[step, sample, beam]]

    return np.transpose([[path(s, beam, 3) for beam in range(3)] for s in range(2)], (2, 0, 1))


def plain_response(x):
    totals = [(x[:, max(c - 1, 0) : c + 3] ** 2).sum(1) for c in range(x.shape[1])]
    return x / (2 + 0.3 * np.stack(totals, 1)) ** 0.75


CASES = [
    Case(
        "crf_loss",
        crf.crf_loss,
        plain_loss,
        *(floats(9, 3), LENGTHS, floats(5, 3), integers(3, 9)),
        order=1,
        sized_by_values=True,
    ),
    Case("viterbi", crf.viterbi, plain_viterbi, floats(9, 3), LENGTHS, floats(5, 3), fixed=[0, 2]),
    *map(second_rows_doubled, [False, True]),
    Case(
        "take_sequences",
        lambda x, n, chosen: stepping.take_sequences(x, checked_offsets(n, x), chosen)[0],
        lambda x, n, chosen: np.concatenate([sentences(x, n)[i] for i in chosen]),
        *(floats(9, 2), LENGTHS, [2, 1, 0, 2]),
        sized_by_values=True,
    ),
    Case(
        "repeat_rows",
        stepping.repeat_rows,
        lambda x, lengths: np.repeat(x, lengths, axis=0),
        *(floats(6, 2), LENGTHS),
        sized_by_values=True,
    ),
    Case(
        "padded-and-back",
        lambda x, n: [padded := stepping.to_padded(x, n, 5, 7), stepping.from_padded(padded, n)],
        lambda x, n: [np.array([[*s, *[[7, 7]] * (5 - len(s))] for s in sentences(x, n)]), x],
        *(floats(9, 2), LENGTHS),
        sized_by_values=True,
    ),
    Case(
        "interpolated",
        lambda x: interpolated(ops.identity(x), 1, np.array([0.25, 2, 1.5])),
        lambda x: np.array([np.interp([0.25, 2, 1.5], range(3), row) for row in x]),
        floats(2, 3),
        needs_sizes=True,
    ),
    Case(
        "follow_parents", stepping.follow_parents, plain_paths, integers(9, 4, 2, 3),
        integers(3, 4, 2, 3),
    ),
    Case(
        "local_response_norm",
        lambda x: local_response_norm(ops.identity(x), 4, 0.3, 0.75, 2),
        plain_response,
        floats(2, 5, 2, 1),
    ),
]  # fmt: skip
