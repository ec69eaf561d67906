"""Lesson 5: wrong answers with their hints, and the claims that it makes about its pictures."""

import math

import nbformat
import numpy as np
import pytest

from lessons.store import execute
from teachflow.files.bundled import LESSONS
from teachflow.notebook.checks.playground import diamond, feature, one_layer

WRONG = {
    one_layer: [
        (lambda W, b, V, c: W @ V, "two things"),
        (lambda W, b, V, c: (b @ V + c, W @ V), "weights first"),
        (lambda W, b, V, c: (W * V, c), "not `*`"),
        (lambda W, b, V, c: (W, c), "Multiply out"),
        (lambda W, b, V, c: (W @ V, c), "is missing"),
        (lambda W, b, V, c: (W @ V, b + c), "multiplied by `V`"),
        (lambda W, b, V, c: (W @ V, b @ V), "adds `c`"),
        (lambda W, b, V, c: (W @ V, 0), "x = 0"),
    ],
    diamond: [
        ([[1, 0], [-1, 0], [0, 1], [0, -1]], "a row for each"),
        ([[1, -1, 0], [0, 0, 1, -1]], "a row for each"),
        ([[1, 1, 0, 0], [0, 0, 1, 1]], "negative"),
        ([[1, -1, 0, 0], [0, 0, 1, 1]], "One side is open"),
        ([[1, -1, 1, -1], [1, 1, -1, -1]], "not that diamond"),
    ],
    feature: [
        (lambda x1, x2: 1.0, "one number for each point"),
        (lambda x1, x2: max(abs(x1), abs(x2)), "`np.maximum`"),
        (lambda x1, x2: math.sqrt(x1**2 + x2**2), "`np.sqrt`"),
        (lambda x1, x2: np.sqrt(x1 + x2), "NaN"),
        (lambda x1, x2: x1 + 2 * x2, "weighted sum"),
        (lambda x1, x2: x1 * x2, "from the centre"),
        (lambda x1, x2: x1**2, "from the centre"),
    ],
}


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (diamond, [[0, 1, 0, -1], [-1, 0, 1, 0]]),
        (feature, np.hypot),
        (feature, lambda x1, x2: abs(x1) + abs(x2)),
        (feature, lambda x1, x2: x1**2 + x2**2 < 1),
        (feature, lambda x1, x2: np.exp(-(x1**2) - x2**2)),
    ],
)
def test_other_right_answers_pass(check, answer):
    assert check(answer).outcome == "Correct"


def test_only_three_units_with_an_activation_close_the_ring():
    lesson = nbformat.read(LESSONS / "05_playground.ipynb", as_version=4)
    models = "line_predict, deep_predict, two_predict, three_predict"
    counts = f"[int(((p(x).numpy() > 0.5) == y).sum()) for p in ({models})]"
    lesson.cells.append(nbformat.v4.new_code_cell(f"print(*{counts})"))
    execute(lesson)
    line, deep, two, three = map(int, lesson.cells[-1].outputs[0].text.split())
    assert 90 < line == deep < 120 < two < 185 < three == 200
