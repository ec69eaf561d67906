"""Refuses an answer whose numbers are right, but which could not be trained."""

from collections.abc import Sequence
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.notebook.exercises import Mistake, hinting
from teachflow.training.gradients import gradients

_CUT = (
    "The numbers are right, but no gradient gets back through them, so this could not train. "
    "Use `flow.ops`, not NumPy, and no `.numpy()` or `.item()`."
)


def expect_gradients(result: Any, parameters: Sequence[Any]) -> None:
    """Differentiate the result. Each parameter must get a gradient that is not all zeros."""
    if not isinstance(result, Tensor):
        raise Mistake(_CUT)
    with hinting(UsageError, "", _CUT):
        found = gradients((result**2).sum(), parameters)
    if not all(gradient.numpy().any() for gradient in found):
        raise Mistake(_CUT)
