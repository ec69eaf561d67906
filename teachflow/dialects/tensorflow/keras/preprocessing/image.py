"""`keras.preprocessing.image`: single pictures, and Keras 2's generator of augmented batches."""

import io
import math
from collections.abc import Callable
from dataclasses import KW_ONLY
from itertools import count
from typing import Any

import numpy as np
from PIL import Image

from teachflow.core.arguments import one_of
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.data import pictures
from teachflow.dialects.tensorflow.keras._batches import PyDataset
from teachflow.dialects.tensorflow.keras._folders import CHANNELS, PICTURE_ENDINGS, class_files
from teachflow.dialects.tensorflow.keras._settings import Configurable, publish_real
from teachflow.dialects.tensorflow.keras._symbolic import aside
from teachflow.dialects.tensorflow.keras._tensors import floatx, generator
from teachflow.dialects.tensorflow.keras.layers._pictures import FILL_MODES
from teachflow.files.reading import PICTURE, parsing, read_file, to_path
from teachflow.files.writing import write_file
from teachflow.ops.warping import warped


def load_img(
    path: Any, color_mode: str = "rgb", target_size: Any = None, interpolation: str = "nearest"
) -> Any:
    """A Pillow image, whose size is (height, width) if that is given."""
    mode = {1: "L", 3: "RGB", 4: "RGBA"}[CHANNELS[one_of("color_mode", color_mode, CHANNELS)]]
    method = one_of("interpolation", interpolation, ["nearest", "bilinear", "bicubic", "lanczos"])
    with parsing(file := to_path(path), "a picture"):
        picture = pictures.opened(read_file(file, PICTURE))
        is_deep = picture.mode.startswith(("I", "F"))
        picture = (Image.fromarray(pictures.to_rgb(picture)) if is_deep else picture).convert(mode)
    if target_size is None:
        return picture
    return picture.resize((target_size[1], target_size[0]), Image.Resampling[method.upper()])


def img_to_array(img: Any, *, dtype: Any = None) -> Any:
    return np.atleast_3d(np.array(img, dtype or floatx()))


def array_to_img(x: Any, *, scale: bool = True) -> Any:
    """With `scale`, the smallest number becomes black and the largest white."""
    x = np.array(x, floatx())
    if x.ndim != 3 or x.shape[2] not in CHANNELS.values():
        raise ShapeError(f"A picture is (height, width, channels), not {x.shape}.")
    x = (x - x.min()) / (np.ptp(x) or 1) * 255 if scale else x
    return Image.fromarray((x[..., 0] if x.shape[2] == 1 else x).astype("uint8"))


def save_img(path: Any, x: Any, *, scale: bool = True) -> None:
    buffer = io.BytesIO()
    buffer.name = str(to_path(path))  # by which Pillow chooses the format
    array_to_img(x, scale=scale).save(buffer)
    write_file(to_path(path), buffer.getvalue())


class ImageDataGenerator(Configurable):
    """Angles are in degrees. A shift below 1 is a fraction of the picture."""

    featurewise_center: bool = False
    samplewise_center: bool = False
    featurewise_std_normalization: bool = False
    samplewise_std_normalization: bool = False
    _: KW_ONLY
    rotation_range: float = 0
    width_shift_range: float = 0.0
    height_shift_range: float = 0.0
    brightness_range: Any = None
    shear_range: float = 0.0
    zoom_range: Any = 0.0
    fill_mode: str = "nearest"
    cval: float = 0.0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    rescale: float | None = None
    preprocessing_function: Any = None
    validation_split: float = 0.0

    def fit(self, x: Any) -> None:
        x = np.asarray(x, floatx()) * (self.rescale or 1)
        self.mean, self.std = x.mean((0, 1, 2)), x.std((0, 1, 2))

    def flow(
        self,
        x: Any,
        y: Any = None,
        batch_size: int = 32,
        shuffle: bool = True,
        seed: Any = None,
        subset: Any = None,
    ) -> "Flow":
        x, rows = np.asarray(x), self._part(np.arange(len(x)), subset)
        if x.ndim != 4:
            raise ShapeError(f"flow takes (batch, height, width, channels), not {x.shape}.")
        labels = None if y is None else np.asarray(y)[rows]
        return Flow(self, lambda n: x[rows[n]], len(rows), labels, batch_size, shuffle, seed)

    def flow_from_directory(
        self,
        directory: Any,
        target_size: Any = (256, 256),
        color_mode: str = "rgb",
        classes: Any = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: Any = None,
        subset: Any = None,
        interpolation: str = "nearest",
    ) -> "Flow":
        found = class_files(directory, (*PICTURE_ENDINGS, ".ppm", ".tif", ".tiff"), classes)
        pairs = [
            (n, x) for n, paths in enumerate(found.values()) for x in self._part(paths, subset)
        ]
        numbers = np.array([number for number, _ in pairs], "int32")
        labels = {"categorical": np.eye(len(found))[numbers], "binary": numbers, "sparse": numbers}
        y = class_mode and labels[one_of("class_mode", class_mode, labels)].astype(floatx())
        print(f"Found {len(pairs)} images belonging to {len(found)} classes.")

        def read(number: int) -> Any:
            return img_to_array(load_img(pairs[number][1], color_mode, target_size, interpolation))

        flow = Flow(self, read, len(pairs), y, batch_size, shuffle, seed)
        names = [str(path.relative_to(to_path(directory))) for _, path in pairs]
        indices = {name: number for number, name in enumerate(found)}
        vars(flow).update(class_indices=indices, num_classes=len(found), filenames=names)
        vars(flow).update(classes=numbers, labels=numbers)
        return flow

    def _part(self, items: Any, subset: Any) -> Any:
        cut = int(len(items) * self.validation_split)
        parts = {"validation": items[:cut], "training": items[cut:]}
        return items if subset is None else parts[one_of("subset", subset, parts)]

    def _changed(self, x: Any, random: np.random.Generator) -> Any:
        def draw(low: float, high: float | None = None) -> Any:
            span = (-low if high is None else high) - low
            return (low + span * random.random((len(x), 1, 1))).astype(x.dtype)

        zoom = (
            self.zoom_range
            if np.ndim(self.zoom_range)
            else (1 - self.zoom_range, 1 + self.zoom_range)
        )
        shifts = zip((self.height_shift_range, self.width_shift_range), x.shape[1:])
        down, across = (draw(shift * size if shift < 1 else shift) for shift, size in shifts)
        angle, shear = (np.radians(draw(most)) for most in (self.rotation_range, self.shear_range))
        tall, wide = draw(*zoom), draw(*zoom)
        if any(np.any(amount) for amount in (down, across, angle, shear, tall - 1, wide - 1)):
            rows = tall * np.cos(angle), -wide * np.sin(angle + shear), down
            columns = tall * np.sin(angle), wide * np.cos(angle + shear), across
            mode = FILL_MODES[one_of("fill_mode", self.fill_mode, FILL_MODES)]
            with aside():
                maps = [list(map(Tensor, numbers)) for numbers in (rows, columns)]
                x = warped(Tensor(x), maps, mode, self.cval, nearest=False).numpy()
        for axis, flips in (2, self.horizontal_flip), (1, self.vertical_flip):
            x = np.where(draw(1)[..., None] < 0, np.flip(x, axis), x) if flips else x
        if self.brightness_range is not None:
            x = (x * draw(*self.brightness_range)[..., None]).clip(0, 255)
        if self.preprocessing_function:
            x = np.array([self.preprocessing_function(picture) for picture in x], x.dtype)
        x = x * (self.rescale or 1)
        if self.samplewise_center or self.samplewise_std_normalization:
            x = x - x.mean((1, 2, 3), keepdims=True)
        x = x / (x.std((1, 2, 3), keepdims=True) + 1e-6) if self.samplewise_std_normalization else x
        if self.featurewise_center or self.featurewise_std_normalization:
            if not hasattr(self, "mean"):
                raise UsageError("The featurewise settings need the data's mean.", "Call fit(x).")
            x = x - self.mean
        return x / (self.std + 1e-6) if self.featurewise_std_normalization else x


class Flow(PyDataset):
    """A generator's batches. `fit` takes one pass for an epoch, and a `for` loop never ends."""

    def __init__(
        self,
        maker: ImageDataGenerator,
        read: Callable[[int], Any],
        n: int,
        y: Any,
        batch_size: int,
        shuffle: bool,
        seed: Any,
    ) -> None:
        self._maker, self._read, self._y, self._shuffle = maker, read, y, shuffle
        self.n = self.samples = n
        self.batch_size, self._random = batch_size, generator(seed)
        self.on_epoch_end()
        self.reset()

    def reset(self) -> None:
        self._numbers = count()

    def on_epoch_end(self) -> None:
        self._order = self._random.permutation(self.n) if self._shuffle else np.arange(self.n)

    def __len__(self) -> int:
        return math.ceil(self.n / self.batch_size)

    def __getitem__(self, number: int) -> Any:
        rows = self._order[number * self.batch_size : (number + 1) * self.batch_size]
        x = self._maker._changed(np.array([*map(self._read, rows)], floatx()), self._random)
        return x if self._y is None else (x, self._y[rows])

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        batch = self[number := next(self._numbers) % len(self)]
        if number == len(self) - 1:
            self.on_epoch_end()
        return batch

    next = __next__


publish_real(globals())
