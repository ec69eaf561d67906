"""Lesson 27: wrong answers with their hints, and the cells that only a GPU reaches."""

import nbformat
import pytest

from lessons.store import execute
from teachflow import ops
from teachflow.files.bundled import LESSONS
from teachflow.notebook.checks import places as check

WRONG = {
    check.traffic: [
        (26_112, "come back"),
        (6465, "counts numbers"),
        (25_860, "int64"),
        (25_604, "fed too"),
        (26_116 + 22_000, "Now they stay"),
        (26_116 + 44_000, "never come back"),
        (7, "two feeds"),
        ("many", "needs numbers"),
    ],
    check.copying: [
        (lambda n, size: n * size / 1e4, "moving alone"),
        (lambda n, size: 10 + n * size / 1e4, "not only the first"),
        (lambda n, size: 10 * n + size / 1e4, "bytes of one copy"),
        (lambda n, size: 10 + size / 1e4, "how many"),
        (lambda n, size: n, "One copy takes"),
    ],
    check.distances: [
        (lambda p, c: ops.sum((p - c) ** 2), "everything"),
        (lambda p, c: ops.sum((p - c) ** 2, axis=0), "each column"),
        (lambda p, c: (p - c) ** 2, "add up each row"),
        (lambda p, c: ops.sqrt(ops.sum((p - c) ** 2, axis=1)), "root"),
        (lambda p, c: ops.sum(p - c, axis=1), "Subtract"),
        (lambda p, c: ops.stack([ops.sum((x - c) ** 2) for x in p]), "broadcasting"),
        (lambda p, c: ((p.numpy() - c.numpy()) ** 2).sum(1), "NumPy made them"),
    ],
    check.speedup: [
        (100, "other 20%"),
        (80, "Work with times"),
        (5, "Nearly"),
        (0.208, "Divide 1"),
        (2, "100 ms"),
    ],
}


def test_other_right_answers_pass():
    assert check.speedup(4.8).outcome == "Correct"
    assert check.distances(lambda p, c: ops.sum((c - p) * (c - p), axis=-1)).outcome == "Correct"


@pytest.mark.parametrize("has_gpu", [False, True])
def test_its_charts_name_a_gpu_only_if_one_was_measured(has_gpu):
    lesson = nbformat.read(LESSONS / "27_places.ipynb", as_version=4)
    first = f"""
import sys
sys.path.insert(0, "..")
from tests.support.strict_arrays import xp
sys.modules["cupy"] = {"xp" if has_gpu else None}
import matplotlib.pyplot as plt
legends, show = [], plt.show
def noting():
    legends.append(" ".join(text.get_text() for text in plt.gca().get_legend().get_texts()))
    show()
plt.show = noting
"""
    last = "print([('CPUPlace' in legend, 'CUDAPlace' in legend) for legend in legends])"
    new = nbformat.v4.new_code_cell
    lesson.cells = [new(first), *lesson.cells, new(last)]
    execute(lesson)
    assert lesson.cells[-1].outputs[0].text.strip() == str([(True, has_gpu)] * 3)
