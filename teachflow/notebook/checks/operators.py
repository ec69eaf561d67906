"""The checks of the lesson "A box of operators"."""

from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.notebook.checks._mindspore import in_mode, ms, numbers
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr


@exercise
def leaky(function: Any) -> str:
    x = np.array([-20, -1, 0, 0.5, 3], "float32")
    hint = "An `if` makes one choice, but each number needs its own. Give `Select` the mask."
    with in_mode(), hinting(UsageError, "is not one number", hint):
        answer = numbers(call(function, ms.Tensor(x)))
    expect(
        answer,
        np.where(x > 0, x, 0.1 * x),
        (
            np.where(x > 0, 0.1 * x, x),
            "That scales the wrong side. Where the mask is true, `Select` takes the first tensor.",
        ),
        (
            np.maximum(x, 0),
            "That is the plain ReLU. Multiply the negative numbers by 0.1, not by 0.",
        ),
        (np.where(x > 0, x, 0.1), "The others become 0.1. They should be multiplied by it."),
        (x > 0, "That is the mask. Now use it to choose between two tensors."),
        otherwise="Make a mask of the positive numbers, and select between `x` and `0.1 * x`.",
    )
    return "One mask made a separate choice for every number."


@exercise
def confusion(function: Any) -> str:
    labels, guesses = [[0], [0], [1], [2], [2], [2]], [[0], [1], [1], [0], [2], [2]]
    right = np.array([[1, 1, 0], [0, 1, 0], [1, 0, 2]])
    join = tr("`P.Concat(axis=1)` joins columns side by side.")
    shapes = tr(
        "The shapes do not fit. `ScatterNd` needs places of shape (n, 2), values of shape (n,), "
        "and the table's shape. {join}",
        join=join,
    )
    places = tr("The places must be one tensor. {join}", join=join)
    with in_mode(), hinting(WrongTypeError, "got a tuple", places), hinting(ShapeError, "", shapes):
        answer = numbers(call(function, *(ms.Tensor(x, ms.int32) for x in (labels, guesses))))
    expect(
        answer,
        right,
        (right.T, "Rows and columns are exchanged. In a place, the label comes first."),
        (right.sum(axis=1), "That counts the labels alone. A place needs the guess too."),
        (np.hstack([labels, guesses]), "Those are the places. Now scatter the ones to them."),
        otherwise="Join labels and guesses into places of shape (n, 2), and scatter a 1 to each.",
    )
    return (
        "Each picture sent a 1 to the place (label, guess), and ones at the same place were added."
    )


@exercise
def top_two(function: Any) -> str:
    scores = [[9, 5, 1, 0], [1, 7, 3, 2], [0, 2, 4, 8], [6, 1, 2, 5], [3, 0, 9, 1]]
    labels = [[0], [2], [1], [3], [0]]  # first, second, third, second and second by score
    with in_mode():
        answer = numbers(call(function, ms.Tensor(scores, ms.float32), ms.Tensor(labels, ms.int32)))
    if np.ndim(answer) == 0 and np.asarray(answer).dtype == bool:
        raise Mistake("A mask stays a mask. Turn it into numbers with `astype(ms.float32)` first.")
    expect(
        answer,
        0.8,
        (0.2, "That is the fraction for one guess. Ask `TopK` for two."),
        (1, "That is the fraction for three guesses or more. Ask `TopK` for two."),
        (
            0.4,
            "That is the fraction of the guesses that are right. Count by picture: a match in "
            "either column is enough.",
        ),
        ([1, 1, 0, 1, 1], "That says which pictures are right. Now take the mean."),
        (4, "That is how many are right. Divide by the number of pictures."),
        (0, "None match. `TopK` returns the scores and then their places: compare the places."),
        otherwise="Compare the two best places with the labels, sum each row, and take the mean.",
    )
    return "Try ours: `top_two(times(test_rows, averages) - half_squares, Tensor(y_test))`."
