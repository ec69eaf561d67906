"""A Network as the plain data that Keras saves, and back."""

from collections import defaultdict
from typing import Any

from teachflow.core.errors import UsageError
from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import families, find, serialize
from teachflow.dialects.tensorflow.keras._symbolic import KerasTensor, Network, symbols_in
from teachflow.dialects.tensorflow.keras.layers._core import Operation
from teachflow.graphs.nests import leaves, map_structure


def to_config(network: Network) -> dict[str, Any]:
    calls = network.calls()

    def place(x: KerasTensor, at_an_end: bool = False) -> list[Any]:
        layer = x._node.layer
        call = calls[layer].index(x._node) + (at_an_end and _counts_itself(layer))
        return [layer.name, call, x._number]

    def plain(x: Any) -> Any:
        if isinstance(x, slice):
            return {
                "class_name": "__slice__",
                "config": {"start": x.start, "stop": x.stop, "step": x.step},
            }
        if not isinstance(x, KerasTensor):
            return {"class_name": "__ellipsis__", "config": {}} if x is ... else serialize(x)
        facts = {"shape": x.shape, "dtype": x.dtype, "keras_history": place(x)}
        return {"class_name": "__keras_tensor__", "config": facts}

    def described(layer: Layer) -> dict[str, Any]:
        nodes = [{"args": n.args, "kwargs": n.kwargs} for n in calls[layer] if n.inputs]
        data = layer._as_data() if isinstance(layer, Operation) else serialize(layer)
        return data | {"name": layer.name, "inbound_nodes": map_structure(plain, nodes)}

    ends = map_structure(lambda x: place(x, True), [network.inputs, network.outputs])
    layers = list(map(described, network.layers))
    return {"layers": layers, "input_layers": ends[0], "output_layers": ends[1]}


def _counts_itself(layer: Any) -> bool:
    """Where a file lists a model's outputs, the calls of a functional model count from 1."""
    return type(layer) is not families["models"]["Sequential"] and bool(vars(layer).get("_network"))


def layer_from(data: dict[str, Any]) -> Layer:
    if str(data.get("module")).startswith(("keras.src.ops", "teachflow")):
        return Operation._from_data(data)
    layer = find(data, "layers", "models")
    if not isinstance(layer, Layer):
        raise UsageError(f"{data['class_name']!r:.60} is no layer.")
    return layer


def from_config(config: dict[str, Any]) -> list[Any]:
    """The inputs and the outputs."""
    layers = {data["name"]: layer_from(data) for data in config["layers"]}
    waiting = [(data["name"], call) for data in config["layers"] for call in data["inbound_nodes"]]
    results: dict[str, list[Any]] = defaultdict(list)
    for name, layer in layers.items():
        results[name] += [node.outputs for node in layer._record.nodes if not node.inputs]

    def revived(x: Any) -> Any:
        kind = x.get("class_name") if isinstance(x, dict) else None
        if kind == "__keras_tensor__":
            name, call, number = x["config"]["keras_history"]
            return leaves(results[name][call])[number]
        if kind in ("__slice__", "__ellipsis__"):
            return slice(*map(x["config"].get, ["start", "stop", "step"])) if x["config"] else ...
        if kind in ("__tuple__", "__numpy__", "__tensor__"):
            return revived(x["config"]["value"])
        if isinstance(x, dict):
            return {key: revived(part) for key, part in x.items()}
        return list(map(revived, x)) if isinstance(x, list | tuple) else x

    while waiting:  # a shared layer's later calls may need layers that are listed after it
        later: list[Any] = []
        stalled = set()
        for name, call in waiting:
            try:
                given = None if name in stalled else revived(call)
            except IndexError:
                given = None
            if given is None:
                stalled.add(name)
                later.append((name, call))
            elif not symbols_in(given):  # it would compute now
                raise UsageError(f"The layer {name!r:.60} is called on no tensor.")
            else:
                results[name].append(layers[name](*given["args"], **given["kwargs"]))
        if len(later) == len(waiting):
            raise UsageError("The model's layers depend on each other in a circle.")
        waiting = later

    def end(x: Any) -> Any:
        if isinstance(x, dict):
            return {key: end(part) for key, part in x.items()}
        if not isinstance(x[0], str):
            return list(map(end, x))
        return leaves(results[x[0]][x[1] - _counts_itself(layers[x[0]])])[x[2]]

    return [end(config["input_layers"]), end(config["output_layers"])]
