"""Inputs, Dense, Embedding, activations, dropout, and layers that are made of a function."""

import inspect
from dataclasses import KW_ONLY
from typing import Any

from teachflow import ops
from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.errors import OutOfRangeError, UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import _creating, _joining, _shaping, math, nn
from teachflow.dialects.tensorflow._elementwise import binary
from teachflow.dialects.tensorflow._reductions import reduce_any
from teachflow.dialects.tensorflow._tensor import TensorLike, _slice, unwrap
from teachflow.dialects.tensorflow.keras import activations
from teachflow.dialects.tensorflow.keras._layer import Computing, Layer, core_call
from teachflow.dialects.tensorflow.keras._settings import auto_name, find, snake_case
from teachflow.dialects.tensorflow.keras._symbolic import KerasTensor, Node
from teachflow.dialects.tensorflow.keras._tensors import mask_of, on_core, stream_for, where
from teachflow.graphs.recompiling import rewritten
from teachflow.ops.dynamic import blank, sizes_of
from teachflow.ops.masks import dropout_mask

_matmul = binary("matmul", ops.matmul)


class InputLayer(Layer):
    shape: Any = None
    batch_size: int | None = None
    _: KW_ONLY
    batch_shape: Any = None

    def _set_up(self) -> None:
        shape = (self.shape,) if isinstance(self.shape, int) else self.shape
        shape = (
            self.batch_shape or self._record.declared
            if shape is None
            else (self.batch_size, *shape)
        )
        if shape is None:
            raise UsageError(
                "An Input needs a shape.", "Give that of one sample, such as (28, 28)."
            )
        self.batch_shape = tuple(n if n is None else whole_number("A size", n) for n in shape)
        self.built, tensor = True, KerasTensor(self.batch_shape, self.dtype)
        tensor.name = self.name
        Node(self, (), {}, tensor)

    def get_config(self) -> dict[str, Any]:
        return {"batch_shape": self.batch_shape, "dtype": self.dtype, "name": self.name}


def Input(shape: Any = None, batch_size: Any = None, dtype: Any = None, **settings: Any) -> Any:
    """Where a model starts. `shape` is that of one sample."""
    return InputLayer(shape, batch_size, dtype=dtype, **settings).output


class Weighted(Computing):
    """The settings that all layers with a kernel and a bias have."""

    activation: Any = None
    use_bias: bool = True
    kernel_initializer: Any = "glorot_uniform"
    bias_initializer: Any = "zeros"
    kernel_regularizer: Any = None
    bias_regularizer: Any = None
    _: KW_ONLY
    kernel_constraint: Any = None
    bias_constraint: Any = None

    def _add_bias(self, shape: Any) -> None:
        self.bias = self._add("bias", shape) if self.use_bias else None

    def _finish(self, y: Any) -> Any:
        return self.activation(y if self.bias is None else y + self.bias)


class Dense(Weighted):
    """activation(x @ kernel + bias)"""

    units: int
    _takes, supports_masking = "batch ..., features", True

    def _set_up(self) -> None:
        whole_number("units", self.units)

    def build(self, input_shape: Any) -> None:
        self.kernel = self._add("kernel", (input_shape[-1], self.units))
        self._add_bias(self.units)

    def call(self, inputs: Any) -> Any:
        return self._finish(_matmul(inputs, self.kernel))


class Embedding(Layer):
    """A row of a table for each id. With `mask_zero`, later layers skip the id 0."""

    input_dim: int
    output_dim: int
    embeddings_initializer: Any = "uniform"
    embeddings_regularizer: Any = None
    embeddings_constraint: Any = None
    mask_zero: bool = False

    def _declared(self, kwargs: dict[str, Any]) -> Any:
        length = kwargs.pop("input_length", None)
        return super()._declared(kwargs) or (length and (None, length))

    def _set_up(self) -> None:
        whole_number("input_dim", self.input_dim), whole_number("output_dim", self.output_dim)
        self.supports_masking, self.autocast = self.mask_zero, False

    def build(self, input_shape: Any = None) -> None:
        self.embeddings = self._add("embeddings", (self.input_dim, self.output_dim))

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        ids = inputs if inputs.dtype.kind in "iu" else inputs.astype("int32")
        try:
            return ops.take(unwrap(self.embeddings), ids)
        except OutOfRangeError as error:
            error.fix = f"input_dim is {self.input_dim}. Make it 1 more than the largest id."
            raise

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return inputs != 0 if self.mask_zero else None


class Masking(Computing):
    """Later layers skip each step whose features all have this value."""

    mask_value: float = 0.0

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return reduce_any(inputs != self.mask_value, -1)

    def call(self, inputs: Any) -> Any:
        return where(self.compute_mask(inputs)[..., None], inputs, 0)


class Elementwise(Computing):
    supports_masking = True


class Activation(Elementwise):
    activation: Any

    def call(self, inputs: Any) -> Any:
        return self.activation(inputs)


class ReLU(Elementwise):
    max_value: float | None = None
    negative_slope: float = 0.0
    threshold: float = 0.0

    def call(self, inputs: Any) -> Any:
        return activations.relu(inputs, self.negative_slope, self.max_value, self.threshold)


class LeakyReLU(Elementwise):
    negative_slope: float = 0.3

    def call(self, inputs: Any) -> Any:
        return activations.leaky_relu(inputs, self.negative_slope)


class ELU(Elementwise):
    alpha: float = 1.0

    def call(self, inputs: Any) -> Any:
        return activations.elu(inputs, self.alpha)


class PReLU(Elementwise):
    alpha_initializer: Any = "zeros"
    alpha_regularizer: Any = None
    alpha_constraint: Any = None
    shared_axes: Any = None

    def build(self, input_shape: Any) -> None:
        shared = [self.shared_axes] if isinstance(self.shared_axes, int) else self.shared_axes or []
        sizes = [1 if axis in shared else size for axis, size in enumerate(input_shape)]
        self.alpha = self._add("alpha", sizes[1:])

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        return ops.relu(inputs) - unwrap(self.alpha) * ops.relu(-inputs)


class Softmax(Elementwise):
    axis: int = -1

    def call(self, inputs: Any, mask: Any = None) -> Any:
        is_of_steps = (
            mask is mask_of(inputs) and mask is not None and len(mask.shape) < len(inputs.shape)
        )
        if mask is not None and not is_of_steps:
            return where(mask, ops.softmax(where(mask, inputs, -1e9), self.axis), 0)
        return activations.softmax(inputs, self.axis)  # type: ignore[attr-defined]


class Rescaling(Elementwise):
    scale: Any
    offset: Any = 0.0

    @core_call
    def call(self, inputs: Tensor) -> Tensor:
        return inputs * unwrap(self.scale, inputs.dtype) + unwrap(self.offset, inputs.dtype)


class Random(Elementwise):
    """It acts only in training."""

    seed: int | None = None

    def _set_up(self) -> None:
        self._stream = self.seed if self.seed is None else stream_for(self.seed)

    def call(self, inputs: Any, training: Any = False) -> Any:
        return on_core(self._disturb, type(self).__name__)(inputs) if training else inputs

    def _disturb(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def _uniform(self, sizes: Any, low: float = 0, high: float = 1) -> Tensor:
        return ops.uniform(sizes, low, high, self.dtype, stream_for(self._stream))


def keep_mask(sizes: Any, rate: float, dtype: Any, seed: Any) -> Tensor:
    return dropout_mask(blank(sizes).astype(dtype), rate, True, True, stream_for(seed))


class Dropout(Random):
    rate: float
    noise_shape: Any = None

    def _set_up(self) -> None:
        super()._set_up()
        non_negative("rate", self.rate, below=1.000001)

    def _disturb(self, x: Tensor) -> Tensor:
        if (shape := self._noise_shape(x.ndim)) is None:
            return ops.dropout(x, self.rate, stream=stream_for(self._stream))
        sizes = [own if n is None else n for own, n in zip(sizes_of(x)[-len(shape) :], shape)]
        return x * keep_mask(sizes, self.rate, x.dtype, self._stream)

    def _noise_shape(self, rank: int) -> Any:
        return self.noise_shape


class SpatialDropout1D(Dropout):
    """It drops whole channels."""

    rate: float
    _: KW_ONLY

    def _noise_shape(self, rank: int) -> Any:
        return None, *[1] * (rank - 2), None

    def get_config(self) -> dict[str, Any]:
        refused = "noise_shape", "trainable"  # by the real one
        return {name: x for name, x in super().get_config().items() if name not in refused}


class SpatialDropout2D(SpatialDropout1D):
    pass


class AlphaDropout(Dropout):
    """It drops to SELU's lowest value, and keeps a mean of 0 and a variance of 1."""

    def _disturb(self, x: Tensor) -> Tensor:
        lowest = -1.75809934
        scale: float = ((1 - self.rate) / (1 + self.rate * lowest**2)) ** 0.5
        return (super()._disturb(x - lowest) + lowest) * scale


class GaussianNoise(Random):
    stddev: float

    def _disturb(self, x: Tensor) -> Tensor:
        return x + ops.normal(sizes_of(x), 0, self.stddev, x.dtype, stream_for(self._stream))


class Identity(Layer):
    supports_masking = True

    def call(self, inputs: Any) -> Any:
        return inputs


class Lambda(Layer):
    """A layer that calls your function. A file keeps the function's name, and never its code."""

    function: Any
    output_shape: Any = None
    _: KW_ONLY
    arguments: Any = None

    def _set_up(self) -> None:
        self.function = find(self.function, "activations")
        if not callable(self.function):
            raise WrongTypeError("Lambda needs a function.")

    def call(self, inputs: Any, training: Any = None) -> Any:
        takes = getattr(self.function, "__code__", None) and inspect.signature(self.function)
        more = {"training": training} if takes and "training" in takes.parameters else {}
        return rewritten(self.function)(inputs, **(self.arguments or {}), **more)

    def _declared_output(self, input_shape: Any) -> Any:
        shape = self.output_shape
        return shape(input_shape) if callable(shape) else shape and (None, *shape)


class Operation(Layer):
    """A TensorFlow function or an operator that was applied to a KerasTensor."""

    built = True

    def __init__(self, function: Any, name: str | None = None) -> None:
        known = {value: key for key, value in _OPERATORS.items()}
        self._function, self._title = function, known.get(function, function.__name__)
        super().__init__(name=name or auto_name(self._title))

    @property
    def _kind(self) -> str:
        return self._title

    def _run(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def _as_data(self) -> dict[str, Any]:
        module = "keras.src.ops.numpy" if self._title in _OPERATORS else "teachflow"
        names = {"class_name": self._title, "registered_name": self._title}
        return {"module": module, **names, "config": {"name": self.name}}

    @classmethod
    def _from_data(cls, data: dict[str, Any]) -> Layer:
        kind, config = data["class_name"], data["config"]
        if kind == "Any":  # with which Keras computes a Masking's mask
            return cls(lambda x: reduce_any(x, config["axis"], config["keepdims"]), data["name"])
        known = _FUNCTIONS if data["module"] == "teachflow" else _OPERATORS
        if kind not in known:
            raise UsageError(
                f"The model applies {kind!r:.40} between layers, which teachflow cannot load.",
                "Make the model in your program, and then call model.load_weights on this file.",
            )
        return cls(known[kind], data["name"])


_OPERATORS = {
    name: TensorLike._ops[snake_case(name).removeprefix("true_").removesuffix("olute")]
    for name in [
        "Add",
        "Subtract",
        "Multiply",
        "TrueDivide",
        "Power",
        "Negative",
        "Absolute",
        "Matmul",
        "NotEqual",
    ]
} | {"LogicalOr": TensorLike._ops["logical_or"], "GetItem": _slice}
# A file may name only these, which do nothing but compute.
_FUNCTIONS = {
    getattr(module, name).__name__: getattr(module, name)
    for module in (_creating, _joining, _shaping, math, nn)
    for name in module.__all__
}
KerasTensor._as_layer = Operation
