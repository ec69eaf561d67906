"""The transforms that leave each pixel where it is, and change its numbers or their form."""

from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import brief, flag, interval, one_of, real_number, several
from teachflow.core.errors import UsageError
from teachflow.data import pictures, transforms
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._checks import DatasetError
from teachflow.dialects.mindspore.dataset._files import FileBytes, expecting
from teachflow.dialects.mindspore.dataset.vision._base import PictureTransform, RandomTransform


class Decode(PictureTransform):
    """From the bytes of a file to uint8 [height, width, 3], or to a Pillow image."""

    def __init__(self, to_pil: bool = False) -> None:
        self.to_pil = flag("to_pil", to_pil)

    def _apply(self, picture: Any) -> Any:
        if isinstance(picture, FileBytes) and picture.path:
            with expecting(picture.layout):
                array = pictures.decode_file(picture.path, picture.tobytes())
        else:
            array = self._decoded(picture)
        return Image.fromarray(array) if self.to_pil else array

    def _decoded(self, data: Any) -> Any:
        if not isinstance(data, bytes) and np.ndim(data) > 1:
            raise DatasetError(
                f"Decode needs a file's bytes, but got a picture of shape {list(np.shape(data))}.",
                "It is decoded already: leave Decode out.",
            )
        try:
            return pictures.decode(data if isinstance(data, bytes) else np.asarray(data).tobytes())
        except Exception as error:  # damaged bytes can make a decoder fail in any way
            raise DatasetError(
                f"Decode cannot read these bytes: {error}.", "Give it all of a picture's file."
            ) from None


class Rescale(PictureTransform):
    """`picture * rescale + shift`, as float32."""

    def __init__(self, rescale: float, shift: float) -> None:
        self.rescale, self.shift = real_number("rescale", rescale), real_number("shift", shift)

    def _apply(self, picture: Any) -> Any:
        return self._array(picture).astype(np.float32) * self.rescale + self.shift


class Normalize(PictureTransform):
    """`(picture - mean) / std` as float32, with one mean and one deviation for each channel."""

    def __init__(self, mean: Any, std: Any, is_hwc: bool = True) -> None:
        self.mean = [real_number("mean", one) for one in np.ravel(mean).tolist()]
        self.std = [real_number("std", one, 0) for one in np.ravel(std).tolist()]
        self.is_hwc = flag("is_hwc", is_hwc)
        if len(self.mean) != len(self.std) or not all(self.std):
            raise UsageError(
                f"mean is {brief(mean)}, and std is {brief(std)}.",
                "Give each a number for every channel, and make no std 0.",
            )

    def _apply(self, picture: Any) -> Any:
        array = self._array(picture)
        channels = 1 if array.ndim == 2 else array.shape[-1 if self.is_hwc else -3]
        if len(self.mean) not in (1, channels):
            raise DatasetError(
                f"Normalize has {len(self.mean)} means, but a picture of shape "
                f"{list(array.shape)} has {channels} channel(s) when is_hwc is {self.is_hwc}.",
                "Give one for each channel. After ToTensor or HWC2CHW, pass is_hwc=False.",
            )
        shape = (-1,) if self.is_hwc or array.ndim == 2 else (-1, 1, 1)
        mean, std = (np.array(each, np.float32).reshape(shape) for each in (self.mean, self.std))
        return (array.astype(np.float32) - mean) / std


class HWC2CHW(PictureTransform):
    """Channels first, as a convolution wants them."""

    def _apply(self, picture: Any) -> Any:
        array = self._array(picture, batches=False)
        return np.array(array.transpose(2, 0, 1) if array.ndim == 3 else array, order="C")


class ToTensor(PictureTransform):
    """Channels first, and from 0 to 1. Despite its name it gives a NumPy array."""

    def __init__(self, output_type: Any = np.float32) -> None:
        name = getattr(output_type, "__name__", str(output_type)).lower()
        self.output_type = one_of(
            "output_type", name, ["float16", "float32", "float64", "int32", "int64", "uint8"]
        )

    def _apply(self, picture: Any) -> Any:
        array = np.atleast_3d(self._array(picture, batches=False))
        is_deep = isinstance(picture, Image.Image) and picture.mode.startswith("I;16")
        if not is_deep and array.dtype.kind in "iu" and array.itemsize > 1 and array.max() > 255:
            raise DatasetError(
                f"ToTensor divides by 255, but this {array.dtype} picture reaches {array.max()}.",
                "For 16 bits, use Rescale(1 / 65535, 0) and then HWC2CHW().",
            )
        white = 65535 if is_deep else 255
        return (array.transpose(2, 0, 1) / white).astype(self.output_type, order="C")


class ToNumpy(PictureTransform):
    def _apply(self, picture: Any) -> Any:
        return np.array(self._array(picture))


class ToPIL(PictureTransform):
    def _apply(self, picture: Any) -> Any:
        return picture if isinstance(picture, Image.Image) else _pillow(self, picture)


class Grayscale(PictureTransform):
    def __init__(self, num_output_channels: int = 1) -> None:
        self.num_output_channels = one_of("num_output_channels", num_output_channels, (1, 3))

    def _apply(self, picture: Any) -> Any:
        grey = _pillow(self, picture).convert("L")
        grey = grey.convert("RGB") if self.num_output_channels == 3 else grey
        return grey if isinstance(picture, Image.Image) else np.array(grey)


class RandomColorAdjust(RandomTransform):
    """Each argument is an interval of factors, or how far from 1 they stray. `hue` is in turns."""

    def __init__(
        self,
        brightness: Any = (1, 1),
        contrast: Any = (1, 1),
        saturation: Any = (1, 1),
        hue: Any = (0, 0),
    ) -> None:
        self.brightness = _around("brightness", brightness, 1, 0, 1e38)
        self.contrast = _around("contrast", contrast, 1, 0, 1e38)
        self.saturation = _around("saturation", saturation, 1, 0, 1e38)
        self.hue = _around("hue", hue, 0, -0.5, 0.5)

    def _apply(self, picture: Any) -> Any:
        intervals = [self.brightness, self.contrast, self.saturation, self.hue]
        image = transforms.random_colours(_pillow(self, picture), intervals, self._rng)
        is_pillow = isinstance(picture, Image.Image)
        return image if is_pillow else np.array(image).reshape(np.shape(picture))


def _around(name: str, value: Any, middle: float, least: float, most: float) -> tuple[float, float]:
    if len(ends := several(name, value, (1, 2))) == 1:
        reach = real_number(name, ends[0], 0, most)
        return max(middle - reach, least), middle + reach
    return interval(name, ends, least, most)


def _pillow(transform: PictureTransform, picture: Any) -> Image.Image:
    if isinstance(picture, Image.Image) and picture.mode not in ("L", "LA", "RGB", "RGBA"):
        with suppress(ValueError):  # then it is refused below
            picture = pictures.to_rgb(picture)[..., : 1 if picture.mode[0] in "1I" else 3]
    array = np.atleast_3d(transform._array(picture, batches=False))
    if array.dtype != np.uint8 or array.shape[2] > 4:
        raise DatasetError(
            f"{type(transform).__name__} needs uint8 [height, width, channels], but got "
            f"{array.dtype} {list(array.shape)}.",
            "Put it before Rescale, Normalize, ToTensor and HWC2CHW.",
        )
    return Image.fromarray(array[..., 0] if array.shape[2] == 1 else array)


__all__ = [
    "HWC2CHW", "Decode", "Grayscale", "Normalize", "RandomColorAdjust", "Rescale", "ToNumpy",
    "ToPIL", "ToTensor",
]  # fmt: skip
publish(globals())
