"""Lesson 23: wrong answers with their hints."""

import numpy as np

from teachflow import ops
from teachflow.notebook.checks import your_own_op as check


def softsign(x):
    return x / (1 + abs(x))


def rule(g, out, x):
    return g / (1 + abs(x)) ** 2


WRONG = {
    check.softsign: [
        ((lambda x: x / (1 + x), rule), "kernel is wrong for a negative"),
        ((lambda x: x / 1 + abs(x), rule), "brackets"),
        ((np.tanh, rule), "kernel should return"),
        ((softsign, lambda g, out, x: 1 / (1 + abs(x)) ** 2), "local derivative alone"),
        ((softsign, lambda g, out, x: g / (1 + x) ** 2), "needs `abs` too"),
        ((softsign, lambda g, out, x: g / (1 + abs(x))), "a square"),
        ((softsign, lambda g, out, x: g / (1 + abs(out)) ** 2), "you gave it `out`"),
        ((softsign, lambda g, out, x: g / (1 + np.fabs(x)) ** 2), "not with NumPy"),
        ((softsign, lambda g, out, x: g), "The kernel is right"),
    ],
    check.culprit: [
        (0.5, "the rule gives 0.5,"),
        (7, "the rule gives 1,"),
        (-1, "never try"),
        ("-3", "one ordinary number"),
        ([-3, 2], "one ordinary number"),
        (float("nan"), "one ordinary number"),
    ],
    check.hypot: [
        (lambda g, out, x, y: g * x / out, "two gradients"),
        (lambda g, out, x, y: (x / out, y / out), "local derivative alone"),
        (lambda g, out, x, y: (g * y / out, g * x / out), "For `x` you have the other"),
        (lambda g, out, x, y: (g * x / out, g * x / out), "For `y` you have the other"),
        (lambda g, out, x, y: (g * 2 * x, g * 2 * y), "not the root"),
        (lambda g, out, x, y: (g / (2 * out), g / (2 * out)), "not the square"),
        (lambda g, out, x, y: (g * 2 * x / out, g * 2 * y / out), "twice too large"),
        (lambda g, out, x, y: (g * x / np.hypot(x, y), g * y / out), "not with NumPy"),
        (lambda g, out, x, y: (g, g), "slope of the root"),
    ],
}


def test_other_right_answers_pass():
    verdicts = [
        check.softsign(softsign, lambda g, out, x: g * (1 - ops.abs(out)) ** 2),
        check.culprit([-1.5]),
        check.hypot(lambda g, out, x, y: [g * z / ops.sqrt(x**2 + y**2) for z in (x, y)]),
    ]
    assert [verdict.outcome for verdict in verdicts] == ["Correct"] * 3
