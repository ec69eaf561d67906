"""The checks of the lesson "A curved boundary"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect
from teachflow_widgets.numbers import Array


def _circle(radius: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return np.array(radius * np.column_stack([np.cos(angles), np.sin(angles)]), "float32")


@exercise
def one_layer(function: Any) -> str:
    W, b = np.array([[1.0, -2.0, 0.5], [3.0, 1.0, -1.0]]), np.array([0.5, 2.0, -1.0])
    V, c = np.array([[2.0], [-1.0], [4.0]]), np.array([0.25])
    result = call(function, W.copy(), b.copy(), V.copy(), c.copy())
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Mistake("Return two things: the weights, and then the bias.")
    weights, bias = result
    expect(
        weights,
        W @ V,
        (b @ V + c, "That is the bias. Return the weights first."),
        otherwise="Multiply out `(x @ W + b) @ V`. Which two matrices does `x` meet, in turn?",
    )
    expect(
        bias,
        b @ V + c,
        (c, "The first layer's bias `b` has gone missing. It passes through `V` too."),
        (b + c, "`b` is added before the second layer, so it is multiplied by `V`."),
        (b @ V, "Nearly. The second layer adds `c` at the end."),
        otherwise="The weights are right. The bias is the score of the point x = 0.",
    )
    return "One layer gives the very same scores, so the second one added nothing."


@exercise
def diamond(weights: Any) -> str:
    W = np.asarray(weights, "float64")
    if W.shape != (2, 4):
        raise Mistake(
            "`W` needs a row for each of the 2 features, and a column for each of 4 units."
        )
    points = np.vstack([_circle(0.5), _circle(2)])
    total = np.maximum(points @ W, 0).sum(axis=1)
    if (W >= 0).all():
        raise Mistake("No unit wakes when x₁ and x₂ are both negative. Some weights must be too.")
    if total.min() < 1e-6:
        raise Mistake("One side is open: every unit sleeps there. Face one unit each way.")
    expect(
        total,
        np.abs(points).sum(axis=1),
        otherwise="It is closed, but it is not that diamond. |x₁| is relu(x₁) + relu(−x₁).",
    )
    return "Each unit guards one direction. With more of them, the diamond could be a circle."


@exercise
def feature(function: Any) -> str:
    # As on the lesson's own points, a diamond or a square fits between the rings too.
    inner, outer = np.vstack([_circle(0.3), _circle(0.9)]), np.vstack([_circle(1.3), _circle(2)])
    x1, x2 = np.vstack([inner, outer]).T
    values = np.asarray(call(function, x1.copy(), x2.copy()), "float64")
    if values.size != len(x1):
        raise Mistake("`x1` and `x2` are arrays. Return one number for each point.")
    if not np.isfinite(values).all():
        raise Mistake("Some points get NaN or infinity. Remember that x₁ and x₂ can be negative.")
    inside, outside = np.split(values.ravel(), 2)
    if inside.max() < outside.min() or inside.min() > outside.max():
        return "One threshold on that number splits the rings. The hidden layer had to learn this."
    plane = np.column_stack([x1, x2, np.ones_like(x1)])
    if np.allclose(plane @ np.linalg.lstsq(plane, values.ravel())[0], values.ravel(), atol=1e-4):
        raise Mistake("That is a weighted sum, which the straight line could already make.")
    raise Mistake("Both classes share some of those values. How far is a point from the centre?")
