"""Initializers, which fill an array with a parameter's first values."""

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, suggestion
from teachflow.core.tensor import to_array
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.dtype import dtype_to_nptype, float32
from teachflow.nn.initializers import fans, he_std, truncated_normal, uniform_limit, xavier_std


class Initializer:
    """Subclass it and write `_initialize(self, arr)`, which fills a NumPy array in place."""

    def _initialize(self, arr: Any) -> None:
        raise UsageError(f"{type(self).__name__} has no _initialize(self, arr).")

    def _filled(self, shape: Any, dtype: Any) -> Any:
        sizes = shape if isinstance(shape, list | tuple) else [shape]
        if not all(isinstance(size, int | np.integer) and size > 0 for size in sizes):
            raise UsageError(f"{shape!r:.40} is no shape.", "Give sizes above 0, such as (2, 3).")
        array = np.zeros(sizes, dtype_to_nptype(dtype))
        self._initialize(array)
        return array


def _random() -> Any:
    """As in MindSpore, first values follow `np.random.seed`, which `set_seed` calls too."""
    return np.random.default_rng(np.random.randint(2**63, dtype=np.int64))


@dataclass
class Constant(Initializer):
    value: Any

    def _initialize(self, arr: Any) -> None:
        arr[...] = to_array(self.value, arr.dtype)


@dataclass
class Zero(Initializer):
    def _initialize(self, arr: Any) -> None:
        arr[...] = 0


@dataclass
class One(Initializer):
    def _initialize(self, arr: Any) -> None:
        arr[...] = 1


@dataclass
class Uniform(Initializer):
    """Spread evenly from −scale to scale."""

    scale: float = 0.07

    def _initialize(self, arr: Any) -> None:
        arr[...] = _random().uniform(-self.scale, self.scale, arr.shape)


@dataclass
class Normal(Initializer):
    sigma: float = 0.01
    mean: float = 0.0

    def _initialize(self, arr: Any) -> None:
        arr[...] = self.mean + self.sigma * _random().standard_normal(arr.shape)


@dataclass
class TruncatedNormal(Initializer):
    """A normal distribution, cut off at the values `a` and `b`, whatever sigma is."""

    sigma: float = 0.01
    mean: float = 0.0
    a: float = -2.0
    b: float = 2.0

    def _initialize(self, arr: Any) -> None:
        arr[...] = truncated_normal(_random(), arr.shape, self.mean, self.sigma, self.a, self.b)


@dataclass
class XavierNormal(Initializer):
    """Variance gain² · 2 / (fan_in + fan_out)."""

    gain: float = 1

    def _initialize(self, arr: Any) -> None:
        Normal(self.gain * xavier_std(*fans(arr.shape)))._initialize(arr)


class XavierUniform(XavierNormal):
    def _initialize(self, arr: Any) -> None:
        Uniform(uniform_limit(self.gain * xavier_std(*fans(arr.shape))))._initialize(arr)


@dataclass
class HeNormal(Initializer):
    """Variance 2 / fan_in, for a layer that a ReLU follows."""

    negative_slope: float = 0
    mode: str = "fan_in"
    nonlinearity: str = "leaky_relu"

    def _initialize(self, arr: Any) -> None:
        Normal(he_std(arr.shape, *astuple(self)))._initialize(arr)


class HeUniform(HeNormal):
    def _initialize(self, arr: Any) -> None:
        Uniform(uniform_limit(he_std(arr.shape, *astuple(self))))._initialize(arr)


_KINDS = (Zero, One, Uniform, Normal, TruncatedNormal, XavierNormal, XavierUniform, HeNormal)
_BY_NAME = {kind.__name__.lower(): kind for kind in (*_KINDS, HeUniform)}
_BY_NAME |= {"zeros": Zero, "ones": One}


_calculate_fan_in_and_fan_out = fans  # private in MindSpore, but textbooks import it


def initializer(init: Any, shape: Any = None, dtype: Any = float32) -> Tensor:
    """A tensor filled by an Initializer, by the one of this name, or with one number."""
    if isinstance(init, Tensor):
        if shape is not None and init.shape != tuple(np.ravel(shape)):
            raise ShapeError(
                f"A tensor of shape {init.shape} cannot start a parameter of shape {shape}.",
                "Weights are (outputs, inputs, ...) in MindSpore.",
            )
        return init
    if isinstance(init, str):
        if (name := init.lower().replace("_", "")) not in _BY_NAME:
            fix = suggestion(name, _BY_NAME) or f"Choose from: {', '.join(_BY_NAME)}."
            raise UsageError(f"There is no initializer {name!r:.40}.", fix)
        init = _BY_NAME[name]()
    elif isinstance(init, int | float | np.number):
        init = Constant(init)
    if not isinstance(init, Initializer):
        raise WrongTypeError(
            f"A {type(init).__name__} is no initializer.",
            "Give a Tensor, a number, a name such as 'normal', or an object such as Normal(0.02).",
        )
    return Tensor(init._filled(shape, dtype))


__all__ = [
    "Constant", "HeNormal", "HeUniform", "Initializer", "Normal", "One", "TruncatedNormal",
    "Uniform", "XavierNormal", "XavierUniform", "Zero", "initializer",
]  # fmt: skip
publish(globals())
