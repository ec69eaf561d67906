"""Loads and crops pictures as Paddle does with OpenCV: [height, width, 3] as blue, green, red.

A grey picture is [height, width].
"""

from typing import Any

import numpy as np
from PIL import Image, ImageOps

from teachflow.core.errors import ShapeError, UsageError
from teachflow.data import pictures
from teachflow.data.resampling import as_dtype, resample
from teachflow.dialects.paddle._names import publish
from teachflow.files.reading import PICTURE, parsing, read_file, to_path

__all__ = [
    "center_crop", "left_right_flip", "load_and_transform", "load_image", "load_image_bytes",
    "random_crop", "resize_short", "simple_transform", "to_chw",
]  # fmt: skip


def load_image(file: Any, is_color: bool = True) -> Any:
    with parsing(path := to_path(file), "a picture"):
        return _decoded(read_file(path, PICTURE), is_color)


def load_image_bytes(bytes: bytes, is_color: bool = True) -> Any:
    try:
        return _decoded(bytes, is_color)
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise UsageError(f"These bytes are no picture: {error}.") from None


def _decoded(data: bytes, is_color: bool) -> Any:
    picture = pictures.opened(data)
    ImageOps.exif_transpose(picture, in_place=True)  # OpenCV turns a photograph upright
    rgb = pictures.to_rgb(picture)
    return rgb[..., ::-1].copy() if is_color else np.array(Image.fromarray(rgb).convert("L"))


def resize_short(im: Any, size: int) -> Any:
    """Make the shorter side this long, and keep the proportions."""
    [size], shorter = pictures.pixel_counts("size", size, [1]), min(im.shape[:2])
    sides = pictures.height_and_width([size * side // shorter for side in im.shape[:2]])
    resized = as_dtype(resample(np.atleast_3d(im), sides, "cubic"), im.dtype)
    return resized[..., 0] if resized.shape[2] == 1 else resized


def to_chw(im: Any, order: tuple[int, ...] = (2, 0, 1)) -> Any:
    return im.transpose(order)


def center_crop(im: Any, size: int, is_color: bool = True) -> Any:
    top, left = (spare // 2 for spare in _spare(im, size))
    return im[top : top + size, left : left + size]


def random_crop(im: Any, size: int, is_color: bool = True) -> Any:
    """It follows `np.random.seed`, as Paddle's does."""
    top, left = (np.random.randint(spare + 1) for spare in _spare(im, size))
    return im[top : top + size, left : left + size]


def _spare(im: Any, size: int) -> list[int]:
    if size > min(im.shape[:2]):
        raise ShapeError(f"A picture of shape {list(im.shape)} is too small for a crop of {size}.")
    return [side - size for side in im.shape[:2]]


def left_right_flip(im: Any, is_color: bool = True) -> Any:
    return im[:, ::-1]


def simple_transform(
    im: Any,
    resize_size: int,
    crop_size: int,
    is_train: bool,
    is_color: bool = True,
    mean: Any = None,
) -> Any:
    """Resize, crop (in training at random, with a random flip), and subtract the mean.

    The result is float32 with the channels first, and is not divided by 255.
    """
    im = (random_crop if is_train else center_crop)(resize_short(im, resize_size), crop_size)
    if is_train and np.random.randint(2) == 0:
        im = left_right_flip(im)
    im = (to_chw(im) if im.ndim == 3 else im).astype("float32")
    mean = np.asarray(0 if mean is None else mean, "float32")
    return im - (mean[:, None, None] if mean.ndim == 1 and is_color else mean)


def load_and_transform(
    filename: Any,
    resize_size: int,
    crop_size: int,
    is_train: bool,
    is_color: bool = True,
    mean: Any = None,
) -> Any:
    im = load_image(filename, is_color)
    return simple_transform(im, resize_size, crop_size, is_train, is_color, mean)


publish(globals())
