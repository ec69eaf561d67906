from functools import partial

import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats, integers


def reduction(name, x, **settings):
    mine, plain = (partial(getattr(module, name), **settings) for module in (ops, np))
    order = 0 if name == "argmax" else 2
    return Case(f"{name}-{x.dtype}{list(x.shape)}-{settings}", mine, plain, x, order=order)


CASES = [
    *(
        reduction(name, floats(2, 3, 4), axis=axis, keepdims=keepdims)
        for name in ["sum", "mean", "max", "min"]
        for axis in [None, 1, (0, -1)]
        for keepdims in [False, True]
    ),
    reduction("sum", integers(9, 2, 3).astype("int32"), axis=0),
    reduction("sum", floats(0, 3), axis=0),
    reduction("mean", floats()),
    reduction("mean", floats(1, 3), axis=0),
    reduction("argmax", floats(2, 3)),
    reduction("argmax", floats(2, 3), axis=-1, keepdims=True),
]
