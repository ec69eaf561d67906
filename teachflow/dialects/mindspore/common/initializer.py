"""Where do a parameter's first values come from? An Initializer fills an array with them."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from teachflow.core.arguments import non_negative
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, suggestion
from teachflow.core.tensor import to_array
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.dtype import dtype_to_nptype, float32
from teachflow.training.initializers import fans, he_variance, uniform_limit, xavier_variance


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


def _fans(arr: Any) -> tuple[int, int]:
    if arr.ndim < 2:
        raise ShapeError(
            f"Xavier and He need a weight with two axes or more, not shape {arr.shape}.",
            "Start a bias with 'zeros'.",
        )
    return fans(arr.shape)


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
    """A bell curve, cut off at the values `a` and `b`, whatever sigma is."""

    sigma: float = 0.01
    mean: float = 0.0
    a: float = -2.0
    b: float = 2.0

    def _initialize(self, arr: Any) -> None:
        curve = NormalDist(self.mean, non_negative("sigma", self.sigma) or 1e-30)
        if not curve.cdf(self.b) - curve.cdf(self.a) >= 1e-3:
            raise UsageError(
                f"Hardly any of this bell curve lies from a={self.a} to b={self.b}.",
                "a and b are values, not multiples of sigma: put them around the mean.",
            )
        values, random = np.full(arr.shape, np.nan), _random()
        while (outside := ~((self.a <= values) & (values <= self.b))).any():
            values[outside] = random.normal(self.mean, self.sigma, outside.sum())
        arr[...] = values


@dataclass
class XavierNormal(Initializer):
    """Variance gain² · 2 / (fan_in + fan_out)."""

    gain: float = 1

    def _variance(self, arr: Any) -> float:
        return self.gain**2 * xavier_variance(*_fans(arr))

    def _initialize(self, arr: Any) -> None:
        Normal(math.sqrt(self._variance(arr)))._initialize(arr)


class XavierUniform(XavierNormal):
    def _initialize(self, arr: Any) -> None:
        Uniform(uniform_limit(self._variance(arr)))._initialize(arr)


@dataclass
class HeNormal(Initializer):
    """Variance 2 / fan_in, for a layer that a ReLU follows."""

    negative_slope: float = 0
    mode: str = "fan_in"
    nonlinearity: str = "leaky_relu"

    def _variance(self, arr: Any) -> float:
        fan = _chosen("mode", self.mode, dict(zip(("fan_in", "fan_out"), _fans(arr))))
        variances = dict.fromkeys(("linear", "conv1d", "conv2d", "sigmoid"), 1 / fan) | {
            "tanh": (5 / 3) ** 2 / fan,
            "relu": he_variance(fan),
            "leaky_relu": he_variance(fan, self.negative_slope),
        }
        return float(_chosen("nonlinearity", self.nonlinearity, variances))

    def _initialize(self, arr: Any) -> None:
        Normal(math.sqrt(self._variance(arr)))._initialize(arr)


class HeUniform(HeNormal):
    def _initialize(self, arr: Any) -> None:
        Uniform(uniform_limit(self._variance(arr)))._initialize(arr)


_KINDS = (Zero, One, Uniform, Normal, TruncatedNormal, XavierNormal, XavierUniform, HeNormal)
_BY_NAME = {kind.__name__.lower(): kind for kind in (*_KINDS, HeUniform)}
_BY_NAME |= {"zeros": Zero, "ones": One}


def _chosen(what: str, name: str, choices: dict[str, Any]) -> Any:
    if name not in choices:
        fix = suggestion(name, choices) or f"Choose from: {', '.join(choices)}."
        raise UsageError(f"There is no {what} {name!r:.40}.", fix)
    return choices[name]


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
        init = _chosen("initializer", init.lower().replace("_", ""), _BY_NAME)()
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
