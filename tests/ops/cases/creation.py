import numpy as np

from teachflow import ops
from teachflow.core.session import default_stream
from teachflow.ops.creation import truncated_normal
from tests.support.cases import Case, floats


def truncated():
    bell = {"mean": 4.5, "std": 0.249, "dtype": np.dtype("float32"), "stream": default_stream}
    return ops.floor(truncated_normal(shape=(500,), **bell))


CASES = [
    Case("fill", lambda: ops.fill([2, 3], 1.5), lambda: np.full((2, 3), 1.5)),
    Case("fill-scalar", lambda: ops.fill([], 7, "int32"), lambda: 7),
    Case("zeros_like", ops.zeros_like, np.zeros_like, floats(2, 3)),
    Case("ones_like", ops.ones_like, np.ones_like, floats(2, 3)),
    # Devices draw different numbers, so these are cut down to what they all agree on.
    Case("uniform", lambda: ops.floor(ops.uniform([50], 2, 3)), lambda: np.full(50, 2.0)),
    Case("normal", lambda: ops.floor(ops.normal([50], 4.5, 0.01)), lambda: np.full(50, 4.0)),
    Case("truncated_normal", truncated, lambda: np.full(500, 4.0)),
]
