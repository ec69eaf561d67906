"""The checks of the lesson "Your own op"."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.errors import NoValueError
from teachflow.core.program import Program, input
from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr


def _try_rule(rule: Callable[..., Any], *arrays: Any) -> Any:
    """What the rule gives for these numbers, provided that it could also write a Program."""
    answer = call(rule, *map(Tensor, arrays))
    try:
        with Program():
            rule(*(input(f"x{number}", [None]) for number in range(len(arrays))))
    except NoValueError:
        raise Mistake(
            "Your rule asks for numbers, and in a Program it would get none. Write it with `ops` "
            "and operators, and not with NumPy."
        ) from None
    return answer


@exercise
def softsign(kernel: Any, gradient: Any) -> str:
    g, x = np.array([[2, -5, 3], [-3, 0.5, 4]], "float32")
    out, slope = x / (1 + abs(x)), 1 / (1 + abs(x)) ** 2
    expect(
        call(kernel, x.copy()),
        out,
        (x / (1 + x), "The kernel is wrong for a negative `x`. Divide by 1 + `abs(x)`."),
        (x + abs(x), "The kernel needs brackets round 1 + `abs(x)`."),
        otherwise="The kernel should return `x` divided by 1 + `abs(x)`.",
    )
    expect(
        _try_rule(gradient, g, out, x),
        g * slope,
        (slope, "That is the local derivative alone. Multiply it by the upstream gradient, `g`."),
        (g / (1 + x) ** 2, "The rule is wrong for a negative `x`. It needs `abs` too."),
        (g / (1 + abs(x)), "The slope has a square in it."),
        (g / (1 + abs(out)) ** 2, "That formula is for the input `x`, and you gave it `out`."),
        otherwise="The kernel is right. The rule should return `g` times the slope at `x`.",
    )
    return "`flow.define_op` can now make an op of the two. Try it on the rings further down."


@exercise
def culprit(answer: Any) -> str:
    numbers = np.ravel(answer)
    if numbers.dtype.kind not in "iuf" or numbers.size != 1 or not np.isfinite(numbers[0]):
        raise Mistake("Give one ordinary number, such as 0.25.")
    x = float(numbers[0])
    if x >= -1:
        raise Mistake(
            tr(
                "At {x:g} the rule gives {slope:g}, and that is the true slope. The curve has "
                "three pieces. Which of them did the author never try?",
                x=x,
                slope=min(x, 1),
            )
        )
    return tr("Left of −1 the curve is a line of slope −1, but the rule gives −{size:g}.", size=-x)


@exercise
def hypot(gradient: Any) -> str:
    g, x, y, out = np.array([[2, -3], [3, -5], [4, 12], [5, 13]], "float32")
    answer = _try_rule(gradient, g, out, x, y)
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise Mistake("Return two gradients: first the one for `x`, then the one for `y`.")
    for name, given, own, other in [("x", answer[0], x, y), ("y", answer[1], y, x)]:
        expect(
            given,
            g * own / out,
            (
                own / out,
                tr(
                    "For `{name}` you have the local derivative alone. Multiply it by `g`.",
                    name=name,
                ),
            ),
            (g * other / out, tr("For `{name}` you have the other input's gradient.", name=name)),
            (
                g * 2 * own,
                tr("For `{name}` you went back through the square, but not the root.", name=name),
            ),
            (
                g / (2 * out),
                tr("For `{name}` you went back through the root, but not the square.", name=name),
            ),
            (
                g * 2 * own / out,
                tr("For `{name}` it is twice too large. The root's slope has a ½.", name=name),
            ),
            otherwise=tr(
                "For `{name}`, multiply `g` by the slope of the root, 1 / (2 · out), and by that "
                "of the square, 2 · {name}.",
                name=name,
            ),
        )
    return "For the vector (3, 4), whose length is 5, the slopes are 3/5 and 4/5."
