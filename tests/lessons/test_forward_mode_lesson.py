"""The lesson on forward mode: wrong answers with their hints, and its claims about its pictures."""

import numpy as np

import teachflow as flow
from teachflow import ops
from teachflow.notebook.checks.forward_mode import jacobian, passes, quotient, tangent
from tests.lessons.test_notebooks import printed_after


def columns(f, x, part=1):
    return [flow.jvp(f, [x], [v])[part] for v in np.eye(len(x))]


WRONG = {
    tangent: [
        (13, "when x changes"),
        (22, "both change"),
        (21, "the value"),
        (10, "adds nothing"),
        (2, "Continue"),
    ],
    quotient: [
        (lambda a, da, b, db: (a / b, da / b + a * db / b**2), "sign"),
        (lambda a, da, b, db: (a / b, (a * db - da * b) / b**2), "reversed"),
        (lambda a, da, b, db: (a / b, da / db), "not divided"),
        (lambda a, da, b, db: (a / b, da / b), "b changes too"),
        (lambda a, da, b, db: (a / b, da / b - a * db / b), "slope of 1 / b"),
        (lambda a, da, b, db: da / b - a * db / b**2, "value before it"),
        (lambda a, da, b, db: (a / b, da / b - a * db / (b * 2)), "−a / b² for b"),
        (lambda a, da, b, db: (a, da), "Return (value, tangent)"),
    ],
    jacobian: [
        (columns, "Join"),
        (lambda f, x: ops.stack(columns(f, x)), "not a row"),
        (lambda f, x: flow.jvp(f, [x], [np.ones(len(x))])[1], "all ones"),
        (lambda f, x: ops.stack(columns(f, x, 0), 1), "the values"),
        (lambda f, x: x, "np.eye"),
    ],
    passes: [
        ([10_000, 3], "for each input"),
        ([3, 1], "only for one output"),
        ([3, 100], "Each pixel"),
        (3, "Count"),
    ],
}


def test_forward_mode_pays_in_ops_and_reverse_mode_in_memory():
    code = """
w = np.ones(64)
print(ops_run(gradient_by_columns, w) / ops_run(flow.grad(loss), w))
print(*[peak_megabytes(mode, 40) / peak_megabytes(mode, 10) for mode in modes.values()])"""
    ops_ratio, forward, reverse = map(float, printed_after("forward_mode", code).split())
    assert 50 < ops_ratio < 80
    assert forward < 1.1 < 3 < reverse
