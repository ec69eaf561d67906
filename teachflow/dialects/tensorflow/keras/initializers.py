"""`keras.initializers`. One with a `seed` gives the same values on every call."""

import math
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.dialects.tensorflow._static import settled
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_family
from teachflow.dialects.tensorflow.keras._tensors import floatx, generator
from teachflow.nn import initializers


class Initializer(Configurable):
    """The base of your own, which has `__call__(self, shape, dtype=None)`."""

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        sizes = tuple(settled(size, "the shape") for size in shape)
        random = generator(getattr(self, "seed", None))
        return wrap(unwrap(np.asarray(self._draw(random, sizes)), dtype or floatx()))

    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a __call__(shape, dtype) method.")


class Zeros(Initializer):
    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return np.zeros(shape)


class Ones(Initializer):
    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return np.ones(shape)


class Constant(Initializer):
    value: Any = 0.0

    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        is_saved = isinstance(self.value, dict)  # as Keras saves an array
        return np.broadcast_to(self.value["config"]["value"] if is_saved else self.value, shape)


class RandomUniform(Initializer):
    minval: float = -0.05
    maxval: float = 0.05
    seed: int | None = None

    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return random.uniform(self.minval, self.maxval, shape)


class RandomNormal(Initializer):
    mean: float = 0.0
    stddev: float = 0.05
    seed: int | None = None

    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return random.normal(self.mean, self.stddev, shape)


class TruncatedNormal(RandomNormal):
    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        return self.mean + self.stddev * initializers.truncated_normal(random, shape, 0, 1, -2, 2)


class Orthogonal(Initializer):
    gain: float = 1.0
    seed: int | None = None

    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        matrix = initializers.orthogonal(random, (math.prod(shape[:-1]), shape[-1]))
        return self.gain * matrix.reshape(shape)


class _Scaled(Initializer):
    """Values whose variance is `scale` divided by the number of inputs, outputs or their mean."""

    seed: int | None = None
    _rule: tuple[float, str, str]

    def _draw(self, random: np.random.Generator, shape: tuple[int, ...]) -> Any:
        scale, mode, distribution = self._rule
        # Keras keeps the window first, and then the inputs and the outputs.
        fan_in, fan_out = initializers.fans(shape[::-1] if shape[1:] else (*shape, *shape, 1, 1))
        fans = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}
        std = math.sqrt(scale / max(1, fans[one_of("mode", mode, fans)]))
        if distribution == "uniform":
            return initializers.uniform_limit(std) * random.uniform(-1, 1, shape)
        if distribution == "untruncated_normal":
            return random.normal(0, std, shape)
        one_of("distribution", distribution, ["truncated_normal", "normal", "uniform"])
        cut = initializers.truncated_normal(random, shape, 0, 1, -2, 2)
        return std / 0.87962566 * cut  # which is the standard deviation of `cut`


class VarianceScaling(_Scaled):
    scale: float = 1.0
    mode: str = "fan_in"
    distribution: str = "truncated_normal"

    def _set_up(self) -> None:
        self._rule = self.scale, self.mode, self.distribution


class GlorotUniform(_Scaled):
    _rule = 1, "fan_avg", "uniform"


class GlorotNormal(_Scaled):
    _rule = 1, "fan_avg", "normal"


class HeUniform(_Scaled):
    _rule = 2, "fan_in", "uniform"


class HeNormal(_Scaled):
    _rule = 2, "fan_in", "normal"


class LecunUniform(_Scaled):
    _rule = 1, "fan_in", "uniform"


class LecunNormal(_Scaled):
    _rule = 1, "fan_in", "normal"


zeros, ones, constant, orthogonal = Zeros, Ones, Constant, Orthogonal
uniform = random_uniform = RandomUniform
normal = random_normal = RandomNormal
truncated_normal, variance_scaling = TruncatedNormal, VarianceScaling
glorot_uniform, he_uniform, lecun_uniform = GlorotUniform, HeUniform, LecunUniform
glorot_normal, he_normal, lecun_normal = GlorotNormal, HeNormal, LecunNormal

publish_family(globals())
