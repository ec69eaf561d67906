"""Tables that are too long to add up in their own dtype, and how close the answer must be."""

import numpy as np
from hypothesis import strategies as st

# Few different values, so that rounding errors do not cancel out. float16 holds them exactly.
tall_tables = st.builds(
    lambda rows, seed: np.random.default_rng(seed).choice(np.float16([1.1, 1.3, 1.9]), (rows, 2)),
    st.sampled_from([150_001, 70_000, 2_500]),
    st.integers(0, 99),
)
TOLERANCE = {"float16": 1e-2, "float32": 2e-5}


def assert_close_to_float64(function, table, dtype):
    """`function` gives a list of results. Each is held to a fraction of its largest element."""
    results = function(table.astype(dtype))
    for got, exact in zip(results, function(table.astype("float64")), strict=True):
        got, exact = np.asarray(got), np.asarray(exact)
        allowed = TOLERANCE[dtype] * abs(exact).max() + 2 * np.finfo(dtype).smallest_subnormal
        assert got.dtype == dtype
        assert abs(got - exact).max() <= allowed
