"""Integers at the ends of each dtype's range, and what must become of them."""

import numpy as np
from hypothesis import strategies as st

import teachflow as flow

DTYPES = ["int8", "uint8", "int16", "int32", "uint32", "int64", "uint64"]
near_a_limit = st.builds(
    lambda sign, bits, step: sign * 2**bits + step,
    st.sampled_from([1, -1]),
    st.sampled_from([0, 7, 8, 15, 31, 32, 53, 63, 64, 70]),
    st.integers(-1, 1),
)


def assert_whole_or_refused(make, n, dtype):
    """`make(n, dtype)` gives something whose first element is `n`, unless that does not fit."""
    fits = np.iinfo(dtype).min <= n <= np.iinfo(dtype).max
    try:
        array = np.asarray(make(n, dtype))
    except flow.TeachflowError as error:
        assert not fits and "does not fit" in str(error), error
    else:
        assert (array.ravel().tolist()[0], array.dtype) == (n, dtype)
