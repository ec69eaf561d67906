"""Parameters, which keeps what a v2 network learns by name, apart from its layers."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, suggestion
from teachflow.core.tensor import to_array
from teachflow.core.variable import Parameter
from teachflow.dialects.paddle._names import missing_attribute, publish
from teachflow.dialects.paddle.v2 import _tar
from teachflow.dialects.paddle.v2._network import Network
from teachflow.dialects.paddle.v2._weights import Weight
from teachflow.files.reading import FileError
from teachflow_kernels.arrays import Array, host_copy

__all__ = ["Parameters", "create"]


def create(layers: Any) -> Parameters:
    """New parameters, at their initial values, for these layers and all that they depend on."""
    weights = Network("parameters.create", layers).weights.values()
    return Parameters._of((weight, weight.first_value()) for weight in weights)


class Parameters:
    """Arrays by name. A trainer changes them in place."""

    def __init__(self) -> None:
        self._weights: dict[str, Weight] = {}
        self._variables: dict[str, Parameter] = {}
        self._gradients: dict[str, Array] = {}
        self._has_trainer = False

    @staticmethod
    def _of(values: Iterable[tuple[Weight, Any]]) -> Parameters:
        new = Parameters()
        for weight, value in values:
            new._weights[weight.name] = weight
            new._variables[weight.name] = Parameter(_fitting(weight, value), weight.name)
        return new

    def names(self) -> list[str]:
        return list(self._weights)

    def has_key(self, key: str) -> bool:
        return key in self._weights

    def get_shape(self, key: str) -> tuple[int, ...]:
        return self._weight(key).shape

    def get(self, parameter_name: str) -> Any:
        """A copy of the value. As in v2, it is flat once a trainer has these parameters."""
        value = self._variables[self._weight(parameter_name).name].numpy()
        return value.ravel() if self._has_trainer else value

    def set(self, parameter_name: str, value: Any) -> None:
        array = _fitting(self._weight(parameter_name), value)
        self._variables[parameter_name].store(array)

    def get_grad(self, key: str) -> Any:
        """The gradient from the latest batch, flat."""
        if self._weight(key).name not in self._gradients:
            raise UsageError(
                f"{key!r} has no gradient: it is static, or no batch has been trained on yet.",
                "Ask in an event handler, at EndForwardBackward or EndIteration.",
            )
        return host_copy(self._gradients[key]).ravel()

    def to_tar(self, f: Any) -> None:
        """Save to an open file, or to a path. A path is replaced completely or not at all."""
        _tar.write(f, [(w, self._variables[name].numpy()) for name, w in self._weights.items()])

    @staticmethod
    def from_tar(f: Any) -> Parameters:
        """The parameters in an open file or at a path, gzipped or not."""
        return Parameters._of(_tar.read(f))

    def init_from_tar(self, f: Any, exclude_params: Collection[str] = ()) -> None:
        """Take the value of every parameter that the file has too."""
        saved = {weight.name: value for weight, value in _tar.read(f) if weight.name in self}
        if not saved:
            raise FileError("The tar has none of these parameters.", _SAME_NETWORK)
        wanted = [name for name in saved if name not in exclude_params]
        for name in wanted:
            _check_match(self._weights[name], saved[name].shape)
        for name in wanted:
            self.set(name, saved[name].reshape(self.get_shape(name)))

    keys, __getitem__, __setitem__, __contains__ = names, get, set, has_key

    def __iter__(self) -> Iterator[str]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        return "\n  ".join(["Parameters:", *(f"{name} {self.get_shape(name)}" for name in self)])

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "Parameters", name)

    def _weight(self, name: str) -> Weight:
        if name not in self._weights:
            fix = suggestion(str(name), self._weights) or "parameters.names() lists them."
            raise UsageError(f"There is no parameter {name!r:.80}.", fix)
        return self._weights[name]


_SAME_NETWORK = (
    "Build the network as it was when the parameters were made. Automatic names go on counting "
    "until teachflow.reset()."
)


def variables_for(weights: Mapping[str, Weight], parameters: Any) -> dict[str, Parameter]:
    """The variables that a network needs, once it is sure that they all fit."""
    if not isinstance(parameters, Parameters):
        raise WrongTypeError(
            f"Expected Parameters, but got a {type(parameters).__name__}.",
            "Make them with paddle.parameters.create(cost), or Parameters.from_tar(file).",
        )
    for name, weight in weights.items():
        if name not in parameters:
            raise UsageError(
                f"The network needs {name!r}, which the parameters lack.", _SAME_NETWORK
            )
        _check_match(weight, parameters.get_shape(name))
    return {name: parameters._variables[name] for name in weights}


def _check_match(weight: Weight, shape: tuple[int, ...]) -> None:
    if shape not in (weight.shape, (1, math.prod(weight.shape))):  # a tar may give only the size
        raise ShapeError(
            f"The network needs {weight.name!r} with shape {weight.shape}, but it has {shape}.",
            "Give the layers the sizes that they had when the parameters were made.",
        )


def _fitting(weight: Weight, value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        raise UsageError(
            f"{weight.name!r} takes a NumPy array, not a {type(value).__name__}.",
            "Convert it with np.array(value).",
        )
    if value.shape != weight.shape:
        raise ShapeError(
            f"{weight.name!r} has shape {weight.shape}, but was given {value.shape}.",
            f"If these are the right numbers, use value.reshape({weight.shape}).",
        )
    return to_array(value, "float32")


publish(globals())
