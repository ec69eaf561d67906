"""Turns layers into something that runs: each in turn appends its ops to a core Program.

Only the layers that the outputs depend on take part. Each is one operator in the views, and its
result has the layer's name. Read `trainer.py` next.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.grouping import Operator, within
from teachflow.core.program import Program, input
from teachflow.core.pruning import keeping, needed_for
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.dialects.paddle.v2._flags import flags
from teachflow.dialects.paddle.v2._graph import Layer, Value, as_layer, as_list
from teachflow.dialects.paddle.v2._sparse import SparseRows
from teachflow.dialects.paddle.v2._weights import Weight
from teachflow.dialects.paddle.v2.activation import Softmax
from teachflow.dialects.paddle.v2.attr import Extra
from teachflow.ops.arithmetic import clip_gradient

Variables = Mapping[str, Parameter] | None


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

    def build(self, variables: Variables = None) -> tuple[Program, dict[Layer, Value]]:
        """A Program for training, and each output in it. Without `variables`, weights are fed."""
        with Program() as program:
            values = self.apply({}, partial(_tensor, variables))
        outputs = {layer: values[layer] for layer in self.outputs}
        wanted = [x for value in outputs.values() for x in (value.rows, *value.fields.values())]
        wanted += [tensor for _, tensor in program.writes]  # batch_norm's moving averages
        return keeping(program, needed_for(wanted, program.nodes)), outputs

    def apply(
        self, given: Mapping[Layer, Value], tensor_of: Callable[[Weight], Tensor]
    ) -> dict[Layer, Value]:
        """Append the ops of every layer whose value is not `given`."""
        values = dict(given)
        for layer in (layer for layer in self.layers if layer not in given):
            operator = Operator(layer.kind, "forward", layer.name, layer.source)
            with within(operator=operator):
                weights = list(map(tensor_of, layer.weights))
                values[layer] = _apply(layer, [values[p] for p in layer.parents], weights)
        return values


def _apply(layer: Layer, parents: list[Value], weights: list[Tensor]) -> Value:
    if layer.kind == "data":
        return declared(layer, sparse=bool(layer.sparse))
    if layer.compute is None:
        raise UsageError(
            f"{layer.name!r} has a value only inside the step of its recurrent_group.",
            "Use the layer that recurrent_group returned.",
        )
    result = layer.compute(*parents, *weights)
    value = result if isinstance(result, Value) else Value(result)
    scores, value.lengths = value.rows, parents[0].lengths if layer.sequence else None
    value.rows = layer.activation(scores, value.lengths)
    if layer.extra.drop_rate:
        value.rows = ops.dropout(value.rows, layer.extra.drop_rate, True, False, flags.stream)
    if layer.extra.error_clipping_threshold:
        value.rows = clip_gradient(value.rows, limit=layer.extra.error_clipping_threshold)
    if isinstance(layer.activation, Softmax) and layer.extra == Extra():
        value.scores, scores.name = scores, f"{layer.name}.scores"
    value.rows.name, value.rows.alias = layer.name, layer.label
    return value


def declared(data: Layer, sparse: bool = False) -> Value:
    shape, dtype = ([None], "int64") if data.is_id else ([None, data.size], "float32")
    lengths = input(f"{data.name}.lengths", [None], "int64") if data.sequence else None
    if sparse:  # `build` drops the dense rows if no layer reads them
        entries = SparseRows.fed(data.name)
        rows = entries.dense(data.size)
        rows.name = data.name
        return Value(rows, lengths, sparse=entries)
    return Value(input(data.name, shape, dtype), lengths)


def _tensor(variables: Variables, weight: Weight) -> Tensor:
    if variables is None:
        return input(weight.name, weight.shape)
    variable = variables[weight.name]  # a tar need not say what shape its numbers have
    return variable.read() if variable.shape == weight.shape else variable.reshape(weight.shape)


def sketch(layer: Layer) -> Program:
    """The network up to this layer, for drawing."""
    network = Network("show", layer)
    blanks = {
        name: Parameter(np.zeros(weight.shape, "float32"), name)
        for name, weight in network.weights.items()
    }
    return network.build(blanks)[0]
