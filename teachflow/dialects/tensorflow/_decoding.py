"""Turns the bytes of a picture's file into uint8 [height, width, channels], with Pillow."""

from typing import Any

import numpy as np
from PIL import Image

from teachflow import ops
from teachflow.core.arguments import one_of
from teachflow.core.tensor import Spec, Tensor
from teachflow.data import pictures
from teachflow.dialects.tensorflow._tensor import operation, unwrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, uint8
from teachflow.dialects.tensorflow.errors import InvalidArgumentError
from teachflow.dialects.tensorflow.strings import from_string
from teachflow.ops.functions import as_dtype


@operation
def decode_image(
    contents: Any, channels: int | None = None, dtype: Any = uint8, expand_animations: bool = True
) -> Tensor:
    """`channels` is 1 for grey, 3 for RGB, 4 for RGBA, or None for those of the file."""
    count = one_of("channels", channels or 0, [0, 1, 3, 4])

    def pixels(data: bytes) -> list[Any]:
        try:
            return [_decoded(pictures.opened(data), count, expand_animations)]
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise InvalidArgumentError(
                f"This is no picture that can be decoded: {error}.",
                "Pass the result of tf.io.read_file, and take other files out of the folder.",
            ) from None

    spec = Spec((None, None, count or None), np.dtype("uint8"))
    return converted(from_string(pixels, contents, [spec], "decode_image")[0], core_dtype(dtype))


@operation
def decode_jpeg(contents: Any, channels: int = 0) -> Tensor:
    """As in TensorFlow, it reads the other formats too."""
    return unwrap(decode_image(contents, channels, expand_animations=False))


@operation
def decode_png(contents: Any, channels: int = 0, dtype: Any = uint8) -> Tensor:
    one_of("dtype", core_dtype(dtype).name, ["uint8"])
    return unwrap(decode_image(contents, channels, expand_animations=False))


def _decoded(picture: Image.Image, channels: int, all_frames: bool) -> Any:
    if all_frames and picture.format == "GIF":
        raise ValueError("teachflow reads a GIF's first frame, with expand_animations=False")
    is_grey = Image.getmodebase(picture.mode) == "L"
    has_alpha = picture.has_transparency_data and picture.format != "GIF"
    channels = channels or (1 if is_grey else 3) + has_alpha
    colours = pictures.to_rgb(picture)
    if channels < 3:
        colours = np.array(Image.fromarray(colours).convert("L"))[..., None]
    if channels % 2:
        return colours
    return np.dstack([colours, np.asarray(picture.convert("RGBA"))[..., 3]])


def converted(x: Tensor, dtype: np.dtype[Any], saturate: bool = False) -> Tensor:
    """White is 1 among floats, and the largest number of a dtype of integers."""
    if x.dtype == dtype or x.dtype.kind == dtype.kind == "f":
        return as_dtype(x, dtype)
    if dtype.kind == "f":
        return x.astype(dtype) * (1 / np.iinfo(x.dtype).max)
    white = np.iinfo(dtype).max
    if x.dtype.kind == "f":
        scaled = x * (white + 0.5)
        return (ops.clip(scaled, np.iinfo(dtype).min, white) if saturate else scaled).astype(dtype)
    levels, new = np.iinfo(x.dtype).max + 1, white + 1
    return (
        (x // (levels // new)).astype(dtype) if levels > new else x.astype(dtype) * (new // levels)
    )
