"""The checks of the lesson "A framework in sixty lines"."""

from typing import Any, NamedTuple

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr


class Node(NamedTuple):
    op: str
    inputs: tuple[str, ...]
    output: str


@exercise
def needed(function: Any) -> str:
    nodes = [
        Node("matmul", ("x", "w"), "t0"),
        Node("multiply", ("y", "y"), "t1"),
        Node("tanh", ("t0",), "t2"),
        Node("tanh", ("b",), "t3"),
        Node("add", ("t2", "t3"), "t4"),
        Node("multiply", ("t4", "t2"), "t5"),
        Node("subtract", ("t5", "t1"), "t6"),
    ]
    answer = call(function, list(nodes), "t5")
    kept = list(answer) if np.iterable(answer) else [answer]
    if not all(isinstance(node, Node) for node in kept):
        raise Mistake("Return a list of the nodes themselves, and not their names.")
    names = [node.output for node in kept]
    hints = [
        ("t5" not in names, "The node that makes the target is needed too."),
        ("t6" in names, "You kept a node that comes after the target."),
        ("t1" in names, "You kept a node that comes earlier, but does not lead to the target."),
        ({"t0", "t2", "t4"} - set(names), "What a needed node reads is needed too, and so on."),
        ("t3" not in names, "Follow every input of a node, and not only the first."),
        (len(set(names)) < len(names), "A node that is read twice needs to run only once."),
        (names != sorted(names), "These are the right nodes. Put them back in their old order."),
    ]
    for is_wrong, hint in hints:
        if is_wrong:
            raise Mistake(hint)
    return "That is how a training Program is cut down to one that only predicts."


@exercise
def unbroadcast(function: Any) -> str:
    g = np.arange(24.0).reshape(2, 4, 3) ** 2
    cases = [
        (g[0], (3,), g[0].sum(0), "Sum over the axes that were put in front."),
        (g, (3,), g.sum((0, 1)), "There may be more than one new axis in front."),
        (g[0], (4, 1), g[0].sum(1), "Sum over the axes of size 1 too, with `keepdims=True`."),
        (g, (4, 1), g.sum((0, 2)), "Remove the new axes first, and then look for sizes of 1."),
        (g[0], (1, 3), g[0].sum(0), "The axis of size 1 may be any axis, and not only the last."),
        (g, (1, 4, 1), g.sum((0, 2)), "There may be more than one axis of size 1."),
        (g[0], (4, 3), g[0], "If nothing was broadcast, `g` is the answer already."),
    ]
    for given, shape, right, hint in cases:
        answer = call(function, given.copy(), shape)
        hint = tr(
            "Try a `g` of shape {g_shape} and an input of shape {shape}. {hint}",
            g_shape=given.shape,
            shape=shape,
            hint=tr(hint),
        )
        mean = right * right.size / given.size
        expect(answer, right, (mean, "Paths add up. Take the sum, not the mean."), otherwise=hint)
        if np.shape(answer) != shape:
            raise Mistake(
                tr(
                    "The numbers are right, but their shape is {found} and not {shape}. "
                    "`keepdims=True` keeps an axis that you sum over.",
                    found=np.shape(answer),
                    shape=shape,
                )
            )
    return "The gradient of a broadcast is a sum. teachflow has an op named `unbroadcast` too."


@exercise
def matmul_shape(function: Any) -> str:
    def result(left: tuple[int | None, ...], right: tuple[int | None, ...]) -> Any:
        """The shape, or None if the rule refuses."""
        try:
            answer = call(function, left, right)
        except Mistake:
            raise
        except ValueError:
            return None
        return tuple(answer) if isinstance(answer, list) else answer

    for left, right, hint in [
        ((4, 2), (2, 8), "The left's columns must match the right's rows, and these do."),
        ((None, 2), (2, 8), "The number of rows may be unknown."),
        ((4, None), (2, 8), "An unknown size may yet turn out to fit."),
        ((4, 2), (None, 8), "The unknown size may be on the right, too."),
    ]:
        if (shape := result(left, right)) is None:
            raise Mistake(
                tr("You refused {left} @ {right}. {hint}", left=left, right=right, hint=tr(hint))
            )
        if shape != (left[0], right[1]):
            raise Mistake(
                tr(
                    "For {left} @ {right} you gave {shape!r:.40}. The result has the rows of the "
                    "left, and the columns of the right.",
                    left=left,
                    right=right,
                    shape=shape,
                )
            )
    if result((4, 2), (5, 8)) is not None:
        raise Mistake("(4, 2) @ (5, 8) cannot work. Use `raise ValueError(...)` to say so.")
    if result((None, 2), (5, 8)) is not None:
        raise Mistake("(None, 2) @ (5, 8) cannot work, however many rows there turn out to be.")
    return "With a rule like that for each op, a mistake is caught on the line that makes it."
