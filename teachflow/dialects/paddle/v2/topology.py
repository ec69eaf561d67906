"""A network apart from its parameters, to print, or to save for `Inference(fileobj=...)`.

v2 pickles a description of its layers. Here the file holds the Program that they become.
"""

import json
from typing import Any, NamedTuple

from teachflow.core.program import Program
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle.v2._graph import Layer, as_list, layers
from teachflow.dialects.paddle.v2._network import Network, Variables
from teachflow.dialects.paddle.v2._tar import binary, name_of
from teachflow.dialects.paddle.v2._weights import Weight
from teachflow.dialects.paddle.v2.attr import Param
from teachflow.dialects.paddle.v2.data_type import InputType
from teachflow.files import programs
from teachflow.files.reading import MODEL, parsing
from teachflow.files.streams import read_up_to

__all__ = ["Topology"]


class Predictor(NamedTuple):
    program: Program
    layers: list[Layer]  # at least the data layers
    fields: dict[str, dict[str, str]]  # for each output layer, each field's tensor, by name
    weights: dict[str, Weight]


def predictor(network: Network, variables: Variables) -> Predictor:
    program, values = network.build(variables)
    fields = {}
    for layer, value in values.items():
        tensors = {"id" if layer.is_id else "value": value.rows, **value.fields}
        fields[layer.name] = {field: tensor.name for field, tensor in tensors.items()}
    return Predictor(program.clone(for_test=True), network.layers, fields, network.weights)


def read_predictor(fileobj: Any) -> Predictor:
    with parsing(name_of(fileobj), "a topology that teachflow saved (v2's own is a pickle)"):
        content = read_up_to(binary(fileobj, "readable", "rb"), MODEL.size)
        program, notes = programs.from_bytes(bytes(content), name_of(fileobj))
        data = [data_layer(name, InputType(*type)) for name, type in notes["data"]]
        weights = {name: Weight(name, tuple(shape), Param()) for name, shape in notes["weights"]}
        return Predictor(program, data, {name: dict(x) for name, x in notes["fields"]}, weights)


def data_layer(name: str, type: InputType) -> Layer:
    layer = Layer(name, "data", [], type.dim, None, is_id=type.is_id, sparse=type.sparse)
    layer.sequence = name if type.is_sequence else None
    return layer


class Topology:
    """These layers, and all that they depend on."""

    def __init__(self, layers: Any, extra_layers: Any = None) -> None:
        extra = as_list("extra_layers", extra_layers) if extra_layers else []
        self._network = Network("Topology", as_list("Topology", layers) + extra)
        self.layers = self._network.outputs

    def proto(self) -> "Topology":
        """It prints as a list of the layers and the parameters."""
        return self

    def get_layer(self, name: str) -> Layer | None:
        return layers.get(name)

    def data_layers(self) -> dict[str, Layer]:
        return {layer.name: layer for layer in self._network.layers if layer.kind == "data"}

    def data_type(self) -> list[tuple[str, InputType]]:
        data = self.data_layers().items()
        return [(name, InputType(x.size, x.is_id, bool(x.sequence), x.sparse)) for name, x in data]

    def serialize_for_inference(self, stream: Any) -> None:
        program, _, fields, weights = predictor(self._network, None)
        shapes = [(name, weight.shape) for name, weight in weights.items()]
        notes = {"data": self.data_type(), "fields": list(fields.items()), "weights": shapes}
        binary(stream, "writable", "wb").write(programs.to_bytes(program, notes))

    def __repr__(self) -> str:
        lines = []
        for layer in self._network.layers:
            inputs = " ".join(f"inputs: {json.dumps(x.name)}" for x in layer.parents)
            described = f'type: "{layer.kind}" size: {layer.size} {inputs}'.strip()
            lines.append(f"layers {{ name: {json.dumps(layer.name)} {described} }}")
        for name, weight in self._network.weights.items():
            lines.append(f"parameters {{ name: {json.dumps(name)} dims: {list(weight.shape)} }}")
        return "\n".join(lines)

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Topology", name)


def parse_network(output_layers: Any, extra_layers: Any = None) -> Topology:
    """The network that leads to these layers, for printing."""
    return Topology(output_layers, extra_layers)


publish(globals())
