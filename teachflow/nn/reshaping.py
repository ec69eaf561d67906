"""Layers that change no number: they give their input another shape, or pass it on."""

import math
from collections.abc import Sequence
from typing import Any

from teachflow import ops
from teachflow.core.errors import shape_text
from teachflow.core.tensor import Tensor
from teachflow.nn.layer import Layer
from teachflow.nn.module import Module
from teachflow.ops import dynamic
from teachflow.ops.shapes import checked_axis


class Identity(Module):
    """Its input. It can take the place of any layer, so it accepts any settings."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def forward(self, input: Any) -> Any:
        return input


class Flatten(Layer):
    """The axes from `start_dim` to `end_dim` as one. Unless told, each sample becomes a row."""

    _shown = "start_dim end_dim"

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        self.start_dim, self.end_dim = start_dim, end_dim

    def forward(self, input: Tensor) -> Tensor:
        start, end = (checked_axis(axis, input.ndim) for axis in (self.start_dim, self.end_dim))
        if start > end:
            problem = f"in {shape_text(input.shape)}, start_dim comes after end_dim."
            raise self._misfit(input, problem, "Axes count from 0, or back from -1.")
        joined: Any = input.shape[start : end + 1]
        return _replacing(input, start, end, [-1 if None in joined else math.prod(joined)])


class Unflatten(Layer):
    """The axis `dim` as several, of these sizes. One of them may be -1."""

    _shown = "dim unflattened_size"

    def __init__(self, dim: int, unflattened_size: Sequence[int]) -> None:
        self.dim, self.unflattened_size = dim, unflattened_size

    def forward(self, input: Tensor) -> Tensor:
        axis = checked_axis(self.dim, input.ndim)
        return _replacing(input, axis, axis, self.unflattened_size)


def _replacing(x: Tensor, first: int, last: int, sizes: Sequence[int]) -> Tensor:
    """With these sizes in place of the axes from `first` to `last`."""
    after = x.shape[last + 1 :]
    if None not in after:
        return ops.reshape(x, [None] * first + [*sizes, *after])  # None keeps a size
    now, known = dynamic.sizes_of(x), [None if size == -1 else size for size in sizes]
    shape = [*now[:first], *sizes, *now[last + 1 :]]
    return dynamic.reshape(x, shape, known=(*x.shape[:first], *known, *after))
