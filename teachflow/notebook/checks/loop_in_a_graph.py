"""The checks of the lesson "A loop inside a graph"."""

from typing import Any

from teachflow.notebook.checks._fluid import results
from teachflow.notebook.exercises import exercise, expect, tr


@exercise
def counts(turns: Any, comparisons: Any) -> str:
    expect(
        turns,
        4,
        (5, "When the area reaches 16, is `16 < 16` true?"),
        (3, "After three iterations the area is 8, which is still less than 16."),
        (1, "Python calls the body once, but the Executor repeats the operators that it wrote."),
        otherwise="For the iterations, list the areas 1, 2, 4 and so on, and count the doublings.",
    )
    expect(
        comparisons,
        5,
        (4, "Each iteration ends with a comparison. What decides whether the loop starts?"),
        (2, "The graph holds two `less_than` operators, but one of them is inside the loop."),
        otherwise="The iterations are right. Count the true comparisons, and the final false one.",
    )
    return "Four comparisons are true, and each starts an iteration. The fifth is false."


@exercise
def add_up_to(build: Any) -> str:
    got = results(build, n=[1, 4, 10])
    expect(
        got,
        [1, 10, 55],
        ([0, 6, 45], "The sum stops one short, so `n` itself is left out. Look at the condition."),
        ([3, 15, 66], "The sum goes one too far, and includes n + 1. Look at the condition."),
        ([2, 14, 65], "That adds 2, 3, …, n + 1. Add `i` to the total before you increase it."),
        ([0, 9, 54], "The 1 is missing. Add `i` to the total before you increase it."),
        ([2, 5, 11], "That is the counter. Return the total, which is the other loop variable."),
        ([1, 4, 10], "That counts the iterations. Each one should add `i` to the total."),
        ([0, 0, 0], "The total stays 0. Does the loop start, and does the body return a new one?"),
        otherwise=tr(
            "For n = 1, 4 and 10 the sums are 1, 10 and 55. Your Program gives {got}.", got=got
        ),
    )
    return "One Program gave 1, 10 and 55 for n = 1, 4 and 10."


@exercise
def moves_to_one(build: Any) -> str:
    got = results(build, n=[1, 8, 6, 27])
    expect(
        got,
        [0, 3, 8, 111],
        ([1, 1, 1, 1], "That is the number at the end, which is always 1. Return the count."),
        ([1, 4, 9, 112], "Each count is one too many. Starting from 1 takes no moves."),
        ([0, 3, 2, 4], "Your loop always halves. Use `next_number`, or `layers.cond`, not `if`."),
        ([0, 0, 0, 0], "The count stays 0. While `n > 1`, each iteration should add 1."),
        otherwise=tr(
            "From 1, 8, 6 and 27 it takes 0, 3, 8 and 111 moves. Your Program gives {got}.", got=got
        ),
    )
    return "From 6 it takes 8 moves and from 27 it takes 111, in the same small graph."
