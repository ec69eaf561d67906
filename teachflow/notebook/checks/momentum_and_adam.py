"""The checks of the lesson "Mini-batches, momentum and Adam"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr


@exercise
def velocities(after_three: Any, after_many: Any) -> str:
    expect(
        after_three,
        2.71,
        (1.9, "That is the velocity after two steps. After the first step it is 1."),
        (3.439, "That is the velocity after four steps. It starts at 0."),
        (0.271, "That is Adam's average. Momentum adds the whole gradient, not 0.1 of it."),
        otherwise="Start at 0. Three times, multiply by 0.9 and add 1.",
    )
    expect(
        after_many,
        10,
        (np.inf, "It has a limit, since a tenth of it is lost in each step."),
        otherwise="For `after_many`, find the v that a step does not change: v = 0.9 v + 1.",
    )
    return "It goes 1, 1.9, 2.71, and on towards 10."


@exercise
def adam_step(function: Any) -> str:
    w, g, old_m, old_s = np.array([[1.0, -2, 3], [4, -1, 0], [0.5, 0.2, 0], [0.1, 0.3, 0]])
    for t, rate in [(2, 0.5), (5, 0.1)]:
        result = call(function, w.copy(), g.copy(), old_m.copy(), old_s.copy(), t, rate)
        if not isinstance(result, tuple | list) or len(result) != 3:
            raise Mistake("Return three arrays: the weights, `m` and `s`.")
        m, s = 0.9 * old_m + 0.1 * g, 0.999 * old_s + 0.001 * g**2
        m_hat, s_hat = m / (1 - 0.9**t), s / (1 - 0.999**t)
        uncorrected = "Return the moments without the bias correction."
        expect(result[1], m, (m_hat, uncorrected), otherwise="Check the new `m`: 0.9 m + 0.1 g.")
        expect(result[2], s, (s_hat, uncorrected), otherwise="Check the new `s`. It averages g².")
        if np.isnan(result[0]).any():
            raise Mistake("Where every gradient was 0, you divide 0 by 0. Add ε to the divisor.")
        expect(
            result[0],
            w - rate * m_hat / (np.sqrt(s_hat) + 1e-8),
            (w - rate * m / (np.sqrt(s) + 1e-8), "The step needs the bias correction."),
            (w - rate * m_hat / (s_hat + 1e-8), "Divide by the square root of the second moment."),
            otherwise="The moments are right. Correct both new ones, and use those for the step.",
        )
    return "This is the optimizer that trains most of today's networks."


@exercise
def epoch(function: Any) -> str:
    for count, size, sizes in [(23, 10, [10, 10, 3]), (24, 8, [8, 8, 8])]:
        batches = list(call(function, count, size))
        if any(np.ndim(batch) != 1 for batch in batches):
            raise Mistake("Return a list of batches, each of which is an array of positions.")
        if (found := [len(batch) for batch in batches]) != sizes:
            raise Mistake(
                tr(
                    "For {count} positions and a size of {size}, the batches should have the "
                    "sizes {sizes}. Yours have {found}.",
                    count=count,
                    size=size,
                    sizes=sizes,
                    found=found,
                )
            )
        order = np.concatenate(batches).tolist()
        if sorted(order) != list(range(count)):
            raise Mistake("Each position must appear once. Shuffle once, and then cut the result.")
        if sorted(order[:size]) == list(range(min(order[:size]), min(order[:size]) + size)):
            raise Mistake("A batch holds neighbouring positions. Shuffle before you cut.")
    return "Each example is used once, and each epoch has new batches."
