import numpy as np

from teachflow.ops import dynamic
from tests.support.cases import Case, floats

TESTED_ELSEWHERE = ["dynamic_uniform", "dynamic_normal"]  # tests/dialects/fluid/test_layers.py

CASES = [
    Case(
        "dynamic_fill",
        lambda sizes: dynamic.fill(sizes, known=(None, 3), value=7, dtype=np.dtype("int32")),
        lambda sizes: np.full(sizes, 7, "int32"),
        [2, 3],
        sized_by_values=True,
    ),
    Case(
        "dynamic_reshape",
        lambda x, sizes: dynamic.reshape(x, sizes, known=(None, None)),
        np.reshape,
        floats(2, 3),
        [3, -1],
        sized_by_values=True,
    ),
]
