"""The checks of the lesson "Attention by hand"."""

from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.literals import is_tensor
from teachflow.core.variable import Parameter
from teachflow.notebook.checks._gradients import expect_gradients
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting
from teachflow_widgets.numbers import Array


def _softmax(scores: Array, axis: int = -1) -> Any:
    return np.exp(scores) / np.exp(scores).sum(axis, keepdims=True)


@exercise
def weighted_mean(answer: Any) -> str:
    expect(
        answer,
        [1.5, 0.5],
        ([0.5, 1.5], "Give water first, and then money."),
        ([2, 2 / 3], "That is the plain mean. Multiply each value by its own weight."),
        ([0.5, 1 / 6], "The weights add up to 1 already, so do not divide by 3."),
        ([6, 2], "That is the sum. Multiply each value by its weight first."),
        otherwise="Work out 0.5 × (0, 0) + 0.25 × (4, 0) + 0.25 × (2, 2). It has two numbers.",
    )
    return "The water is 0 + 1 + 0.5, and the money is 0 + 0 + 0.5."


@exercise
def scores(answer: Any) -> str:
    expect(
        answer,
        [0, 1, -2],
        ([0, 5, 2], "The second number of the query is −2. Keep its sign."),
        ([0, 12, 2], "Those are the products with the values. A query is compared with the keys."),
        ([[0, 0], [3, -2], [0, -2]], "Add up the two products for each key."),
        otherwise="For each of the three keys, work out 3 × its first number − 2 × its second.",
    )
    return "This query adds 3 for a topic and −2 for a noun. “river” is both, and scores 3 − 2."


@exercise
def attend(function: Any) -> str:
    random = np.random.default_rng(0)
    for queries, keys, width, outputs in [(4, 4, 4, 4), (2, 5, 9, 3)]:
        shapes = (queries, width), (keys, width), (keys, outputs)
        q, k, v = (random.normal(size=shape).astype("float32") for shape in shapes)
        parameters = [Parameter(q, name="q"), Parameter(k, name="k"), Parameter(v, name="v")]
        products = q @ k.T
        scaled = products / np.sqrt(width)
        with hinting(WrongTypeError, "sqrt", "The width is a plain number, so use `np.sqrt`."):
            out = call(function, *(parameter * 1 for parameter in parameters))
        square = [
            (_softmax(scaled.T) @ v, "The queries come first, so that each has a row: `q @ k.T`."),
            (_softmax(q @ k / 2) @ v, "Transpose the keys: `q @ k.T`."),
            (_softmax(scaled) * v, "A weighted mean is a matrix product. Use `@ v`, not `* v`."),
        ] if queries == keys else []  # fmt: skip
        expect(
            out.numpy() if is_tensor(out) else out,
            _softmax(scaled) @ v,
            (_softmax(products) @ v, "The scale is missing. Divide the scores by √width."),
            (_softmax(products / width) @ v, "Divide by the square root of the width."),
            (_softmax(products) @ v / np.sqrt(width), "Divide before the softmax, not after it."),
            (_softmax(scaled, 0) @ v, "Take the softmax along each row, which is the last axis."),
            (_softmax(scaled), "Those are the weights. Multiply them into the values."),
            (_softmax(scaled) @ k, "The weights average the values, and not the keys."),
            (scaled @ v, "The softmax is missing."),
            *square,
            otherwise="Divide `q @ k.T` by the square root of the width, which is `q.shape[-1]`. "
            "Then take the softmax, and multiply by `v`.",
        )
        expect_gradients(out, parameters)
    return "It works for any number of words, and has no parameter that depends on that number."


@exercise
def window_mask(function: Any) -> str:
    for n in (4, 1, 7):
        mask, causal = np.asarray(call(function, n)), np.tri(n, dtype=bool)
        if mask.shape != (n, n):
            raise Mistake("The mask has a row for each query and a column for each key: [n, n].")
        right = np.triu(causal, -1)
        expect(
            mask,
            right,
            (causal, "That is the causal mask. Also hide the keys that are two or more back."),
            (right.T, "That looks at the next word. A row is a query, and a column is a key."),
            (~right, "That is the opposite. True means that a query may look."),
            (right | right.T, "A word must not look at the one after it."),
            (np.eye(n, k=-1), "A word may look at itself too. The first has nothing else."),
            (np.triu(causal, -2), "That allows two words before. Allow only one."),
            otherwise="The entry [i, j] is True if j is i or i − 1.",
        )
        if mask.dtype != bool:
            raise Mistake("The pattern is right, but a mask holds booleans. Use `.astype(bool)`.")
    return "This is a sliding window. Some large models use wide ones, to save time on long texts."
