import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats

SHAPES = [
    [(2, 3), (3, 4)],
    [(1, 3), (3, 1)],
    [(3,), (3, 4)],
    [(2, 3), (3,)],
    [(3,), (3,)],
    [(5, 2, 3), (3, 4)],
    [(3,), (5, 3, 4)],
    [(5, 2, 3), (3,)],
    [(2, 1, 2, 3), (4, 3, 2)],
]

CASES = [
    *(Case(f"matmul-{a}-{b}", ops.matmul, np.matmul, floats(*a), floats(*b)) for a, b in SHAPES),
    Case("matrix_transpose", ops.matrix_transpose, np.matrix_transpose, floats(2, 3, 4)),
]
