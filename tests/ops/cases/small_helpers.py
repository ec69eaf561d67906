import numpy as np

from teachflow import ops
from teachflow.ops.creation import fill_along, shape_of
from teachflow.ops.custom import with_gradient
from tests.support.cases import Case, floats

CASES = [
    Case(
        "with_gradient",
        lambda x: with_gradient([x * x], [x], lambda xs, ys, gs: [2 * xs[0] * gs[0]], "square")[0],
        lambda x: x * x,
        floats(2, 3),
    ),
    Case(
        "max_to_each", lambda x: ops.max(x, 1, share_ties=False), lambda x: x.max(1), floats(2, 3)
    ),
    Case(
        "min_to_each", lambda x: ops.min(x, 1, share_ties=False), lambda x: x.min(1), floats(2, 3)
    ),
    Case("copy", ops.copy, lambda x: x, floats(2, 3)),
    Case("clip", lambda x: ops.clip(x, -1, 0.5), lambda x: np.clip(x, -1, 0.5), floats(2, 3)),
    Case(
        "leaky_relu",
        lambda x: ops.leaky_relu(x, 0.1),
        lambda x: np.maximum(x, 0.1 * x),
        floats(2, 3),
    ),
    Case("argmin", lambda x: ops.argmin(x, 1), lambda x: x.argmin(1), floats(2, 3), order=0),
    Case("shape_of", shape_of, lambda x: np.array(x.shape), floats(2, 3), order=0),
    Case(
        "fill_along",
        lambda x: fill_along(x, shape=(4, None), axis=0, value=7, dtype=np.dtype("int32")),
        lambda x: np.full((4, len(x)), 7, "int32"),
        floats(2, 3),
        order=0,
    ),
]
