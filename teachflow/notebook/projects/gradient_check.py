"""Compares the gradients that a student's op returns with slopes measured on its own `forward`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow.notebook.projects.autodiff import Array, unbroadcast
from teachflow.ops.shapes import stretches
from teachflow_widgets.translation import tr

MOST_ELEMENTS = 64  # of one input, that are measured
_STEP = 1e-6


class WrongGradient(Exception):
    """Its message says what is wrong, for the student."""


def input_gradients(op: Any, g: Array, out: Array, inputs: Sequence[Array]) -> list[Array]:
    """What the op's `backward` returns, with any broadcasting undone."""
    rule = f"{type(op).__name__}.backward"
    given = op.backward(*(np.array(array) for array in (g, out, *inputs)))
    if not isinstance(given, list | tuple) or len(given) != len(inputs):
        raise WrongGradient(
            tr(
                "`{rule}` must return a list with one gradient for each input: `[{items}]`.",
                rule=rule,
                items=", ".join(["gradient"] * len(inputs)),
            )
        )
    for number, (gradient, x) in enumerate(zip(given, inputs)):
        if not isinstance(gradient, np.ndarray | np.number):
            kind = type(gradient).__name__
            raise WrongGradient(
                tr(
                    "`{rule}` must return NumPy arrays, but it returns a {kind}.",
                    rule=rule,
                    kind=kind,
                )
            )
        shape = np.shape(gradient)
        if shape != x.shape and not (len(inputs) > 1 and stretches(x.shape, shape)):
            raise WrongGradient(
                tr(
                    "`{rule}` returns the shape {shape} for input {number}, which has the shape "
                    "{wanted}. A gradient has the shape of its input.",
                    rule=rule,
                    shape=shape,
                    number=number,
                    wanted=x.shape,
                )
            )
    return [np.asarray(unbroadcast(np.asarray(d), x.shape), float) for d, x in zip(given, inputs)]


@np.errstate(all="ignore")
def compare_with_slopes(
    op: Any, g: Array, inputs: Sequence[Array], number: int, gradient: Array, name: str
) -> None:
    """Raise WrongGradient unless `gradient` is right for the input of this number and name."""
    arrays = [np.array(x) for x in inputs]
    x, out = arrays[number], np.array(op.forward(*arrays))

    def slope(element: int, step: float) -> float:
        before = x.flat[element]
        x.flat[element] += step
        change = np.sum(g * (op.forward(*arrays) - out))
        x.flat[element] = before
        return float(change / step)

    rounding = 1e-8 * np.abs(g * out).sum() + 1e-12
    for element in sorted(np.random.default_rng(0).permutation(x.size)[:MOST_ELEMENTS]):
        # At a corner, such as ReLU's at 0, anything between the slopes of its two sides is right.
        low, high = sorted([slope(element, -_STEP), slope(element, _STEP)])
        measured, claimed = (low + high) / 2, gradient.flat[element]
        margin = 1e-4 * abs(measured) + rounding
        if np.isfinite(measured) and not low - margin <= claimed <= high + margin:
            index = [int(i) for i in np.unravel_index(element, x.shape)] or ""
            raise WrongGradient(
                tr(
                    "`{op}.backward` gives {element} the gradient {claimed:.4g}, "
                    "but the numerical gradient is {measured:.4g}.",
                    op=type(op).__name__,
                    element=f"{name}{index}",
                    claimed=claimed,
                    measured=measured,
                )
            )
