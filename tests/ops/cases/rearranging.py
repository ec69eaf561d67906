import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats

KEYS = [1, -1, np.s_[1:], np.s_[:, ::-2], np.s_[..., 0], np.s_[None, 0, :, 1:9], np.s_[2:1]]


def like_numpy(name, x, argument):
    mine, plain = getattr(ops, name), getattr(np, name)
    return Case(f"{name}-{argument}", lambda x: mine(x, argument), lambda x: plain(x, argument), x)


def indexing(key):
    return Case(f"index-{key}", lambda x: x[key], lambda x: x[key], floats(2, 3, 4))


CASES = [
    like_numpy("reshape", floats(2, 6), (3, 4)),
    like_numpy("reshape", floats(2, 6), (-1, 2, 2)),
    like_numpy("reshape", floats(1, 1), ()),
    like_numpy("expand_dims", floats(2, 3), -1),
    like_numpy("expand_dims", floats(2, 3), (0, 2)),
    like_numpy("squeeze", floats(1, 3, 1), (0, -1)),
    like_numpy("transpose", floats(2, 3, 4), (1, -1, 0)),
    like_numpy("transpose", floats(2, 3, 4), None),
    like_numpy("split", floats(6, 2), 3),
    Case(
        "reshape-keeping-a-size",
        lambda x: ops.reshape(x, [None, -1]),
        lambda x: x.reshape(2, 12),
        floats(2, 3, 4),
    ),
    Case(
        "concat",
        lambda x, y: ops.concat([x, y, x], axis=-1),
        lambda x, y: np.hstack([x, y, x]),
        floats(2, 3),
        floats(2, 1),
    ),
    Case(
        "split-with-a-part-unused",
        lambda x: ops.split(x, [1, 3, 2], axis=1)[1:],
        lambda x: [x[:, 1:4], x[:, 4:]],
        floats(2, 6),
    ),
    *map(indexing, KEYS),
    Case("take-a-row-twice", ops.take, lambda x, i: x[i], floats(4, 3), [[1, 3], [1, 0]]),
    Case("take-one-row", ops.take, lambda x, i: x[i], floats(4, 3), 2),
]
