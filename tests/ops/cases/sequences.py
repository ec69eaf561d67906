"""Each plain version handles one sentence at a time, which is what the kernels must not do."""

import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats

# Two levels of offsets come only from a dialect: tests/dialects/fluid/test_sequences.py.
TESTED_ELSEWHERE = ["joined_offsets", "outer_offsets", "sequence_lengths"]

LENGTHS = np.array([2, 0, 4, 1, 2, 0])
POOLS = {
    "sum": lambda rows: rows.sum(axis=0),
    "average": lambda rows: rows.mean(axis=0),
    "sqrt": lambda rows: rows.sum(axis=0) / len(rows) ** 0.5,
    "max": lambda rows: rows.max(axis=0),
    "first": lambda rows: rows[0],
    "last": lambda rows: rows[-1],
}


def sentences(x, lengths):
    return np.split(x, np.cumsum(lengths)[:-1])


def pool_case(kind, lengths, *shape):
    def plain(x, lengths):
        padding = np.full(shape, 0.5)
        return np.stack([POOLS[kind](s) if len(s) else padding for s in sentences(x, lengths)])

    return Case(
        f"sequence_pool-{kind}-{lengths}-{shape}",
        lambda x, lengths: ops.sequence_pool(x, lengths, kind, empty=0.5),
        plain,
        floats(sum(lengths), *shape),
        lengths,
        order=1,
    )


def plain_softmax(x, lengths):
    return np.concatenate([np.exp(s) / np.exp(s).sum(axis=0) for s in sentences(x, lengths)])


def conv_case(size, start):
    def plain(x, lengths, filters):
        windows = [
            [s[j] if 0 <= j < len(s) else [0, 0] for j in range(i + start, i + start + size)]
            for s in sentences(x, lengths)
            for i in range(len(s))
        ]
        return np.reshape(windows, (len(x), -1)) @ filters

    return Case(
        f"sequence_conv-{size}-{start}",
        lambda x, lengths, filters: ops.sequence_conv(x, lengths, filters, size, start),
        plain,
        floats(9, 2),
        LENGTHS,
        floats(2 * size, 3),
        order=1,
    )


CASES = [
    *(pool_case(kind, LENGTHS, *shape) for kind in POOLS for shape in [(), (2, 3)]),
    *(pool_case(kind, [0, 0], 2) for kind in ["sum", "max", "last"]),
    Case("sequence_softmax", ops.sequence_softmax, plain_softmax, floats(9, 2), LENGTHS, order=1),
    *(conv_case(size, start) for size, start in [(3, -1), (4, -2), (2, 1), (1, -5)]),
]
