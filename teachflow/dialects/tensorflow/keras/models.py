"""`keras.Model` and `keras.Sequential`. A model is a layer that can be trained and saved."""

import json
from contextlib import suppress
from typing import Any

from teachflow.core.errors import (
    ShapeError,
    TeachflowError,
    UnsupportedName,
    UsageError,
    WrongTypeError,
    suggestion,
)
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._tensor import TensorLike, wrap
from teachflow.dialects.tensorflow.keras import _files, _network_config
from teachflow.dialects.tensorflow.keras._exporting import export
from teachflow.dialects.tensorflow.keras._files import load_model, save_model  # noqa: F401
from teachflow.dialects.tensorflow.keras._layer import Layer
from teachflow.dialects.tensorflow.keras._settings import (
    custom_object_scope,
    find,
    numbered,
    publish_family,
    revived,
    serialize,
)
from teachflow.dialects.tensorflow.keras._shapes import shapes_of, symbols_for
from teachflow.dialects.tensorflow.keras._summary import summary
from teachflow.dialects.tensorflow.keras._symbolic import KerasTensor, Network, alone, sketch
from teachflow.dialects.tensorflow.keras._tensors import floats, mask_of, on_core, to_tensors
from teachflow.dialects.tensorflow.keras._training import Trainer
from teachflow.dialects.tensorflow.keras.layers._core import Input, InputLayer, Operation
from teachflow.graphs.nests import leaves, map_structure
from teachflow.nn.instances import is_ours
from teachflow.ops.shapes import differ


class Model(Trainer):
    """Write `Model(inputs, outputs)`, or a subclass that has `call`."""

    _network: Network | None = None
    _with_losses: Network | None = None  # whose outputs are those of `_network`, and added losses
    summary, save, export = summary, save_model, export
    save_weights, load_weights = _files.save_weights, _files.load_weights

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        is_plain = cls is Model and (args or "inputs" in kwargs)
        return super().__new__(Functional if is_plain else cls, *args, **kwargs)

    def __init__(self, inputs: Any = None, outputs: Any = None, name: Any = None, **more: Any):
        super().__init__(name=name, **more)
        if inputs is not None or outputs is not None:
            network = Network(inputs, outputs)
            if any(x._node.inputs for x in leaves(inputs)):  # it starts in the middle of another
                fresh = _inputs_like(inputs)
                network = Network(fresh, network.run(leaves(fresh)))
            _require_own_names(network.layers)
            self._network, self.built = network, True

    def build(self, input_shape: Any) -> None:
        """Called by itself, it makes the layers' weights for this shape."""
        if is_ours(type(self).build) and not self._record.built_for:
            self.built = True
            try:
                sketch(self, symbols_for(input_shape, self._input_dtype))
            except BaseException:
                self.built = False
                raise

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if not self._network:
            return super().call()
        if not self._with_losses:
            return self._network.run(self._fitted(inputs, mask))
        outputs, *losses = self._with_losses.run(self._fitted(inputs, mask))
        self.add_loss(losses)
        return alone(outputs)

    def add_loss(self, loss: Any) -> None:
        """As in Keras 2, it may be a KerasTensor that is computed from the model's inputs."""
        if not (self._network and isinstance(loss, KerasTensor)):
            return super().add_loss(loss)
        ends = self._with_losses.outputs if self._with_losses else [self._network.outputs]
        self._with_losses = Network(self._network.inputs, [*ends, loss])

    def _fitted(self, inputs: Any, mask: Any = None) -> list[Any]:
        """In the order, dtypes and numbers of axes that the Inputs have."""
        declared = self._connected().inputs
        symbols = leaves(declared)
        if isinstance(inputs, dict):
            keys = sorted(declared) if isinstance(declared, dict) else [x.name for x in symbols]
            if absent := [key for key in keys if key not in inputs]:
                raise UsageError(f"The inputs have no {absent[0]!r}.", f"They have {[*inputs]}.")
            inputs = [to_tensors(inputs[key], None) for key in keys]
        if len(given := leaves(inputs)) != len(symbols):
            fix = "A list stands for several inputs. Make one array of a batch, with np.array."
            raise UsageError(f"{self.name} has {len(symbols)} inputs, but got {len(given)}.", fix)
        fitted = list(map(self._like, given, symbols))
        for x, before, own in zip(fitted, given, leaves(mask, True) + [None] * len(given)):
            vars(x)["_keras_mask"] = mask_of(before) if own is None else own
        return fitted

    def _like(self, x: Any, symbol: KerasTensor) -> Any:
        x, shape = x if isinstance(x, TensorLike) else wrap(floats(x)), symbol.shape
        if x.dtype != symbol.dtype and "string" not in (x.dtype, symbol.dtype):
            x = on_core(floats, "cast")(x, symbol.dtype)
        if len(x.shape) == len(shape) - 1 and shape[-1] == 1:
            x = x[..., None]
        elif len(x.shape) == len(shape) + 1 and x.shape[-1] == 1:
            x = x[..., 0]
        is_strict = not isinstance(self, Sequential)  # whose layers check for themselves
        if len(x.shape) != len(shape) or (is_strict and any(map(differ, x.shape[1:], shape[1:]))):
            is_one = len(x.shape) < len(shape) and not any(map(differ, x.shape, shape[1:]))
            raise ShapeError(
                f"{self.name} takes the shape {(None, *shape[1:])}, but got {tuple(x.shape)}.",
                "The first axis is the batch, even for one sample: x[None]. Batch a dataset."
                if is_one
                else "Reshape the data, or give the Input the shape of one sample, x.shape[1:].",
            )
        return x

    @property
    def layers(self) -> list[Any]:
        return [layer for layer in self._parts() if not isinstance(layer, Operation)]

    def _parts(self) -> list[Any]:
        """The layers, and the operators between them."""
        return [*{id(x): x for _, x in self._named_children() if isinstance(x, Layer)}.values()]

    def _named_children(self) -> list[tuple[str, Any]]:
        listed = [(layer.name, layer) for layer in self._listed_layers()]
        known = {id(layer) for _, layer in listed}
        return listed + [item for item in super()._named_children() if id(item[1]) not in known]

    def _listed_layers(self) -> list[Any]:
        return self._network.layers if self._network else []

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        names = [layer.name for layer in self.layers]
        if index is None and name not in names:
            raise UsageError(f"There is no layer {name!r}.", suggestion(str(name), names))
        return self.layers[names.index(name) if index is None else index]

    def _connected(self) -> Network:
        return self._network or self._first_node()  # type: ignore[return-value]

    inputs = property(lambda self: leaves(self._connected().inputs))
    outputs = property(lambda self: leaves(self._connected().outputs))
    input = property(lambda self: alone(self._connected().inputs))
    output = property(lambda self: alone(self._connected().outputs))
    output_names = property(lambda self: self._output_names(len(self.outputs)))

    def _output_names(self, count: int) -> list[str]:
        if self._network and len(self.outputs) == count:
            return [y._node.layer.name for y in self.outputs]
        return [f"output_{number + 1}" for number in range(count)]

    def _known_shapes(self) -> Any:
        if self._network:
            return [x.shape for x in self.inputs], [y.shape for y in self.outputs]
        return super()._known_shapes()

    def reset_states(self) -> None:
        for layer in self._layers_within()[1:]:
            getattr(layer, "reset_state", lambda: None)()

    def get_config(self) -> dict[str, Any]:
        if self._network and (is_ours(type(self).__init__) or _is_functional(self._arguments)):
            own = {"name": self.name, "trainable": self.trainable}
            return own | _network_config.to_config(self._network)
        return super().get_config()

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        with custom_object_scope(custom_objects):
            if "input_layers" not in config:
                return cls(**config)
            inputs, outputs = _network_config.from_config(config)
        return cls(
            inputs, outputs, name=config.get("name"), trainable=config.get("trainable", True)
        )

    def to_json(self, **options: Any) -> str:
        return json.dumps(serialize(self), **options)

    def _more_config(self) -> dict[str, Any]:
        compiled = self._compiled and self._compiled | {"optimizer": self.optimizer}
        return super()._more_config() | {"compile_config": compiled or {}}

    def __getattr__(self, name: str) -> Any:
        if name in ("input", "inputs", "output", "outputs", "input_shape", "output_shape"):
            self._connected()  # whose refusal says more
            return super().__getattr__(name)
        if name in _KERAS_2:
            raise UnsupportedName(f"Keras 3 has no {name}.", _KERAS_2[name])
        raise missing_attribute(self, "keras.Model", name)

    def fit_generator(
        self, generator: Any, steps_per_epoch: Any = None, *args: Any, **more: Any
    ) -> Any:
        """Keras 2's name for `fit` on a generator."""
        more["steps_per_epoch"] = steps_per_epoch
        return self.fit(generator, None, None, *args, **more)


_KERAS_2 = {
    "predict_classes": "Write model.predict(x).argmax(-1).",
    "predict_proba": "Write model.predict(x).",
    "predict_generator": "predict takes a generator.",
    "evaluate_generator": "evaluate takes a generator.",
}


class Functional(Model):
    """What `Model(inputs, outputs)` makes."""

    def _more_config(self) -> dict[str, Any]:
        home = {"module": "keras.src.models.functional", "registered_name": "Functional"}
        return super()._more_config() | home


class Sequential(Model):
    """Layers in a row, each of which takes the result of the one before."""

    def __init__(self, layers: Any = None, trainable: bool = True, name: Any = None, **more: Any):
        if isinstance(trainable, Layer):
            raise WrongTypeError("A Sequential takes one list of layers.", "Put them in [ and ].")
        super().__init__(trainable=trainable, name=name, **more)
        self._row: list[Layer] = []
        for layer in [layers] if isinstance(layers, Layer) else layers or ():
            self.add(layer)

    def add(self, layer: Any) -> None:
        layer = layer._node.layer if isinstance(layer, KerasTensor) else layer
        if not isinstance(layer, Layer):
            fix = "Make one, with brackets, such as Flatten(). Wrap a function in Lambda."
            raise WrongTypeError(f"A Sequential holds layers, not {layer!r:.60}.", fix)
        if isinstance(layer, InputLayer):
            if self._network or self._row:
                raise UsageError("An Input can only come first in a Sequential.")
            return self._connect(layer.output)
        _require_own_names([*self._row, layer])
        declared = layer._record.declared
        if isinstance(layer, Model) and layer._network and len(layer.inputs) == 1:
            declared = layer.inputs[0].shape
        if declared is not None and not (self._network or self._row):
            self._connect(Input(batch_shape=declared, dtype=layer._input_dtype))
        if self._network:
            self._network = Network(self._network.inputs, layer(self._network.outputs))
        self._row.append(layer)

    def pop(self) -> Layer:
        last = self._row.pop()
        if self._network:
            self._connect(self._network.inputs)
        return last

    def _connect(self, inputs: Any) -> None:
        self._network, self.built = Network(inputs, self._through(inputs)), True
        self._record.built_for = {"input_shape": shapes_of(inputs)}

    def _through(self, x: Any) -> Any:
        for layer in self._row:
            x = layer(x)
        return x

    def build(self, input_shape: Any = None) -> None:
        if not self._network:
            self._connect(_inputs_like(symbols_for(input_shape, self._input_dtype)))

    def _build_for(self, inputs: Any, given: dict[str, Any]) -> None:
        if not self._row:
            raise UsageError("This Sequential has no layers.", "Add some with model.add.")
        self.built = True
        if isinstance(inputs, TensorLike):
            dtype = "string" if inputs.dtype == "string" else self._input_dtype
            with suppress(TeachflowError):  # the call either needs numbers, or will say it again
                self._connect(Input(batch_shape=shapes_of(inputs), dtype=dtype))

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        if self._network and len(self.inputs) == 1 and not self._is_loose(inputs):
            [inputs] = self._fitted(inputs, mask)
        return self._through(inputs)

    def _is_loose(self, inputs: Any) -> bool:
        """Layers with no weights, as for augmentation, take one picture as well as a batch."""
        is_other = isinstance(inputs, TensorLike) and len(inputs.shape) != self.inputs[0].ndim
        return is_other and not self.weights

    @property
    def _input_dtype(self) -> str:
        if self._network:
            return str(self.inputs[0].dtype)
        return self._row[0]._input_dtype if self._row else self.dtype

    def _listed_layers(self) -> list[Any]:
        return self._row

    def get_config(self) -> dict[str, Any]:
        if not is_ours(type(self).__init__):
            return Layer.get_config(self)
        first = [x._node.layer for x in self.inputs[:1]] if self._network else []
        return {
            "name": self.name,
            "trainable": self.trainable,
            "layers": serialize(first + self._row),
            "build_input_shape": first[0].batch_shape if first else None,
        }

    @classmethod
    def from_config(cls, config: Any, custom_objects: Any = None) -> Any:
        if "layers" not in config:
            return cls(**config)
        with custom_object_scope(custom_objects):
            layers = [_network_config.layer_from(data) for data in config["layers"]]
        return cls(layers, config.get("trainable", True), config.get("name"))


def _inputs_like(nest: Any) -> Any:
    return map_structure(lambda x: Input(batch_shape=x.shape, dtype=x.dtype), nest)


def _is_functional(arguments: Any) -> bool:
    return any(isinstance(x, KerasTensor) for x in leaves(arguments))


def _require_own_names(layers: list[Layer]) -> None:
    owners: dict[str, Layer] = {}
    for layer in layers:
        if owners.setdefault(layer.name, layer) is not layer:
            raise UsageError(f"Two layers are named {layer.name!r}.", "Give each its own name.")


def clone_model(model: Model) -> Any:
    """Another of the same layers, with new weights."""
    kinds = [x for layer in model._layers_within() for x in (type(layer), *vars(layer).values())]
    own = {x.__name__: x for x in kinds if hasattr(x, "__qualname__") and not is_ours(x)}
    with numbered.pushed({}):
        config = model.get_config()
    with custom_object_scope(own), revived.pushed({}):
        return type(model).from_config(config)


def model_from_json(json_string: str, custom_objects: Any = None) -> Any:
    with custom_object_scope(custom_objects):
        return find(json.loads(json_string), "models")


publish_family(globals())
