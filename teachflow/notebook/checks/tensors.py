"""The checks of the lesson "Tensors"."""

from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError
from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting

_SQUARE = np.array([[1, 3], [2, 6]], "float32")
_WIDE = np.array([[1, 2, 5], [3, 8, 9]], "float32")


@exercise
def column_means(function: Any) -> str:
    for table in (_WIDE, _SQUARE):
        expect(
            call(function, Tensor(table)),
            table.mean(axis=0),
            (table.mean(axis=1), "Those are the means of the rows. Name the axis that disappears."),
            (table.mean(), "That is the mean of all the numbers. Give `mean` an `axis`."),
            (table.sum(axis=0), "Those are the sums of the columns. Use `mean`."),
            otherwise="Use the method `mean` of `table`, with an `axis`.",
        )
    return "Axis 0 disappears, which leaves one number for each column."


@exercise
def broadcast_shape(answer: Any) -> str:
    expect(
        answer,
        [5, 3, 4],
        ([5, 1, 4], "That is the shape of `a`. Its middle size, 1, is above the 3 of `b`."),
        ([5, 3, 1], "At the right, 4 is above 1. The size 1 is the one that is repeated."),
        ([3, 4], "The 5 is above a missing axis, so it stays."),
        otherwise="Write [3, 1] under [5, 1, 4], aligned at the right. The result has three sizes.",
    )
    return "Both tensors are repeated: `a` along its middle axis, and `b` along the other two."


@exercise
def fractions(function: Any) -> str:
    for table in (_SQUARE, _WIDE):
        totals = table.sum(axis=1, keepdims=True)
        expect(
            call(function, Tensor(table)),
            table / totals,
            (
                _SQUARE / _SQUARE.sum(axis=1),
                "Each column was divided by a row's total. Use `keepdims=True`.",
            ),
            (table / table.sum(axis=0), "Now each column adds up to 1. Sum along the other axis."),
            (table / table.sum(), "Now the whole table adds up to 1. Give `sum` an `axis`."),
            (totals, "Those are the totals. Divide the table by them."),
            otherwise="Find the total of each row, as a column, and divide the table by it.",
        )
    return "The totals are a column, so each one is repeated along its own row."


@exercise
def layer(function: Any) -> str:
    weights = np.array([[1, 0, 2, 1], [0, 1, -1, 1], [2, 2, 0, 1]], "float32")
    biases = np.arange(4, dtype="float32")
    with hinting(ShapeError, "", "The shapes do not fit. Start with `x @ weights`."):
        result = call(function, Tensor(_WIDE), Tensor(weights), Tensor(biases))
    if np.shape(result) != (2, 4):
        raise Mistake("The result needs a row for each example, and a column for each output.")
    expect(
        result,
        _WIDE @ weights + biases,
        (_WIDE @ weights, "The product is right. Now add the biases."),
        (_WIDE @ (weights + biases), "Add the biases after the product, and not to the weights."),
        otherwise="Take the matrix product of `x` and `weights`, and add the biases to it.",
    )
    return "A matrix product and a broadcast sum. Networks are made of layers like this one."
