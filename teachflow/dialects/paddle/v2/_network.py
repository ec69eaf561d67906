"""Turns layers into something that runs: each in turn appends its ops to a core Program.

Only the layers that the outputs depend on take part. Each is one operator in the views, and its
result has the layer's name. Read `trainer.py` next.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.core.grouping import Operator, within
from teachflow.core.program import Program, input
from teachflow.core.pruning import keeping, needed_for
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2._graph import Layer, Value, as_layer, as_list
from teachflow.dialects.paddle.v2._weights import Weight
from teachflow.dialects.paddle.v2.activation import Softmax


class Network:
    """Some layers, and all that they depend on, in order of creation."""

    def __init__(self, where: str, outputs: Any) -> None:
        self.outputs = [as_layer(where, thing) for thing in as_list(where, outputs)]
        found, pending = set(), list(self.outputs)
        while pending:
            if (layer := pending.pop()) not in found:
                found.add(layer)
                pending += layer.parents
        self.layers = sorted(found, key=lambda layer: layer.serial)
        self.weights: dict[str, Weight] = {}
        for weight in (weight for layer in self.layers for weight in layer.weights):
            first = self.weights.setdefault(weight.name, weight)
            if first.shape != weight.shape:
                raise ShapeError(
                    f"Two layers share the parameter {weight.name!r}, but one needs shape "
                    f"{first.shape} and the other {weight.shape}.",
                    "Give them different names, or the same sizes.",
                )

    def build(
        self, variables: Mapping[str, Parameter], training: bool
    ) -> tuple[Program, dict[Layer, Tensor]]:
        """A Program, and the tensor of each output in it."""
        values: dict[Layer, Value] = {}
        with Program() as program:
            for layer in self.layers:
                with within(operator=Operator(layer.kind, "forward", layer.name, layer.source)):
                    weights = [_shaped(variables[w.name], w.shape) for w in layer.weights]
                    values[layer] = _apply(
                        layer, [values[p] for p in layer.parents], weights, training
                    )
        outputs = {layer: values[layer].rows for layer in self.outputs}
        return keeping(program, needed_for(outputs.values(), program.nodes)), outputs


def _apply(layer: Layer, parents: list[Value], weights: list[Tensor], training: bool) -> Value:
    if layer.compute is None:
        return _declare(layer)
    scores = layer.compute(*parents, *weights)
    value = Value(layer.activation(scores), parents[0].lengths if layer.sequence else None)
    if layer.drop_rate:
        value.rows = ops.dropout(value.rows, layer.drop_rate, training, False, flags.stream)
    elif isinstance(layer.activation, Softmax):
        value.scores, scores.name = scores, f"{layer.name}.scores"
    value.rows.name = layer.name
    return value


def _declare(data: Layer) -> Value:
    shape, dtype = ([None], "int64") if data.is_id else ([None, data.size], "float32")
    lengths = input(f"{data.name}.lengths", [None], "int64") if data.sequence else None
    return Value(input(data.name, shape, dtype), lengths)


def _shaped(variable: Parameter, shape: Sequence[int]) -> Tensor:
    """A tar need not say what shape its numbers have."""
    return variable.read() if variable.shape == shape else ops.reshape(variable, shape)


def sketch(layer: Layer) -> Program:
    """The network up to this layer, for drawing."""
    network = Network("show", layer)
    blanks = {
        name: Parameter(np.zeros(weight.shape, "float32"), name)
        for name, weight in network.weights.items()
    }
    return network.build(blanks, training=True)[0]
