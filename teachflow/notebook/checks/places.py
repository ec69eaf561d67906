"""The checks of the lesson "Places"."""

from numbers import Real
from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr
from teachflow.watching.profiling import profile


@exercise
def traffic(answer: Any) -> str:
    pictures, labels, loss, weights = 64 * 100 * 4, 64 * 8, 4, (100 * 50 + 50 * 10) * 4
    right = pictures + labels + loss
    if isinstance(answer, Real) and answer == right - loss:  # too near for `expect` to tell
        raise Mistake("That is what goes in. The loss has to come back.")
    expect(
        answer,
        right,
        (64 * 100 + 64 + 1, "That counts numbers. A float32 takes 4 bytes, and an int64 takes 8."),
        (pictures + 64 * 4 + loss, "The labels are int64, so each takes 8 bytes."),
        (pictures + loss, "The labels are fed too."),
        (right + weights, "The weights were copied in the first step. Now they stay."),
        (right + 2 * weights, "The weights are updated where they are, so they never come back."),
        otherwise="Add up the bytes of the two feeds and of the one fetch.",
    )
    return "25,600 bytes of samples and 512 of labels go in, and 4 come out. No weight moves."


@exercise
def copying(function: Any) -> str:
    copies, size = np.array([1, 1000, 50]), np.array([4e6, 4e3, 2e5])
    microseconds = [call(function, int(n), int(each)) for n, each in zip(copies, size)]
    expect(
        microseconds,
        copies * (10 + size / 1e4),
        (copies * size / 1e4, "That is the moving alone. Each copy also takes 10 µs to start."),
        (10 + copies * size / 1e4, "Every copy takes the 10 µs, not only the first."),
        (copies * 10 + size / 1e4, "`size` is the bytes of one copy, and every copy moves them."),
        (10 + size / 1e4, "That is one copy. Multiply by how many there are."),
        otherwise="One copy takes 10 µs, plus 1 µs for every 10,000 bytes.",
    )
    return "4 MB take 410 µs in one piece, and 10,400 µs in a thousand. Send whole batches."


@exercise
def distances(function: Any) -> str:
    calls = []
    for rows in (4, 40):
        points, centre = np.sin(np.arange(rows * 3.0)).reshape(rows, 3), np.array([0.5, -1, 2])
        with profile() as measured:
            answer = call(function, Tensor(points), Tensor(centre))
        calls.append(sum(cost.calls for cost in measured.costs))
        squares = (points - centre) ** 2
        expect(
            answer,
            squares.sum(axis=1),
            (squares.sum(), "That adds up everything. Sum along `axis=1` only."),
            (squares.sum(axis=0), "That is a sum for each column. You need one for each row."),
            (squares, "Now add up each row."),
            (np.sqrt(squares.sum(axis=1)), "Leave out the root: these distances are squared."),
            otherwise="Subtract `centre` from all the rows at once, square, and add up each row.",
        )
    if calls[1] > calls[0]:
        raise Mistake(
            tr(
                "The numbers are right, but 4 points take {few} ops and 40 take {many}. Let "
                "broadcasting do the loop.",
                few=calls[0],
                many=calls[1],
            )
        )
    if not calls[0]:
        raise Mistake("The numbers are right, but NumPy made them, on the CPU. Use `ops`.")
    return tr("That is {calls} ops, for four points or for four million.", calls=calls[0])


@exercise
def speedup(answer: Any) -> str:
    right = 1 / (0.2 + 0.8 / 100)
    if isinstance(answer, Real) and abs(float(answer) - right) < 0.01:
        answer = right  # 4.8 will do
    expect(
        answer,
        right,
        (100, "Only the products get faster. The other 20% take as long as before."),
        (80, "Work with times. Of 100 ms, 80 shrink to 0.8. What is the new total?"),
        (5, "Nearly: that would need products that take no time at all."),
        (0.208, "That is the fraction of the time that is left. Divide 1 by it."),
        otherwise="Say that a step took 100 ms. Work out its new time, and divide 100 by that.",
    )
    return "100 ms become 20.8. Whatever is not made faster soon takes nearly all the time."
