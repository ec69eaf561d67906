"""Loops that pick from one tensor so often that its gradient is gathered as patches."""

import numpy as np

import teachflow as flow
from teachflow import ops
from tests.support.cases import Case, floats

KEYS = [*range(3), np.s_[:, 1], np.s_[1:], np.s_[[0, 0, 2], 1], np.s_[...], np.s_[-1, None]]


def many_picks(x, take):
    return [take(x, [1, 1]), x[x > -5][:2], x * 2, *(x[key] for key in KEYS * 3)]


def in_loops(x):
    """A loop in a loop, with a branch in that. The other branch reads only the shape."""

    def row(i, total):
        def cell(j, total):
            return j + 1, total + flow.cond(
                j <= i, lambda: x[i, j] * x[j, 0], lambda: ops.mean(ops.ones_like(x))
            )

        return i + 1, flow.while_loop(lambda j, _: j < 3, cell, [0, total])[1]

    return flow.while_loop(lambda i, _: i < 3, row, [0, ops.fill([], 0, x.dtype)])[1]


def also_whole(x):
    def body(t, total):
        return t + 1, total + ops.sum(x[t] * x)

    return flow.while_loop(lambda t, _: t < 3, body, [0, ops.fill([], 0, x.dtype)])[1]


CASES = [
    Case(
        "patches",
        lambda x: many_picks(x, ops.take),
        lambda x: many_picks(x, np.ndarray.__getitem__),
        floats(3, 2),
        sized_by_values=True,
    ),
    Case(
        "patches-loops", in_loops, lambda x: np.tril(x * x[:, 0]).sum() + 3, floats(3, 3), order=1
    ),
    Case("patches-whole", also_whole, lambda x: (x.sum(0) ** 2).sum(), floats(3, 2), order=1),
]
