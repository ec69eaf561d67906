"""The checks of the lesson "A curved boundary"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting
from teachflow_widgets.numbers import Array


def _circle(radius: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return np.array(radius * np.column_stack([np.cos(angles), np.sin(angles)]), "float32")


@exercise
def one_layer(function: Any) -> str:
    W, b = np.array([[1.0, -2.0, 0.5], [3.0, 1.0, -1.0]]), np.array([0.5, 2.0, -1.0])
    V, c = np.array([[2.0], [-1.0], [4.0]]), np.array([0.25])
    with hinting(ValueError, "broadcast", "The shapes do not fit. Use `@`, and not `*`."):
        result = call(function, W.copy(), b.copy(), V.copy(), c.copy())
    if not isinstance(result, tuple | list) or len(result) != 2:
        raise Mistake("Return two things: the weights, and then the bias.")
    weights, bias = result
    expect(
        weights,
        W @ V,
        (b @ V + c, "That is the bias. Return the weights first."),
        otherwise="Multiply out `(x @ W + b) @ V`. Which two matrices multiply `x`?",
    )
    expect(
        bias,
        b @ V + c,
        (c, "The first layer's bias `b` is missing. It is multiplied by `V` too."),
        (b + c, "`b` is added before the second layer, so it is multiplied by `V`."),
        (b @ V, "Nearly. The second layer adds `c` at the end."),
        otherwise="The weights are right. The bias is the score of the point x = 0.",
    )
    return "One layer gives the same scores, so the second one added nothing."


@exercise
def diamond(weights: Any) -> str:
    shape = "`W` needs a row for each of the 2 features, and a column for each of 4 units."
    with hinting(ValueError, "sequence", shape):
        W = np.asarray(weights, "float64")
    if W.shape != (2, 4):
        raise Mistake(shape)
    points = np.vstack([_circle(0.5), _circle(2)])
    total = np.maximum(points @ W, 0).sum(axis=1)
    if (W >= 0).all():
        raise Mistake("All units are 0 where x₁ and x₂ are negative. Use negative weights too.")
    if total.min() < 1e-6:
        raise Mistake("One side is open: all units are 0 there. Use one for each direction.")
    expect(
        total,
        np.abs(points).sum(axis=1),
        otherwise="It is closed, but it is not that diamond. |x₁| is relu(x₁) + relu(−x₁).",
    )
    return "Each unit grows in one direction. With more units, the boundary could be nearly round."


@exercise
def feature(function: Any) -> str:
    # As on the lesson's own points, a diamond or a square fits between the rings too.
    inner, outer = np.vstack([_circle(0.3), _circle(0.9)]), np.vstack([_circle(1.3), _circle(2)])
    x1, x2 = np.vstack([inner, outer]).T
    arrays = "`x1` and `x2` are arrays. Use NumPy's functions, such as `np.sqrt` and `np.maximum`."
    with hinting(ValueError, "truth value", arrays), hinting(TypeError, "Python scalars", arrays):
        values = np.asarray(call(function, x1.copy(), x2.copy()), "float64")
    if values.size != len(x1):
        raise Mistake("`x1` and `x2` are arrays. Return one number for each point.")
    if not np.isfinite(values).all():
        raise Mistake("Some points get NaN or infinity. Remember that x₁ and x₂ can be negative.")
    inside, outside = np.split(values.ravel(), 2)
    if inside.max() < outside.min() or inside.min() > outside.max():
        return "One threshold on that number separates the rings, so no hidden layer is needed."
    plane = np.column_stack([x1, x2, np.ones_like(x1)])
    if np.allclose(plane @ np.linalg.lstsq(plane, values.ravel())[0], values.ravel(), atol=1e-4):
        raise Mistake("That is a weighted sum, which the straight line could already make.")
    raise Mistake("The two classes' values overlap. How far is a point from the centre?")
