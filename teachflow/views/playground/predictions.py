"""Draws a model by its predictions for the data, and for every point of a line or a grid."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.journal import undone
from teachflow.core.tensor import to_array
from teachflow.nn.module import Module
from teachflow.watching.losses import unobserved
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.fit import draw_boundary, draw_line, span
from teachflow_widgets.numbers import Array

POINTS_ON_A_LINE, POINTS_ON_A_SIDE = 200, 60


class Fit:
    """A model's predictions, over data with one or two features."""

    def __init__(self, predict: Callable[[Any], object], x: Any, y: Any) -> None:
        if not callable(predict):
            raise WrongTypeError(
                f"predict must be a function, not a {type(predict).__name__}.",
                "Write playground(step, predict, x, y), with no brackets after predict.",
            )
        self._predict, self._like = predict, to_array(x)
        self._x, self._y = _checked(self._like, np.atleast_1d(to_array(y)))
        if self._x.shape[1] == 1:
            self._probes = np.linspace(*span(self._x), POINTS_ON_A_LINE)[:, None]
        else:
            sides = [np.linspace(*span(feature), POINTS_ON_A_SIDE) for feature in self._x.T]
            self._probes = np.stack(np.meshgrid(*sides), axis=-1).reshape(-1, 2)

    def draw(self) -> Drawing:
        with unobserved(), undone():  # dropout or batch norm must not disturb the training
            if isinstance(self._predict, Module):
                self._predict.eval()
            everywhere, at_data = self._ask(self._probes), self._ask(self._x)
        if self._x.shape[1] == 1:
            line = everywhere[:, 0] if everywhere.shape[1] == 1 else everywhere.argmax(axis=1)
            return draw_line(self._x[:, 0], self._y, line)
        grid = everywhere.reshape(POINTS_ON_A_SIDE, POINTS_ON_A_SIDE, -1)
        return draw_boundary(self._x, self._y, at_data, grid)

    def _ask(self, points: Array) -> Array:
        """A row of predictions for each point. The model gets them in the form of its own data."""
        dtype = self._like.dtype if self._like.dtype.kind == "f" else "float32"
        result = self._predict(points.reshape(-1, *self._like.shape[1:]).astype(dtype))
        if isinstance(result, list | tuple) and len(result) == 1:  # as an Executor gives it
            [result] = result
        if result is None:
            raise UsageError("predict returned nothing.", "End it with `return`.")
        answers: Array = to_array(result)
        if answers.shape[:1] != (len(points),) or answers.size == 0:
            raise ShapeError(
                f"predict was given {len(points):,} points, and returned "
                f"{shape_text(answers.shape)}.",
                "Return a prediction for each row of its argument, not of the training data.",
            )
        answers = answers.reshape(len(points), -1).astype("float64")
        if answers.shape[1] > 1 and not np.isin(self._y, np.arange(answers.shape[1])).all():
            raise ShapeError(
                f"predict gives {answers.shape[1]} scores for each point, so y must hold class "
                f"numbers from 0 to {answers.shape[1] - 1}.",
                "Return one prediction for each point, or one score for each class.",
            )
        return answers


def _checked(x: Array, y: Array) -> tuple[Array, Array]:
    """A row of features and one number for each sample. One-hot rows become class numbers."""
    if x.size == 0 or x.shape[1:] not in [(), (1,), (2,)] or x.ndim == 0:
        raise ShapeError(
            f"The playground draws rows of one or two features, but x is {shape_text(x.shape)}.",
            "Write playground(step) to watch the loss alone.",
        )
    if y.ndim == 2 and y.shape[1] > 1 and np.isin(y, (0, 1)).all() and (y.sum(axis=1) == 1).all():
        y = y.argmax(axis=1)
    if len(y) != len(x) or y.size != len(x):
        raise ShapeError(
            f"x has {len(x):,} rows, but y is {shape_text(y.shape)}.",
            "Give one number or class for each row of x.",
        )
    if not (np.isfinite(x).all() and np.isfinite(y).all()):
        raise UsageError("x or y holds NaN or infinity.", "Leave those rows out.")
    return x.reshape(len(x), -1).astype("float64"), y.ravel().astype("float64")
