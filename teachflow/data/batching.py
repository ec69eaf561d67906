"""Joins one part of several samples into one array, along a new first axis."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import shape_text
from teachflow_kernels.arrays import TEXT, Array


def stack(arrays: Sequence[Array], refusal: Callable[[str], Exception]) -> Array:
    """`refusal` makes the dialect's own error out of the problem."""
    try:
        return np.stack(arrays) if arrays[0].dtype == TEXT else np.array(arrays)
    except ValueError:
        shapes: list[Any] = [np.shape(array) for array in arrays]
        number = next(n for n, shape in enumerate(shapes) if shape != shapes[0])
        raise refusal(
            "batch stacks samples of one shape, but the first of this batch has shape "
            f"{shape_text(shapes[0])} and number {number} has {shape_text(shapes[number])}."
        ) from None
