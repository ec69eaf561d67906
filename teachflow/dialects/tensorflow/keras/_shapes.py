"""Nests of shapes, as a layer's `build` is given them and as a file keeps them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from teachflow.core.mode import Stack
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import TensorLike
from teachflow.dialects.tensorflow.keras._symbolic import (
    KerasTensor,
)
from teachflow.graphs.nests import map_structure

batches_vary: Stack[bool] = Stack("batches_vary")  # then the first axis is noted as None


class _Shape(tuple[Any, ...]):
    """Keras 2 gave `build` a TensorShape."""

    def as_list(self) -> list[Any]:
        return list(self)


def shapes_of(nest: Any) -> Any:
    def shape(x: Any) -> Any:
        if not isinstance(x, TensorLike):
            return None
        sizes = list(x.shape)
        return _Shape([None, *sizes[1:]] if sizes and batches_vary.innermost(False) else sizes)

    return map_structure(shape, nest)


def _is_shape(nest: Any) -> bool:
    is_list = isinstance(nest, list | tuple | TensorShape)
    return is_list and all(size is None or isinstance(size, int | np.integer) for size in nest)


def flat_shapes(shapes: Any) -> Iterator[Any]:
    if isinstance(shapes, _Shape):
        yield tuple(shapes)
    elif shapes:
        for part in shapes.values() if isinstance(shapes, dict) else shapes:
            yield from flat_shapes(part)


def symbols_for(shapes: Any, dtype: str) -> Any:
    """KerasTensors for a shape, or for a nest of shapes."""
    if _is_shape(shapes):
        return KerasTensor(shapes, dtype)
    if isinstance(shapes, dict):
        return {key: symbols_for(shape, dtype) for key, shape in shapes.items()}
    return [symbols_for(shape, dtype) for shape in shapes]
