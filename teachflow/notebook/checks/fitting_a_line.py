"""The checks of the lesson "Fitting a line"."""

from numbers import Real
from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, exercise, expect, tr


@exercise
def loss(answer: Any) -> str:
    expect(
        answer,
        3.5,
        (14, "That is the sum of the squared errors. The loss is their mean."),
        (1.5, "That is the mean of the errors. Square each one first."),
        (2.25, "You squared the mean. Square each error first, and take the mean last."),
        (7.5, "That is the loss with b = 0. Here b = −1, which lowers every prediction by 1."),
        (13.5, "That is the loss with b = +1. Here b = −1."),
        otherwise="Start with the predictions, 3x − 1. Then subtract y, square, and take the mean.",
    )
    return "The errors are 0, 1, 2 and 3. Their squares add up to 14, and 14 / 4 = 3.5."


@exercise
def gradient_of_b(answer: Any) -> str:
    expect(
        answer,
        -5,
        (5, "Check the sign. The line is too low, so raising b makes the loss go down."),
        (-2.5, "That is the mean error. Differentiating the square brings a factor of 2."),
        (-20, "That is a sum over the four points, and the loss is a mean."),
        (-15, "That is the gradient for w. A change in b is not multiplied by x."),
        otherwise="Use the formula for w, but leave out the x. The errors are −1, −2, −3 and −4.",
    )
    return "2 · mean(−1, −2, −3, −4) = −5. It is negative, so b should rise too."


@exercise
def one_step(w: Any, b: Any) -> str:
    for name, answer, old, gradient in [("w", w, 1, -15), ("b", b, 0, -5)]:
        expect(
            answer,
            old - 0.01 * gradient,
            (
                old + 0.01 * gradient,
                tr("`{name}` went the wrong way. Subtract the gradient.", name=name),
            ),
            (
                old - gradient,
                tr("For `{name}`, multiply the gradient by the learning rate first.", name=name),
            ),
            (
                -0.01 * gradient,
                tr("That is how far `{name}` moves. Add where it started.", name=name),
            ),
            (old - 0.1 * gradient, "The learning rate is 0.01, not 0.1."),
            otherwise=tr(
                "`{name}` starts at {old}, and its gradient is {gradient}. Use the rule.",
                name=name,
                old=old,
                gradient=gradient,
            ),
        )
    return "You will see 1.15 and 0.05 again in the stepper."


@exercise
def learning_rate(rate: Any) -> str:
    if not isinstance(rate, Real) or not float(rate) > 0:
        raise Mistake("A learning rate is one number, greater than 0.")
    after = _loss_after(100, float(rate))
    if not after < 7.5:
        end = tr("to {after:.3g}", after=after) if np.isfinite(after) else tr("until it overflows")
        raise Mistake(
            tr(
                "In 100 steps the loss grows from 7.5 {end}: each step goes past the lowest "
                "point, and ends at a higher loss. Try a smaller rate.",
                end=end,
            )
        )
    if after >= 0.001:
        overshoots = float(rate) > 0.1
        advice = "The steps are too long. Lower the rate." if overshoots else "Raise the rate."
        raise Mistake(
            tr(
                "After 100 steps the loss is still {after:.3g}. {advice}",
                after=after,
                advice=tr(advice),
            )
        )
    return tr(
        "The loss falls to {after:.2g}. Rates from about 0.046 to 0.117 get there.", after=after
    )


def _loss_after(steps: int, rate: float) -> float:
    x, w, b = np.arange(1.0, 5.0), 1.0, 0.0
    for _ in range(steps):
        errors = w * x + b - 2 * x
        w, b = w - rate * 2 * np.mean(errors * x), b - rate * 2 * np.mean(errors)
    return float(np.mean((w * x + b - 2 * x) ** 2))
