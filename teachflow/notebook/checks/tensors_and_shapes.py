"""The checks of the lesson "Tensors and their shapes"."""

from typing import Any

import numpy as np

from teachflow.notebook.checks._tensorflow import tf
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr


@exercise
def second_rows(of_transpose: Any, of_reshape: Any) -> str:
    expect(
        of_transpose,
        [1, 5, 9],
        ([3, 4, 5], "That keeps the numbers in order. `transpose` turns each column into a row."),
        ([4, 5, 6, 7], "That is the second row of `grid`. The transpose takes its second column."),
        ([0, 4, 8], "That is the first row of the transpose. We want the next."),
        ([2, 6, 10], "That is the third row of the transpose. `tf.range` starts at 0."),
        otherwise="Write `grid` out, in 3 rows of 4. Its columns are the rows of the transpose.",
    )
    expect(
        of_reshape,
        [3, 4, 5],
        ([1, 5, 9], "The transpose is right. But `reshape` keeps the numbers in their order."),
        ([4, 5, 6, 7], "The transpose is right. After the reshape there are 4 rows: how long?"),
        ([4, 5, 6], "The transpose is right. The first row of the reshape is 0, 1 and 2."),
        otherwise="The transpose is right. For the reshape, write 0 to 11 in 4 rows, in order.",
    )
    return "The transpose reads down a column of `grid`, and the reshape keeps the order."


@exercise
def shares(function: Any) -> str:
    # The square table comes first: on it a wrong axis raises no error, and so can get a hint.
    for rows in ([[1, 3, 4], [2, 2, 6], [5, 10, 5]], [[1, 1, 2], [9, 3, 3]]):
        table = np.array(rows, "float32")
        totals = table.sum(axis=1, keepdims=True)
        known = [
            (table / table.sum(axis=0), "Your columns add up to 1. Which axis should disappear?"),
            (table / table.sum(), "That is a fraction of the whole table. Give the sum an `axis`."),
            (table / table.mean(axis=1, keepdims=True), "Divide by a row's total, not its mean."),
            (totals, "Those are the totals. Now divide the table by them."),
        ]
        if table.shape[0] == table.shape[1]:
            hint = (
                "The totals are right, but they are in a row, so each divides a column. "
                "Keep their axis, with `keepdims=True`."
            )
            known.append((table / totals.T, hint))
        expect(
            call(function, tf.constant(table)),
            table / totals,
            *known,
            otherwise="Sum along axis 1, keep that axis, and divide the table by the result.",
        )
    return "The totals are in a column, and broadcasting repeats each along its own row."


@exercise
def pictures(function: Any) -> str:
    for count, height, width in ((3, 2, 4), (2, 5, 3)):
        wanted = np.arange(count * height * width, dtype="float32").reshape(count, height, width)
        strip = np.concatenate(list(wanted), axis=1)
        answer = call(function, tf.constant(strip), count)
        if isinstance(answer, list | tuple):
            raise Mistake("That is a list of tensors. Make one of them all, with `tf.stack`.")
        shape = np.asarray(answer).shape
        if len(shape) == 2:
            raise Mistake("Your result has two axes. `concat` makes no new one, but `stack` does.")
        if shape != wanted.shape:
            raise Mistake(
                tr(
                    "A strip of shape {shape} with {count} pictures should give {wanted}, but "
                    "yours gives {found}.",
                    shape=strip.shape,
                    count=count,
                    wanted=wanted.shape,
                    found=shape,
                )
            )
        expect(
            answer,
            wanted,
            (
                strip.reshape(wanted.shape),
                "The shape is right, but `reshape` alone reads right across the strip, and so "
                "mixes the pictures up. Cut it along axis 1.",
            ),
            otherwise="The shape is right, but numbers are out of place. Try it in `%%step`.",
        )
    return "Every picture has its own rows back, and axis 0 counts the pictures."
