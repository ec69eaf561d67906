"""A Keras weight: a tf.Variable with a path, which can be frozen, penalized and constrained."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.mode import Stack
from teachflow.core.program import outside_blocks
from teachflow.core.tape import tapes
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.dtypes import core_dtype
from teachflow.dialects.tensorflow.keras._settings import find
from teachflow.watching.losses import unobserved

# While a file is loaded, a function that is told of each weight's bytes, and may refuse them.
allowances: Stack[Callable[[int], None]] = Stack("allowances")


class Weight(Variable):
    regularizer: Any = None
    constraint: Any = None
    path = ""
    _learns = True  # unless it is frozen. A running mean never does

    @property
    def trainable(self) -> bool:
        return self._cell.trainable

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        self._cell.trainable = bool(trainable)
        self._cell.store(self._cell.load())  # whose role the views show

    def __repr__(self) -> str:
        facts = f"path={self.path}, shape={self.shape}, dtype={self.dtype.name}"
        return f"<Variable {facts}, value={self._cell.numpy()}>"


def new_weight(
    owner: str, name: Any, shape: Any, initializer: Any, dtype: Any, trainable: bool = False
) -> Weight:
    sizes: Any = tuple(TensorShape(() if shape is None else shape))
    if None in sizes:
        raise UsageError(
            f"The weight {name!r} of {owner} cannot have the shape {sizes}.",
            "Give the input a fixed size along each axis that this layer has weights for.",
        )
    with outside_blocks(), tapes.emptied(), unobserved():
        if allowances.get():  # the values are in the file
            allowances.get()[-1](math.prod(sizes) * core_dtype(dtype).itemsize)
            start = np.zeros(sizes)
        else:
            start = find(initializer, "initializers")(sizes, dtype=dtype)
        name = name or "variable"
        weight = Weight(unwrap(start, dtype), trainable, name=f"{owner}/{name}")
    weight.name, weight.path, weight._learns = name, f"{owner}/{name}", trainable
    return weight
