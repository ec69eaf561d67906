"""The checks of the lesson "Programs and tracing"."""

from typing import Any

import teachflow as flow
from teachflow.core.errors import NoValueError
from teachflow.notebook.checks._loops import IterationLimit
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr


@exercise
def count_ops(function: Any) -> str:
    with flow.Program() as program:
        x = flow.input("x", [None])
        flow.ops.tanh((x + 1) * (x + 2) + x)
    counts = call(function, program)
    if not isinstance(counts, dict):
        raise Mistake('Return a dict, such as `{"add": 2, "mean": 1}`.')
    if set(counts) != {"add", "multiply", "tanh"}:
        raise Mistake("Use `node.op.name` as the key, for each node of the Program that is given.")
    if counts != {"add": 3, "multiply": 1, "tanh": 1}:
        raise Mistake("The names are right. Add 1 to an op's count for each node that uses it.")
    return "You have analysed a Program without running it."


@exercise
def traces(answer: Any) -> str:
    expect(
        answer,
        3,
        (2, "Both the shape and the value of `power` count."),
        (4, "The last call is like the first, whose trace was kept."),
        (5, "New numbers in a tensor of the same shape need no new trace."),
        otherwise="For each call, write down the shape and the power. How many pairs differ?",
    )
    return "One for [2] with 2, one for [2] with 3, and one for [1] with 2."


@exercise
def root(function: Any) -> str:
    no_number = "Python's `while` and `if` cannot test a symbolic tensor. Use `flow.while_loop`."
    with flow.Program() as program, hinting(NoValueError, "", no_number):
        result = call(function, flow.input("number", []))
    if not isinstance(result, flow.Tensor):
        raise Mistake("`while_loop` returns a list of the loop's values. Return the one tensor.")
    if not any(node.op.name == "while" for node in program.nodes):
        raise Mistake("The number of steps must depend on the data. Use `flow.while_loop`.")
    for number in (9.0, 0.25, 1e6):
        with IterationLimit():
            [found] = flow.Executor().run(program, {"number": number}, [result])
        if not abs(found * found - number) <= 0.00011 * number:
            raise Mistake(
                tr(
                    "For {number:g} it gives {found:g}. The condition says when to go on, and the "
                    "body returns the next guess.",
                    number=number,
                    found=found,
                )
            )
    return "One trace takes as many steps as each number needs."
