"""The functions of `tf.image` that change colours. A picture keeps its dtype."""

from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow import random
from teachflow.dialects.tensorflow._decoding import converted
from teachflow.dialects.tensorflow._tensor import Function, operation, unwrap
from teachflow.dialects.tensorflow.dtypes import core_dtype
from teachflow.ops import composites
from teachflow.ops.dynamic import size_along
from teachflow.ops.functions import as_dtype


def checked(image: Any, channels: int | None = None) -> Tensor:
    x = unwrap(image)
    if x.ndim not in (3, 4) or (channels and x.shape[-1] not in (channels, None)):
        raise UsageError(
            f"It needs [height, width, {channels or 'channels'}], or a batch, not {x.shape}.",
            "Give a grey picture its last axis with image[..., tf.newaxis].",
        )
    return x


@operation
def convert_image_dtype(image: Any, dtype: Any, saturate: bool = False) -> Tensor:
    """Unlike `tf.cast` it rescales: 255 as uint8 is 1.0 as a float."""
    return converted(unwrap(image), core_dtype(dtype), saturate)


def _as_floats(x: Tensor, change: Callable[..., Tensor], *numbers: Any) -> Tensor:
    floats = x if x.dtype.kind == "f" else converted(x, np.dtype("float32"))
    amounts = (as_dtype(unwrap(number), floats.dtype) for number in numbers)
    return converted(change(floats, *amounts), x.dtype, saturate=True)


@operation
def adjust_brightness(image: Any, delta: Any) -> Tensor:
    return _as_floats(unwrap(image), ops.add, delta)


@operation
def adjust_contrast(images: Any, contrast_factor: Any) -> Tensor:
    """Stretch each channel about its mean."""

    def stretched(x: Tensor, factor: Tensor) -> Tensor:
        mean = ops.mean(x, (-3, -2), keepdims=True)
        return (x - mean) * factor + mean

    return _as_floats(checked(images), stretched, contrast_factor)


@operation
def adjust_saturation(image: Any, saturation_factor: Any) -> Tensor:
    """Stretch each pixel's channels away from its brightest, until one of them is 0."""

    def stretched(x: Tensor, factor: Tensor) -> Tensor:
        top, spread = _top_and_spread(x)
        return top - (top - x) * ops.maximum(ops.minimum(factor, top / spread), 0)

    return _as_floats(checked(image, 3), stretched, saturation_factor)


@operation
def adjust_hue(image: Any, delta: Any) -> Tensor:
    """Move round the colour wheel by this fraction of a turn."""

    def turned(x: Tensor, turns: Tensor) -> Tensor:
        (top, spread), (r, g, b) = _top_and_spread(x), (x[..., n : n + 1] for n in range(3))
        not_red = ops.where(g == top, (b - r) / spread + 2, (r - g) / spread + 4)
        sixths = ops.where(r == top, (g - b) / spread, not_red) + 6 * turns
        away = (sixths + unwrap([5, 3, 1], x.dtype)) % 6
        return top - (top - ops.min(x, -1, True)) * ops.clip(ops.minimum(away, 4 - away), 0, 1)

    return _as_floats(checked(image, 3), turned, delta)


def _top_and_spread(x: Tensor) -> tuple[Tensor, Tensor]:
    """A grey pixel gets a spread of 1, which can be divided by."""
    top, bottom = ops.max(x, -1, True), ops.min(x, -1, True)
    return top, ops.where(top == bottom, 1, top - bottom)


@operation
def rgb_to_grayscale(images: Any) -> Tensor:
    weights = [0.2989, 0.587, 0.114]
    return _as_floats(checked(images, 3), lambda x, w: ops.sum(x * w, -1, True), weights)


@operation
def grayscale_to_rgb(images: Any) -> Tensor:
    x = checked(images, 1)
    return composites.tile(x, [1] * (x.ndim - 1) + [3])


@operation
def per_image_standardization(image: Any) -> Tensor:
    """Give each picture mean 0 and deviation 1."""
    x, axes = as_dtype(checked(image), "float32"), (-3, -2, -1)
    count = unwrap(size_along(x, -3) * size_along(x, -2) * size_along(x, -1)).astype("float32")
    deviation = ops.maximum(composites.standard_deviation(x, axes, True), 1 / ops.sqrt(count))
    return (x - ops.mean(x, axes, keepdims=True)) / deviation


def _by_a_delta(title: str, adjust: Function) -> Function:
    def at_random(image: Any, max_delta: float, seed: int | None = None) -> Any:
        if max_delta < 0:
            raise UsageError(f"max_delta must be 0 or more, not {max_delta}.")
        return adjust(image, random.uniform([], -max_delta, max_delta, seed=seed))

    return operation(at_random, title)


def _by_a_factor(title: str, adjust: Function) -> Function:
    def at_random(image: Any, lower: float, upper: float, seed: int | None = None) -> Any:
        if not 0 <= lower < upper:
            raise UsageError(f"It needs 0 <= lower < upper, not {lower} and {upper}.")
        return adjust(image, random.uniform([], lower, upper, seed=seed))

    return operation(at_random, title)


random_brightness = _by_a_delta("random_brightness", adjust_brightness)
random_hue = _by_a_delta("random_hue", adjust_hue)
random_contrast = _by_a_factor("random_contrast", adjust_contrast)
random_saturation = _by_a_factor("random_saturation", adjust_saturation)

__all__ = [
    "adjust_brightness", "adjust_contrast", "adjust_hue", "adjust_saturation",
    "convert_image_dtype", "grayscale_to_rgb", "per_image_standardization", "random_brightness",
    "random_contrast", "random_hue", "random_saturation", "rgb_to_grayscale",
]  # fmt: skip
