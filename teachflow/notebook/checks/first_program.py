"""The checks of the lesson "A first Program"."""

from typing import Any

import numpy as np

from teachflow.notebook.checks._fluid import results
from teachflow.notebook.exercises import Mistake, exercise, expect, tr


@exercise
def messages(count: Any) -> str:
    expect(
        count,
        6,
        (0, "Nothing is fetched, but a run still executes every operator."),
        (2, "The Program has two Print operators. How often does each one run?"),
        (3, "There are three runs. How many Print operators does the first loop add?"),
        (5, "Adding a Print operator prints nothing, and each run executes all of them."),
        otherwise="Count the Print operators in the Program, and then the runs of the Program.",
    )
    return "The Program holds two Print operators, and each of three runs executes both."


@exercise
def shape(answer: Any) -> str:
    if not isinstance(answer, list | tuple):
        raise Mistake("A shape is a list of sizes, such as `[None, 2]`.")
    sizes = [None if size == -1 else size for size in answer]
    if len(sizes) != 3:
        raise Mistake(
            tr(
                "Cafés, days and drinks make three axes, and your shape has {count}.",
                count=len(sizes),
            )
        )
    if None not in sizes:
        raise Mistake("The number of cafés is not known yet. Write `None` for such a size.")
    if sizes.count(None) > 1:
        raise Mistake("Only one size varies. Give the others, so that a wrong feed is caught.")
    if set(sizes) != {None, 7, 2}:
        raise Mistake("A week has 7 days, and there are 2 drinks.")
    if sizes != [None, 7, 2]:
        raise Mistake("The sizes are right. Put them in order: cafés, then days, then drinks.")
    return "Any number of cafés will fit, but a six-day week will be refused."


@exercise
def feed(answer: Any) -> str:
    sold = {"morning": [[4, 9], [6, 7]], "evening": [[2, 0], [5, 1]]}
    if not isinstance(answer, dict):
        raise Mistake('A feed is a dict, such as `{"morning": array, "evening": array}`.')
    if not all(isinstance(name, str) for name in answer):
        raise Mistake("The keys are the names of the inputs, as strings. Put them in quotes.")
    for (name, rows), other in zip(sold.items(), reversed(sold.values())):
        if name not in answer:
            raise Mistake(
                tr("The feed has no `{name!r}`, and every input needs a value.", name=name)
            )
        array = answer[name]
        if not isinstance(array, np.ndarray):
            raise Mistake(
                tr("Fluid is fed NumPy arrays. Wrap the {name} numbers in `np.array()`.", name=name)
            )
        if array.dtype != "int64":
            raise Mistake(
                tr(
                    "`{name}` was declared int64, but your array is {dtype}.",
                    name=name,
                    dtype=array.dtype,
                )
            )
        if array.shape != (2, 2):
            raise Mistake(
                tr("Two days of two drinks have shape (2, 2), not {shape}.", shape=array.shape)
            )
        expect(
            array,
            rows,
            (np.transpose(rows), "You have a row for each drink. Give each day a row instead."),
            (other, "The morning and the evening have changed places."),
            (np.fliplr(rows), "Tea is the first column, and coffee the second."),
            otherwise=tr(
                "The shape and dtype of `{name}` are right. Check its numbers again.", name=name
            ),
        )
    return "The names, shapes and dtypes all match what the Program declared."


@exercise
def change(build: Any) -> str:
    got = results(build, paid=[20, 10], cups=[4, 1])
    expect(
        got,
        [8, 7],
        ([-8, -7], "The sign is wrong. Take the price from what was paid."),
        ([16, 9], "That charges 1 coin a cup, and a cup costs 3."),
        ([12, 3], "That is the price. The customer gets back what is left of `paid`."),
        ([48, 27], "That multiplies `paid` by 3 as well. Only the cups cost 3 each."),
        otherwise=tr(
            "Paying 20 for 4 cups should give 8 back, and 10 for 1 cup 7. You give {got}.", got=got
        ),
    )
    return "Your function was called once, and the Program that it wrote ran for two customers."
