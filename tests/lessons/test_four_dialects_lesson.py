"""Lesson 48: wrong answers with their hints."""

import numpy as np

from teachflow.notebook.checks import four_dialects as check
from teachflow.notebook.checks._tensorflow import tf

WRONG = {
    check.dense: [
        (lambda x, w, b: tf.tanh(x @ w + b), "Transpose it"),
        (lambda x, w, b: tf.tanh(w @ x + b), "on the left"),
        (lambda x, w, b: x @ tf.transpose(w) + b, "ends with a tanh"),
        (lambda x, w, b: tf.tanh(x @ tf.transpose(w)), "Add the bias"),
        (lambda x, w, b: tf.tanh(x @ tf.transpose(w)) + b, "before the tanh"),
        (lambda x, w, b: np.tanh(x @ tf.transpose(w) + b), "no tape can follow"),
        (lambda x, w, b: x * w, "Multiply `x`"),
    ],
    check.rate: [
        (0.002, "Make up for that"),
        (0.002 / 50, "from Fluid to v2"),
        (0.008, "our batch"),
        (1, "rate times the gradient"),
    ],
    check.floor: [
        (0, "the most that it can give"),
        (8, "Take their mean"),
        (4, "hit exactly"),
        (1, "Square them"),
        (4.5, "predicting 0"),
        (3, "between −1 and 1"),
    ],
}


def test_matmul_may_do_the_transposing():
    verdict = check.dense(lambda x, w, b: tf.tanh(tf.matmul(x, w, transpose_b=True) + b))
    assert verdict.outcome == "Correct"
