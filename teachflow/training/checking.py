"""Checking a gradient against finite differences."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import TeachflowError, WrongTypeError
from teachflow.core.literals import as_tensor
from teachflow.core.tensor import Tensor, to_array
from teachflow.training.gradients import grad


class GradientMismatch(TeachflowError, AssertionError):
    """A gradient disagrees with finite differences."""


def check_gradient(f: Callable[..., Any], *inputs: Any, tolerance: float = 1e-4) -> bool:
    """Compare the gradients of `f` at these inputs with finite differences, element by element.

    It returns True, or raises an error that shows the element that is furthest off. It computes in
    float64, and takes inputs of another kind, such as an array of indices, as fixed.
    """
    arrays = [to_array(x, None if hasattr(x, "dtype") else "float64") for x in inputs]
    arrays = [a.astype("float64") if a.dtype.kind == "f" else a for a in arrays]
    positions = [i for i, array in enumerate(arrays) if array.dtype.kind == "f"]
    if not positions:
        raise WrongTypeError(
            "check_gradient needs an input of floats.", "check_gradient(f, [0.5, 2.0])."
        )

    def score(*tensors: Tensor, weighted: bool) -> Tensor:
        out = as_tensor(f(*tensors))
        weights = np.random.default_rng(0).uniform(0.5, 1.5, np.shape(out.array))
        return ops.sum(out * weights if weighted else out)

    # The plain sum gives numbers that one can check by hand. In it, errors may cancel, though.
    for weighted in (False, True):
        _compare(partial(score, weighted=weighted), arrays, positions, tolerance)
    return True


def _compare(
    score: Callable[..., Tensor], arrays: list[Any], positions: list[int], tolerance: float
) -> None:
    for position, gradient in zip(positions, grad(score, positions)(*map(Tensor, arrays))):
        claimed, measured = gradient.numpy(), _slopes(score, arrays, position)
        error = np.abs(claimed - measured) / np.maximum(np.abs(measured), 1)
        if not (error <= tolerance).all():
            worst = tuple(map(int, np.unravel_index(error.argmax(), error.shape)))
            element = f"element {list(worst)}, which is " if worst else ""
            raise GradientMismatch(
                f"The gradient of input {position} is wrong at {element}"
                f"{arrays[position][worst]:.6g}: the rule "
                f"gives {claimed[worst]:.6g}, but a finite difference gives {measured[worst]:.6g}.",
                "Check the derivative, and that it is multiplied by the incoming gradient.",
            )


def _slopes(score: Callable[..., Tensor], arrays: list[Any], position: int) -> Any:
    array, epsilon = arrays[position], 1e-6
    slopes = np.zeros_like(array)
    for element in np.ndindex(array.shape):
        centre, scores = array[element], []
        for value in (centre + epsilon, centre - epsilon):
            array[element] = value
            scores.append(float(score(*map(Tensor, arrays))))
        array[element] = centre
        slopes[element] = (scores[0] - scores[1]) / (2 * epsilon)
    return slopes
