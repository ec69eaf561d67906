"""Pads, crops, rotates and recolours pictures. An array is [..., height, width, channels].

A colour is a list of levels, which is repeated to give one for each channel. `resampling.py`
resizes.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance

from teachflow.data.resampling import as_dtype
from teachflow_kernels.arrays import Array

Size = tuple[int, int]  # height and width
Interval = tuple[float, float]


def pad(array: Array, margins: Sequence[int], mode: Any = "constant", colour: Any = (0,)) -> Array:
    """The margins are left, top, right and bottom. `mode` is one of `np.pad`'s."""
    left, top, right, bottom = margins
    *batch, height, width, channels = array.shape
    padded = np.pad(array, [*[(0, 0)] * len(batch), (top, bottom), (left, right), (0, 0)], mode)
    if mode == "constant" and any(colour):
        padded[...] = np.resize(colour, channels)
        padded[..., top : top + height, left : left + width, :] = array
    return padded


def shortfall(array: Array, size: Size) -> Array:
    """How many rows and columns the picture lacks to be of this size."""
    return np.maximum(np.subtract(size, array.shape[-3:-1]), 0)


def crop(array: Array, corner: Sequence[int], size: Size) -> Array:
    top, left = corner
    return array[..., top : top + size[0], left : left + size[1], :]


def center_crop(array: Array, size: Size) -> Array:
    """The middle of the picture, with black around it if the picture is too small."""
    tall, wide = shortfall(array, size)
    array = pad(array, [wide - wide // 2, tall - tall // 2, wide // 2, tall // 2])
    return crop(array, np.subtract(array.shape[-3:-1], size) // 2, size)


def random_crop(array: Array, size: Size, rng: np.random.Generator) -> Array:
    return crop(array, rng.integers(np.subtract(array.shape[-3:-1], size) + 1), size)


def random_area(
    array: Array, scale: Interval, ratio: Interval, attempts: int, rng: np.random.Generator
) -> Array:
    """A part with a random fraction of the area (`scale`), and of width to height (`ratio`)."""
    height, width = array.shape[-3:-1]
    for size in _random_sizes((height, width), scale, ratio, attempts, rng):
        return random_crop(array, size, rng)
    rows = max(1, min(height, round(width / ratio[0])))  # the largest part with an allowed ratio
    columns = max(1, min(width, round(height * ratio[1])))
    return center_crop(array, (rows, columns))


def covering_area(
    whole: Size,
    boxes: Array,
    fraction: float,
    scale: Interval,
    ratio: Interval,
    attempts: int,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """The corner and size of such a part that holds this fraction of a box, or else of the whole.

    `boxes` is [n, 2, 2]: a top left and a bottom right corner, in pixels.
    """
    for size in _random_sizes(whole, scale, ratio, attempts, rng):
        corner = rng.integers(np.subtract(whole, size) + 1)
        inside = np.diff(boxes.clip(corner, corner + size), axis=1).prod(2)
        if (inside >= fraction * np.diff(boxes, axis=1).prod(2)).any():
            return corner, np.array(size)
    return np.zeros(2, int), np.array(whole)


def _random_sizes(
    whole: Size, scale: Interval, ratio: Interval, attempts: int, rng: np.random.Generator
) -> Iterator[Size]:
    height, width = map(int, whole)
    for _ in range(attempts):
        area = height * width * rng.uniform(*scale)
        aspect = math.exp(rng.uniform(*np.log(ratio)))
        rows, columns = round(math.sqrt(area / aspect)), round(math.sqrt(area * aspect))
        if 0 < rows <= height and 0 < columns <= width:
            yield rows, columns


def rotate(
    array: Array, degrees: float, way: Image.Resampling, expand: bool, center: Any, colour: Any
) -> Array:
    """One picture, anticlockwise about the pixel `center`. With `expand`, no corner is lost."""
    center = center and tuple(np.add(center, 0.5))  # the middle of that pixel
    planes = map(Image.fromarray, array.astype(np.float32).transpose(2, 0, 1))
    turned = np.dstack([
        np.asarray(plane.rotate(degrees, way, expand, center, fillcolor=level))
        for plane, level in zip(planes, np.resize(colour, array.shape[2]).tolist())
    ])  # fmt: skip
    if expand:  # Pillow rounds the new size up, where the nearest is wanted
        cos, sin = np.abs([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        size = np.dot([[cos, sin], [sin, cos]], array.shape[:2]).round().astype(int)
        turned = center_crop(turned, size)
    return as_dtype(turned, array.dtype)


def resampled(picture: Image.Image, change: Callable[[Image.Image], Image.Image]) -> Image.Image:
    """Pillow garbles 16-bit pixels when it mixes them, so they are changed as floats."""
    if not picture.mode.startswith("I;16"):
        return change(picture)
    floats = Image.fromarray(np.asarray(picture, np.float32))
    return Image.fromarray(as_dtype(np.asarray(change(floats)), np.dtype("uint16")))


def in_mode_of(picture: Image.Image, array: Array) -> Image.Image:
    """The numbers alone do not tell CMYK from RGBA, or a palette's indices from greys."""
    if array.dtype != np.uint8:
        return Image.fromarray(array)
    result = Image.frombytes(picture.mode, array.shape[1::-1], array.tobytes())
    if picture.palette:
        result.putpalette(picture.getpalette() or [])
    return result


def random_colours(
    image: Image.Image, intervals: Sequence[Interval], rng: np.random.Generator
) -> Image.Image:
    """Changes brightness, contrast and saturation by a factor, and hue by turns, in any order."""
    enhancers = [ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color, None]
    for number in rng.permutation(len(enhancers)):
        enhancer, amount = enhancers[number], rng.uniform(*intervals[number])
        image = enhancer(image).enhance(amount) if enhancer else turn_hue(image, amount)
    return image


def turn_hue(image: Image.Image, turns: float) -> Image.Image:
    if not turns or image.mode != "RGB":
        return image
    hue, *others = image.convert("HSV").split()
    turned = hue.point([(level + int(turns * 255)) % 256 for level in range(256)])
    return Image.merge("HSV", [turned, *others]).convert("RGB")
