"""The checks of the lesson "What a compiler does"."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.compiler import optimize
from teachflow.core.errors import NoValueError
from teachflow.core.executor import Executor
from teachflow.core.program import Program, input
from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, as_function, call, exercise, expect, hinting, tr

_ONLY_A_RULE = (
    "A pass gets a Program. Put your rule inside it, and `return rewrite(program, rule)`."
)


def _ops_left(answer: Any, formula: str, f: Callable[[Tensor], Tensor]) -> list[str]:
    """After the student's pass and "prune", provided that the numbers are still right."""

    def own(program: Any) -> Any:
        with (
            hinting(AttributeError, "'Optimized' object has no attribute 'op'", _ONLY_A_RULE),
            hinting(NoValueError, "", "A tensor has no value yet. Compare `number(tensor)`."),
            hinting(IndexError, "", "Test `node.op` first: some ops have only one input."),
        ):
            return call(answer, program)

    own.__name__ = getattr(as_function(answer), "__name__", "your pass")
    with Program() as program:
        y = f(input("x", [None]))
    optimized, feed = optimize(program, [y], [own, "prune"]), {"x": np.array([3, -5], "float32")}
    [got], [wanted] = (Executor().run(version, feed, [y]) for version in (optimized, program))
    if not np.allclose(got, wanted):
        raise Mistake(
            tr(
                "For x = 3, `{formula}` is {wanted:g}. After your pass it is {got:g}.",
                formula=formula,
                wanted=wanted[0],
                got=got[0],
            )
        )
    return [node.op.name for node in optimized.nodes]


@exercise
def ops_left(answer: Any) -> str:
    expect(
        answer,
        4,
        (9, "That is the Program as written."),
        (8, "`length` takes two ops, and both are pruned. Then fold and merge."),
        (
            7,
            "That is after pruning. One op reads only a constant, and some are repeated.",
        ),
        (6, "`x + 1` is there twice. Once those are merged, the two `tanh` ops are merged too."),
        (5, "Look for one more. `exp(1.0)` is folded, and merging one pair can make another."),
        (3, "The `multiply` by the constant stays, since its other input depends on `x`."),
        otherwise="List the nine ops. Cross out the unused, the constant and the repeated ones.",
    )
    return "`add`, `tanh`, the `multiply` by a constant, and the last `subtract`."


@exercise
def times_one(answer: Any) -> str:
    if "multiply" in _ops_left(answer, "exp(x * 1)", lambda x: ops.exp(x * 1)):
        raise Mistake(
            "`x * 1` is still there. If `node.op is ops.multiply`, return its other input."
        )
    if "multiply" in _ops_left(answer, "exp(1 * x)", lambda x: ops.exp(1 * x)):
        raise Mistake("`1 * x` is still there: the 1 may be either input.")
    _ops_left(answer, "x * 2", lambda x: x * 2)
    _ops_left(answer, "2 * x * x", lambda x: 2 * x * x)
    _ops_left(answer, "x + 1", lambda x: x + 1)
    return "It removes a multiplication by 1 on either side, and changes nothing else."


@exercise
def double_negative(answer: Any) -> str:
    minus = ops.negative
    if "negative" in _ops_left(answer, "exp(-(-x))", lambda x: ops.exp(minus(-x))):
        raise Mistake("`-(-x)` is still there. Return the input of the earlier `negative`.")
    _ops_left(answer, "-x", minus)
    _ops_left(answer, "-exp(x)", lambda x: -ops.exp(x))
    _ops_left(answer, "-exp(-x)", lambda x: -ops.exp(-x))
    _ops_left(answer, "exp(-x)", lambda x: ops.exp(-x))
    _ops_left(answer, "-(-(-x))", lambda x: minus(minus(-x)))
    return "Your pass bypasses the inner `negative`, and `prune` removes it if nothing reads it."
