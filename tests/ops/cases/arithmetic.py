import operator

import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats, integers, positive

BINARY = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "maximum": np.maximum,
    "minimum": np.minimum,
}
SHAPES = {"same": [(2, 3), (2, 3)], "stretched": [(2, 1, 3), (4, 1)], "scalar": [(), (3,)]}
COMPARISONS = ["less", "less_equal", "greater", "greater_equal", "equal", "not_equal"]
FLAGS = np.array([False, True])


def written_with_operators(x, y):
    return [2 + x - 1, 3 * (1 - x) / 2, 1 / y, -abs(x), x // 0.7, 5 // y, x % 0.7, 5 % y, 2**x]


def compared_with_operators(a, b):
    return [a < b, a <= 1, a > b, a >= 1, a == b, a != 1, ~(a < 1) & (b < 2) | (a == 0)]


def powers(x):
    return [x**2, x**3, x**1, x**0]


CASES = [
    *(
        Case(f"{name}-{kind}", getattr(ops, name), plain, floats(*left), floats(*right))
        for name, plain in BINARY.items()
        for kind, (left, right) in SHAPES.items()
    ),
    *(
        Case(f"{name}-integers", getattr(ops, name), BINARY[name], [7, -7, 3], [2, 2, -5])
        for name in ["add", "multiply", "floor_divide", "remainder"]
    ),
    *(
        Case(name, getattr(ops, name), getattr(np, name), [[0], [1], [2]], [0, 1, 2])
        for name in COMPARISONS
    ),
    Case("power", ops.power, np.power, positive(2, 3), floats(3)),
    Case("power-literal", powers, powers, [-1.5, 0.0, 0.5]),
    Case("power-of-zero", ops.power, np.power, [0.0, 0.0], [2.0, 3.0], fixed=[0]),
    Case("logical_and", ops.logical_and, np.logical_and, FLAGS[:, None], FLAGS),
    Case("logical_or", ops.logical_or, np.logical_or, FLAGS[:, None], FLAGS),
    Case("where", ops.where, np.where, FLAGS[:, None], floats(3), floats(2, 1)),
    Case("operators", written_with_operators, written_with_operators, floats(4), floats(4)),
    Case(
        "comparison-operators",
        compared_with_operators,
        compared_with_operators,
        integers(3, 9),
        integers(3, 9),
    ),
]
