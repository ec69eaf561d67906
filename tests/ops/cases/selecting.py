import math

import numpy as np

from teachflow import ops
from teachflow.ops import classes, creation, functions, matrices, philox, reductions, selecting
from teachflow_kernels.philox import Philox
from tests.support.cases import Case, floats

# tests/dialects/tensorflow/test_random.py and test_tensors.py
TESTED_ELSEWHERE = [
    "philox_normal", "philox_truncated_normal", "philox_integers", "philox_permutation",
    "each_string", "split_string",
]  # fmt: skip
PLACES = [[0, 2], [1, 1]]


def scattered(items, places, like):
    whole = np.zeros_like(like)
    np.add.at(whole, tuple(places.T), items)
    return whole


def replaced(x, places, items):
    x = x.copy()
    x[tuple(places.T)] = items
    return x


CASES = [
    Case("round", functions.nearest, np.rint, floats(2, 3), order=0),
    Case("erf", functions.erf, np.vectorize(math.erf), floats(2, 3)),
    Case("prod", lambda x: reductions.prod(x, 1), lambda x: x.prod(1), floats(2, 3)),
    Case("cumsum", lambda x: reductions.cumsum(x, 1), lambda x: x.cumsum(1), floats(2, 3)),
    Case("ranking", classes.ranking, lambda x: np.argsort(-x), floats(2, 4), order=0),
    Case(
        "arange",
        lambda *bounds: creation.arange(*bounds, length=None),
        np.arange,
        *(9, 2, -3),
        sized_by_values=True,
    ),
    Case(
        "einsum",
        lambda x, y: matrices.einsum(x, y, inputs=("bij", "jk"), output="ki"),
        lambda x, y: np.einsum("bij,jk->ki", x, y),
        floats(2, 3, 4),
        floats(4, 2),
    ),
    Case(
        "index-computed",
        lambda x, i, n: x[i, ..., None, :n],
        lambda x, i, n: x[i, ..., None, :n],
        *(floats(2, 3, 4), -1, 2),
        sized_by_values=True,
    ),
    Case("positions", selecting.positions, np.argwhere, [[0, 2], [1, 1]], sized_by_values=True),
    Case("first_places", selecting.first_places, lambda x: np.array([0, 1, 0, 1]), [7, 5, 7, 5]),
    Case(
        "take_nd",
        selecting.take_nd,
        lambda x, i: x[tuple(i.T)],
        floats(2, 3, 2),
        PLACES,
        needs_sizes=True,
    ),
    Case(
        "untake_nd",
        lambda items, places, like: selecting.untake_nd(items, places, ops.zeros_like(like)),
        scattered,
        *(floats(3), [*PLACES, [0, 2]], floats(2, 3)),
        fixed=[2],
        needs_sizes=True,
    ),
    Case("put_nd", selecting.put_nd, replaced, floats(2, 3), PLACES, floats(2), needs_sizes=True),
    Case(
        "philox_uniform",
        lambda like: philox.uniform(like, dtype=np.dtype("float32"), stream=Philox((1, 577090037))),
        lambda like: np.float32([0.16513085, 0.9014813]),
        [0, 0],
    ),
]
