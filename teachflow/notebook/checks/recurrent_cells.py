"""The checks of the lesson "Recurrent cells"."""

from numbers import Real
from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr


@exercise
def weights(answer: Any) -> str:
    expect(
        answer,
        600,
        (30_000, "That gives each word weights of its own. All 50 words use the same W and U."),
        (200, "That is W alone. The old state is multiplied by a matrix too."),
        (400, "That is U alone. The word is multiplied by a matrix too."),
        (220, "U is a matrix: each of the 20 new numbers depends on all 20 old ones."),
        (620, "There is no bias in this cell, only W and U."),
        otherwise="W turns 10 numbers into 20, and U turns 20 into 20. What are their shapes?",
    )
    return "10 × 20 in W and 20 × 20 in U make 600, however long the sentence is."


@exercise
def blend(function: Any) -> str:
    h, u, a = np.array([0.8, -0.5, 0.3]), np.array([0.0, 1.0, 0.25]), np.array([-0.2, 0.9, -0.7])
    hint = "One formula covers every u, and needs no `if`. These are arrays."
    with hinting(ValueError, "truth value", hint):
        state = call(function, h.copy(), u.copy(), a.copy())
    expect(
        state,
        (1 - u) * h + u * a,
        (u * h + (1 - u) * a, "That is the opposite. At u = 0, h should stay."),
        (h + u * a, "That keeps all of `h`. Keep only the fraction 1 − u of it."),
        (u * a, "That has the candidate, but loses `h`. Add the fraction 1 − u of it."),
        ((1 - u) * h + a, "That adds the whole candidate. Add only the fraction u of it."),
        (np.tanh((1 - u) * h + u * a), "No tanh here: it would make `h` smaller at every word."),
        otherwise="At u = 0 the result is `h`, at u = 1 it is `a`, and between them it is a mix.",
    )
    return "Each unit has its own gate: here one kept its number, one replaced it and one mixed."


@exercise
def forget_gate(gate: Any) -> str:
    if not isinstance(gate, Real) or not 0 <= float(gate) <= 1:
        raise Mistake("A gate is one number, from 0 to 1.")
    left = float(gate) ** 100
    if left < 0.49:
        raise Mistake(
            tr(
                "After 100 words, {left:.2g} is left. Each word multiplies by f. Go higher.",
                left=left,
            )
        )
    if left > 0.51:
        raise Mistake(
            tr("After 100 words, {left:.2g} is left, which is more than half. Go lower.", left=left)
        )
    return "0.9931¹⁰⁰ is about ½. A long memory needs a forget gate very near 1."
