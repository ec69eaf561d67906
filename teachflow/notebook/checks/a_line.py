"""The checks of the lesson "Learning a line"."""

from typing import Any

from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.notebook.exercises import as_function, call, exercise, expect, tr


@exercise
def loss(answer: Any) -> str:
    expect(
        answer,
        1.5,
        (6, "That is the sum of the squared errors. The loss is their mean."),
        (-0.5, "That is the mean of the errors. Square each one first."),
        (0.25, "You squared the mean. Square each error first, and take the mean last."),
        (1, "That is the mean size of the errors. Square each one first."),
        otherwise="Start with the predictions, 3x + 1. Then subtract y, square, and take the mean.",
    )
    return "The errors are −2, −1, 0 and 1. Their squares add up to 6, and 6 / 4 = 1.5."


@exercise
def one_step(w: Any, b: Any) -> str:
    for name, answer, gradient in [("new_w", w, -13), ("new_b", b, -7)]:
        expect(
            answer,
            1 - 0.02 * gradient,
            (
                1 + 0.02 * gradient,
                tr("`{name}` has a wrong sign. Subtracting a negative adds.", name=name),
            ),
            (
                1 - gradient,
                tr("In `{name}`, multiply the gradient by the learning rate first.", name=name),
            ),
            (
                -0.02 * gradient,
                tr("`{name}` is only the change. Add the old value, which is 1.", name=name),
            ),
            otherwise=tr(
                "For `{name}`, the old value is 1 and the gradient is {gradient}.",
                name=name,
                gradient=gradient,
            ),
        )
    return "Look for 1.26 and 1.14 in the stepper below."


@exercise
def descend(function: Any) -> str:
    a, b, c = parameters = [Parameter(value) for value in (1.0, 2.0, 3.0)]

    def compute_loss() -> Tensor:
        return (a + b + c) ** 2 / 2

    call(lambda: [as_function(function)(compute_loss, parameters, 0.1, 3)])

    def moved(change: float) -> list[float]:
        return [1 + change, 2 + change, 3 + change]

    # Each gradient is the sum of the three, which starts at 6 and shrinks by 0.7 in a step.
    expect(
        [parameter.item() for parameter in parameters],
        moved(2 * (0.7**3 - 1)),
        (moved(0), "The parameters have not changed. Give them new values with `assign`."),
        (moved(-0.6), "That is one step. Take `steps` of them, and do not `return` in the loop."),
        (moved(-1.8), "Every step used the first gradients. Compute them again inside the loop."),
        (moved(2 * (1.3**3 - 1)), "The loss went up. Subtract the gradient, and do not add it."),
        (moved(-18), "Multiply each gradient by the learning rate."),
        otherwise="In each step, first get all the gradients with `flow.gradients`. Then assign "
        "each parameter its old value minus the learning rate times its gradient.",
    )
    return "You have written an optimizer."
