"""Initializers. Each is an operator of the startup program that gives first values."""

from dataclasses import dataclass
from typing import Any

from teachflow.core.errors import ShapeError, shape_text
from teachflow.core.tensor import Spec, to_array
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.fluid._dtypes import var_type
from teachflow.nn.initializers import fans, he_std, uniform_limit, xavier_std

__all__ = [
    "MSRA", "Constant", "ConstantInitializer", "Initializer", "MSRAInitializer", "Normal",
    "NormalInitializer", "NumpyArrayInitializer", "TruncatedNormal", "TruncatedNormalInitializer",
    "Uniform", "UniformInitializer", "Xavier", "XavierInitializer",
]  # fmt: skip

OperatorCall = tuple[str, dict[str, Any]]


class Initializer:
    def _operator(self, spec: Spec) -> OperatorCall:
        """The type and the attributes of the operator that fills a variable like this."""
        raise NotImplementedError


def _call(type: str, spec: Spec, **attrs: Any) -> OperatorCall:
    return type, {"shape": list(spec.shape), "dtype": var_type(spec.dtype), **attrs}


@dataclass
class Constant(Initializer):
    value: float = 0.0
    force_cpu: bool = False

    def _operator(self, spec: Spec) -> OperatorCall:
        exact = str(to_array(self.value, spec.dtype).item() + 0)
        return _call("fill_constant", spec, value=float(self.value), str_value=exact)


@dataclass
class Uniform(Initializer):
    low: float = -1.0
    high: float = 1.0
    seed: int = 0

    def _operator(self, spec: Spec) -> OperatorCall:
        bounds = {"min": float(self.low), "max": float(self.high)}
        return _call("uniform_random", spec, **bounds, seed=self.seed)


@dataclass
class Normal(Initializer):
    loc: float = 0.0
    scale: float = 1.0
    seed: int = 0

    def _operator(self, spec: Spec) -> OperatorCall:
        bell = {"mean": float(self.loc), "std": float(self.scale)}
        return _call("gaussian_random", spec, **bell, seed=self.seed)


class TruncatedNormal(Normal):
    """No further than 2 · scale from loc."""

    def _operator(self, spec: Spec) -> OperatorCall:
        return "truncated_gaussian_random", super()._operator(spec)[1]


@dataclass
class Xavier(Initializer):
    """Variance 2 / (fan_in + fan_out), which keeps signals and gradients about the same size."""

    uniform: bool = True
    fan_in: int | None = None
    fan_out: int | None = None
    seed: int = 0

    def _operator(self, spec: Spec) -> OperatorCall:
        fan_in, fan_out = _fans(spec)
        std = xavier_std(self.fan_in or fan_in, self.fan_out or fan_out)
        return _centred(std, self.uniform, self.seed)._operator(spec)


@dataclass
class MSRA(Initializer):
    """Variance 2 / fan_in, which makes up for the half of its inputs that a ReLU silences."""

    uniform: bool = True
    fan_in: int | None = None
    seed: int = 0

    def _operator(self, spec: Spec) -> OperatorCall:
        std = he_std((1, self.fan_in or _fans(spec)[0]), 0, "fan_in", "relu")
        return _centred(std, self.uniform, self.seed)._operator(spec)


class NumpyArrayInitializer(Initializer):
    def __init__(self, value: Any) -> None:
        self._value = to_array(value)

    def _operator(self, spec: Spec) -> OperatorCall:
        if self._value.shape != spec.shape:
            raise ShapeError(
                f"An array of shape {shape_text(self._value.shape)} cannot start a parameter of "
                f"shape {shape_text(spec.shape)}."
            )
        field = "fp32" if spec.dtype.kind == "f" else spec.dtype.name
        return _call("assign_value", spec, **{f"{field}_values": self._value.ravel()})


def _centred(std: float, uniform: bool, seed: int) -> Initializer:
    limit = uniform_limit(std)
    return Uniform(-limit, limit, seed) if uniform else Normal(0, std, seed)


def _fans(spec: Spec) -> tuple[int, int]:
    shape = [size or 1 for size in spec.shape]
    return fans(shape) if len(shape) > 2 else (shape[0], shape[-1])  # a matrix is (in, out) here


ConstantInitializer, UniformInitializer, NormalInitializer = Constant, Uniform, Normal
XavierInitializer, MSRAInitializer, TruncatedNormalInitializer = Xavier, MSRA, TruncatedNormal
publish(globals())
