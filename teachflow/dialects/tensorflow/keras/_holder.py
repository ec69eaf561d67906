"""The half of a Keras layer that holds things: weights, inner layers, losses and metrics."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from teachflow.core.errors import (
    UsageError,
)
from teachflow.dialects.tensorflow._module import leaves_by_path
from teachflow.dialects.tensorflow._variable import Variable
from teachflow.dialects.tensorflow.keras._settings import Configurable, dtype_name, find
from teachflow.dialects.tensorflow.keras._symbolic import (
    Node,
)
from teachflow.dialects.tensorflow.keras._weights import Weight, new_weight
from teachflow.dialects.tensorflow.keras.metrics import Metric
from teachflow.nn.state import load_values
from teachflow.nn.tree import Tree


@dataclass
class Record:
    """What Keras keeps about a layer, apart from the attributes that its author chooses."""

    weights: list[Weight] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    states: list[Weight] = field(default_factory=list)  # of a stateful recurrent layer
    losses: list[Any] = field(default_factory=list)
    call: int = 0  # the outermost one that the losses are from
    is_building: bool = False
    built_for: dict[str, Any] = field(default_factory=dict)  # the shapes that `build` was given
    shapes: Any = None  # of the first call's inputs and outputs
    declared: Any = None  # Keras 2's input_shape=, with the batch
    starts: Any = None  # Keras 2's weights=


class Holder(Configurable, Tree):
    name: Any = None
    built = False

    _weight_type = Variable
    _record: Record
    _trainable: bool
    _dtype: str

    def add_weight(
        self,
        *args: Any,
        shape: Any = None,
        initializer: Any = None,
        dtype: Any = None,
        trainable: bool = True,
        regularizer: Any = None,
        constraint: Any = None,
        name: str | None = None,
    ) -> Weight:
        """By position it takes the shape, the initializer and the dtype, or first a name."""
        if args and isinstance(args[0], str):
            name, args = args[0], args[1:]
        shape, initializer, dtype = *args, *(shape, initializer, dtype)[len(args) :]
        dtype = dtype_name(dtype or self.dtype)
        initializer = initializer or ("glorot_uniform" if "float" in dtype else "zeros")
        weight = new_weight(self.name, name, shape, initializer, dtype, trainable)
        weight.regularizer = find(regularizer, "regularizers")
        weight.constraint = find(constraint, "constraints")
        weight.trainable = trainable and self.trainable
        self._record.weights.append(weight)
        return weight

    add_variable = add_weight

    def _add(self, name: str, shape: Any, kind: str = "", trainable: bool = True) -> Weight:
        """A weight whose settings are named after its kind, as in `bias_initializer`."""
        aspects = "initializer", "regularizer", "constraint"
        given = {aspect: getattr(self, f"{kind or name}_{aspect}", None) for aspect in aspects}
        return self.add_weight(name, shape, trainable=trainable, **given)

    def _own_attributes(self) -> Iterator[tuple[str, Any]]:
        for name, value in vars(self).items():
            if isinstance(value, _PARTS):
                yield name, value
            elif isinstance(value, list | tuple | dict) and name not in _NO_PARTS:
                yield from leaves_by_path(name, value, in_order=True)

    def _own_weights(self) -> list[tuple[str, Any]]:
        """In Keras's order: first those that learn."""
        found = {id(w): (w.name, w) for w in self._record.weights}
        found |= {id(w): (name, w) for name, w in super()._own_weights() if id(w) not in found}
        return sorted(found.values(), key=lambda item: not getattr(item[1], "_learns", True))

    @property
    def weights(self) -> list[Any]:
        return [weight for _, weight in self._walk_weights()]

    @property
    def trainable_weights(self) -> list[Any]:
        return [weight for weight, learns in self._weights_that_learn() if learns]

    @property
    def non_trainable_weights(self) -> list[Any]:
        return [weight for weight, learns in self._weights_that_learn() if not learns]

    def _weights_that_learn(self) -> Iterable[tuple[Any, bool]]:
        """Each weight, and whether. A plain tf.Variable is frozen with the layer that holds it."""
        found: dict[int, tuple[Any, bool]] = {}
        for _, part in self._walk_modules():
            for _, weight in part._own_weights():
                is_free = isinstance(weight, Weight) or getattr(part, "trainable", True)
                found.setdefault(
                    id(weight), (weight, weight.trainable and is_free and self.trainable)
                )
        return found.values()

    variables, trainable_variables = weights, trainable_weights
    non_trainable_variables = non_trainable_weights

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, trainable: bool) -> None:
        for layer in self._layers_within():
            layer._trainable = bool(trainable)
            for weight in layer._record.weights:
                weight.trainable = trainable and weight._learns

    def _layers_within(self) -> list[Any]:
        return [part for _, part in self._walk_modules() if isinstance(part, Holder)]

    @property
    def losses(self) -> list[Any]:
        """What `add_loss` was given in the latest call, and the penalties of the weights."""
        records = [layer._record for layer in self._layers_within()]
        added = [x for record in records if record.call >= records[0].call for x in record.losses]
        weights = [w for record in records for w in record.weights if w.regularizer and w.trainable]
        return added + [weight.regularizer(weight) for weight in weights]

    @property
    def metrics(self) -> list[Metric]:
        parts = [x for layer in self._layers_within() for _, x in layer._own_attributes()]
        return [part for part in parts if isinstance(part, Metric)]

    def get_weights(self) -> list[Any]:
        return [weight._cell.numpy() for weight in self.weights]

    def set_weights(self, weights: Any) -> None:
        own = self.weights
        if len(weights) != len(own):
            fix = "Give what get_weights gives." if self.built else "Call or build the layer first."
            raise UsageError(f"{self.name} has {len(own)} weights, but got {len(weights)}.", fix)
        load_values((w._cell.name, w._cell, np.asarray(x)) for w, x in zip(own, weights))

    def count_params(self) -> int:
        self._require_built(self.built)
        return sum(math.prod(weight.shape) for weight in self.weights)

    def _require_built(self, is_built: Any) -> None:
        if not is_built:
            raise UsageError(f"{self.name} has no weights yet.", "Call it, or start with an Input.")

    @property
    def dtype(self) -> str:
        return self._dtype

    compute_dtype = variable_dtype = dtype


_PARTS = Tree, Variable, Metric
_NO_PARTS = "_arguments", "vocabulary"
