import numpy as np

from teachflow import ops
from teachflow.ops import guarded
from teachflow.ops.functions import fast_tanh
from tests.support.cases import Case, floats, positive

ANYWHERE = {
    **{name: getattr(np, name) for name in ["negative", "sign", "floor", "ceil", "abs", "square"]},
    **{name: getattr(np, name) for name in ["exp", "sin", "cos", "tanh"]},
    "identity": lambda x: x,
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "relu": lambda x: np.where(x > 0, x, 0),
}

CASES = [
    *(Case(name, getattr(ops, name), plain, floats(2, 3)) for name, plain in ANYWHERE.items()),
    Case("sqrt", ops.sqrt, np.sqrt, positive(2, 3)),
    Case("guarded_sqrt", guarded.sqrt, np.sqrt, np.array([0.3, 1.0, 1.7])),
    Case("guarded_rsqrt", guarded.rsqrt, lambda x: x**-0.5, np.array([0.3, 1.0, 1.7])),
    Case("guarded_power", guarded.power, np.power, [[0.3], [1.7]], [-1.2, 0.5, 2.0]),
    Case("log", ops.log, np.log, positive(2, 3)),
    Case("sigmoid-far-out", ops.sigmoid, ANYWHERE["sigmoid"], [-1000.0, 1000.0]),
    Case("fast_tanh", fast_tanh, np.tanh, [-1.25, -0.5, 0.0, 0.25, 1.0]),
    Case("fast_tanh-far-out", fast_tanh, np.tanh, [-1000.0, 1000.0]),
    Case("logical_not", ops.logical_not, np.logical_not, [True, False]),
    Case("stop_gradient", ops.stop_gradient, lambda x: x, floats(3), order=0),
    Case("tap", lambda x: ops.tap(x, np.sum, np.sum), lambda x: x, floats(3)),
    Case("cast-up", lambda x: ops.cast(x, "float64"), np.float64, floats(3)),
    Case("cast-truncates", lambda x: ops.cast(x, "int32"), np.int32, floats(6), order=0),
]

TESTED_ELSEWHERE = ["call_python"]  # tests/dialects/tensorflow/test_data.py
TESTED_ELSEWHERE += ["bookmark", "redraw", "recall"]  # tests/training/test_recomputing.py
