"""The checks of the lesson "Forward and reverse mode"."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.literals import is_tensor
from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def tangent(answer: Any) -> str:
    expect(
        answer,
        9,
        (13, "That is the tangent when x changes. Here x is constant, and y changes."),
        (22, "That is the tangent when both change. The tangent of x is 0."),
        (21, "That is the value of c. Give its tangent."),
        (10, "x is constant, so it adds nothing to the tangent of c."),
        otherwise="The tangent of x is 0, so that of a = x · x is 0 too. Continue from there.",
    )
    return "The tangent of b is a · 1 = 9, and x adds nothing."


@exercise
def quotient(function: Any) -> str:
    for a, da, b, db in [(3.0, 5.0, 2.0, 7.0), (-1.0, 0.5, 4.0, 0.0), (2.0, 1.0, -5.0, 3.0)]:
        expect(
            call(function, a, da, b, db),
            [a / b, da / b - a * db / b**2],
            ([a / b, da / b + a * db / b**2], "When b grows, a / b shrinks. Check the sign."),
            ([a / b, a * db / b**2 - da / b], "The sign is reversed. When a grows, so does a / b."),
            ([a / b, da / db if db else 0], "Tangents are not divided as values are."),
            ([a / b, da / b], "b changes too. Add its term."),
            ([a / b, da / b - a * db / b], "The slope of 1 / b is −1 / b²."),
            (da / b - a * db / b**2, "That is the tangent. Return the value before it."),
            otherwise="Return (value, tangent). The slope is 1 / b for a, and −a / b² for b.",
        )
    return "Each input adds its slope times its tangent. That holds for every op."


@exercise
def jacobian(function: Any) -> str:
    for inputs, outputs in [(3, 3), (2, 5)]:
        random = np.random.default_rng(inputs)
        x, w = (random.normal(size=n).astype("float32") for n in (inputs, (outputs, inputs)))
        right = np.cos(w @ x)[:, None] * w
        found = call(function, lambda x, w=w: ops.sin((Tensor(w) * x).sum(1)), x)
        if isinstance(found, list):
            raise Mistake("Join the columns into one tensor, with `ops.stack(columns, 1)`.")
        expect(
            found.numpy() if is_tensor(found) else found,
            right,
            (right.T, "Each pass gives a column, and not a row. Stack them along axis 1."),
            (right.sum(1), "A tangent of all ones gives the sum of the columns. Use a single 1."),
            (np.sin(w @ x)[:, None] + 0 * w, "Those are the values. The tangent comes second."),
            otherwise="A column is `flow.jvp(f, [x], [v])[1]`, for a row `v` of `np.eye(len(x))`.",
        )
    return "It takes one pass for each input, however many outputs there are."


@exercise
def passes(answer: Any) -> str:
    expect(
        answer,
        [3, 10_000],
        (
            [10_000, 3],
            "Forward mode needs a pass for each input, and reverse mode for each output.",
        ),
        ([3, 1], "Reverse mode needs one pass only for one output. Here there are many."),
        ([3, 100], "Each pixel is an output."),
        otherwise="Count the inputs, and count the outputs.",
    )
    return "With few inputs and many outputs, forward mode is faster."
