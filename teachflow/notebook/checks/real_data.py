"""The checks of the lesson "Real data, two ways"."""

import inspect
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.program import Program, input
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.notebook.checks._gradients import expect_gradients
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr
from teachflow.training.optimizers import SGD


@exercise
def mean_absolute_error(function: Any) -> str:
    predictions = Parameter([[1.0], [5.0], [2.0]], name="predictions")
    got = call(function, predictions * 1, Tensor([[3.0], [4.0], [8.0]]))
    if np.size(got) != 1:
        raise Mistake("That is a number for each patient. Take their mean, with `flow.ops.mean`.")
    expect(
        got,
        3,
        (9, "That is the sum of the errors' sizes. Take their mean."),
        (41 / 3, "That is the mean squared error. Use `flow.ops.abs` in place of the square."),
        (7 / 3, "Errors of opposite sign have cancelled. Apply `flow.ops.abs` before the mean."),
        (-7 / 3, "Errors of opposite sign have cancelled. Apply `flow.ops.abs` before the mean."),
        otherwise="Predicting 1, 5 and 2 for targets of 3, 4 and 8 should give 3.",
    )
    expect_gradients(got, [predictions])
    of_two = call(function, Tensor([[1.0], [5.0]]), Tensor([[3.0], [4.0]]))
    expect(of_two, 1.5, otherwise="It must work for any number of patients. Use `flow.ops.mean`.")
    return "Its gradient reaches the predictions, so it can be used as a loss."


@exercise
def downhill(function: Any) -> str:
    start, given = Tensor(2.0), []

    def f(w: Tensor) -> Tensor:
        given.append(w)
        return (w - 5) ** 2  # at the start, the gradient is −6

    two_calls = "`flow.grad` takes only `f`, and returns a function. Write `flow.grad(f)(w)`."
    plain = "`flow.gradients` needs a Parameter, and this `w` is not one. Use `flow.grad(f)(w)`."
    try:
        with hinting(TypeError, "argnums", two_calls), hinting(UsageError, "no gradient", plain):
            got = call(function, f, start, 0.25)
    except TypeError as error:
        _explain_grad(given, start, has_a_function="function" in str(error))
        raise
    if callable(got):
        _explain_grad(given, start, has_a_function=True)
    expect(
        got,
        3.5,
        (0.5, "That step raises `f`. Subtract the rate times the gradient, and do not add it."),
        (8, "That step is the whole gradient. Multiply the gradient by `rate` first."),
        (-6, "That is the gradient. Use it to change `w`, and return the new `w`."),
        (1.5, "That is the size of the step. Return the new `w`."),
        (-1.5, "That is the rate times the gradient. Subtract it from `w`."),
        (-0.25, "You stepped by the value of `f`. Its gradient is `flow.grad(f)(w)`."),
        otherwise="For f(w) = (w − 5)², a step from 2 at the rate 0.25 should give 3.5.",
    )
    other = call(function, lambda w: w**3, start, 0.1)
    expect(other, 0.8, otherwise="It must work for any `f` and any `rate`. Use both arguments.")
    return "This is the update that `SGD` makes."


def _explain_grad(given: list[Tensor], start: Tensor, has_a_function: bool) -> None:
    """`grad` calls `f` with a stand-in for `w`, so `w` itself can only come from the student."""
    if given and all(w is start for w in given):
        raise Mistake(
            "`f(w)` is already a number, and `flow.grad` needs the function `f` itself. "
            "Give it `f`, and give `w` to the function that comes back."
        )
    if has_a_function and not given:
        raise Mistake("`flow.grad(f)` is a function, not yet a gradient. Call it with `w`.")


@exercise
def evaluate(function: Any) -> str:
    _refuse_outside_programs(function)
    with Program() as program:
        w = Parameter([[1.0]], name="w")
        loss = ops.mean((input("x", [None, 1]) @ w - input("y", [None, 1])) ** 2)
        SGD(0.01).minimize(loss)
    with hinting(TypeError, "use_prune", "This `run` has no `use_prune`. Run a test copy."):
        got = call(function, program, loss, {"x": [[1.0], [2.0]], "y": [[2.0], [4.0]]})
    if w.item() != 1:
        raise Mistake(
            "The weights changed, so the model has just learned from the test data. Every run of "
            "`program` trains. Run a copy of it that has no updates."
        )
    if isinstance(got, Program) or got is loss:
        raise Mistake("That has no value yet. Run the copy with an Executor, and fetch `loss`.")
    if np.size(got) == 0:
        raise Mistake("The run returned nothing. Name `loss` in its `fetch_list`.")
    expect(got, 2.5, otherwise="Return the value of `loss` for the feed that you are given.")
    return "It returns the loss, and the weights stayed as they were."


def _refuse_outside_programs(function: Any) -> None:
    if not inspect.isfunction(function):
        return
    for name, value in inspect.getclosurevars(function).globals.items():
        if isinstance(value, Program):
            raise Mistake(
                tr(
                    "`{name}` is the diabetes model from the cells above, but the check gives you "
                    "another `program`. Make a test copy of that one, inside your function.",
                    name=name,
                )
            )
