"""`tf.image`: resizes, crops and flips [height, width, channels], or a batch of such pictures."""

from typing import Any, NamedTuple

import numpy as np

from teachflow import ops
from teachflow.core.arguments import one_of, refuse_unless_default
from teachflow.core.errors import UsageError
from teachflow.core.place import placed
from teachflow.core.tensor import Spec, Tensor
from teachflow.data import resampling, transforms
from teachflow.dialects.tensorflow import _colours, random
from teachflow.dialects.tensorflow._colours import *
from teachflow.dialects.tensorflow._colours import checked
from teachflow.dialects.tensorflow._decoding import decode_image, decode_jpeg, decode_png
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow._static import one_int, sizes_in
from teachflow.dialects.tensorflow._tensor import Function, operand, operation, unwrap
from teachflow.dialects.tensorflow.dtypes import int32
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import composites, functions, padding, selecting
from teachflow.ops.dynamic import sizes_of
from teachflow.ops.taps import call_python
from teachflow_kernels.arrays import move

_METHODS: dict[str, resampling.Method] = {"bilinear": "linear", "nearest": "centre", "area": "area"}


class ResizeMethod:
    BILINEAR, NEAREST_NEIGHBOR, AREA, BICUBIC = "bilinear", "nearest", "area", "bicubic"


@operation
def resize(
    images: Any,
    size: Any,
    method: str = "bilinear",
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
) -> Tensor:
    """To [height, width]. The result is float32 and not rescaled, but "nearest" keeps the dtype."""
    refuse_unless_default("resize", antialias=(antialias, False))
    x, sides = checked(images), sizes_in(size, "size")
    if len(sides) != 2 or any(isinstance(side, int) and side < 1 for side in sides):
        raise UsageError(f"size is [height, width], each 1 or more, not {size!r:.40}.")
    if preserve_aspect_ratio:
        old = _sides(x)
        sides = sizes_in(functions.rounded(old * ops.min(_floats(sides) / old)).astype("int64"))
    way = _METHODS[one_of("method", method, list(_METHODS))]
    return resampling.resized(x if way == "centre" else x.astype("float32"), sides, (-3, -2), way)


@operation
def resize_with_pad(
    image: Any, target_height: Any, target_width: Any, method: str = "bilinear"
) -> Tensor:
    """As large as fits with the same proportions, in the middle of a black picture."""
    x, wanted = checked(image), _floats([target_height, target_width])
    exact = _sides(x) / ops.max(_sides(x) / wanted)
    x = unwrap(resize(x, ops.floor(exact).astype("int64"), method))
    corner = ops.maximum(ops.floor((wanted - exact) / 2), 0).astype("int64")
    return _window(x, sizes_in(-corner), sizes_in([target_height, target_width]))


@operation
def resize_with_crop_or_pad(image: Any, target_height: Any, target_width: Any) -> Tensor:
    """The middle of the picture, with black around it if the picture is too small."""
    x, sides = checked(image), sizes_in([target_height, target_width])
    corner = ((_sides(x) - _floats(sides)) / 2).astype("int64")
    return _window(x, sizes_in(corner), sides)


@operation
def central_crop(image: Any, central_fraction: float) -> Tensor:
    x = checked(image)
    if not 0 < central_fraction <= 1:
        raise UsageError(f"central_fraction is above 0 and at most 1, not {central_fraction}.")
    sides = _sides(x).astype("float64")
    top, left = sizes_in(((sides - sides * central_fraction) / 2).astype("int64"))
    height, width = sizes_of(x)[-3:-1]
    return x[..., top : height - top, left : width - left, :]


def _floats(numbers: Any) -> Tensor:
    return ops.stack([unwrap(number).astype("float32") for number in numbers])


def _sides(x: Tensor) -> Tensor:
    return _floats(sizes_of(x)[-3:-1])


def _window(x: Tensor, corner: list[Any], sides: list[Any]) -> Tensor:
    """The part of this size at this corner, which is black where it lies outside the picture."""
    widths: list[Any] = [[0, 0]] * (x.ndim - 3) + [[side, side] for side in sides] + [[0, 0]]
    x = padding.padded(x, widths, "constant", operand(0, x.dtype))
    return _block(x, [at + side for at, side in zip(corner, sides)], sides, x.ndim - 3)


def _block(x: Tensor, corner: list[Any], sides: list[Any], first_axis: int = 0) -> Tensor:
    """By lists of positions, so that a trace knows the sizes even if the corner is computed."""
    for axis, (at, side) in enumerate(zip(corner, sides), first_axis):
        x = selecting.gather(x, ops.arange(side) + at, axis, 0)
    return x


@operation
def random_crop(value: Any, size: Any, seed: int | None = None) -> Tensor:
    """`size` has a number for each axis, the channels too."""
    x, sides = unwrap(value), sizes_in(size, "size")
    spare = [have - side for have, side in zip(sizes_of(x), sides)]
    if len(sides) != x.ndim or any(isinstance(room, int) and room < 0 for room in spare):
        raise invalid(f"A tensor of shape {x.shape} has no part of size {size}.")
    draws = unwrap(random.uniform([x.ndim], maxval=2**31 - 1, dtype=int32, seed=seed))
    return _block(x, [draws[n].astype("int64") % (room + 1) for n, room in enumerate(spare)], sides)


class SampleDistortedBoundingBoxV2(NamedTuple):
    begin: Any
    size: Any
    bboxes: Any


@operation
def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int = 0,
    min_object_covered: float = 0.1,
    aspect_ratio_range: Any = (0.75, 1.33),
    area_range: Any = (0.05, 1),
    max_attempts: int = 100,
    use_image_if_no_bounding_boxes: bool = False,
) -> SampleDistortedBoundingBoxV2:
    """A random part, for `tf.slice`, that covers this fraction of one box. Or else the whole."""

    def sample(*arrays: Any) -> list[Any]:
        shape, boxes, entropy = (move(array, np) for array in arrays)
        if not boxes.size and not use_image_if_no_bounding_boxes:
            raise invalid("There is no box.", "Pass use_image_if_no_bounding_boxes=True.")
        corners = (boxes if boxes.size else np.array([0, 0, 1, 1])).reshape(-1, 2, 2) * shape[:2]
        limits = area_range, aspect_ratio_range, max_attempts, np.random.default_rng(entropy)
        start, sides = transforms.covering_area(shape[:2], corners, min_object_covered, *limits)
        box = np.float32([start, start + sides] / shape[:2]).reshape(1, 1, 4)
        return [*placed(np.array([[*start, 0], [*sides, -1]], "int32")), placed(box)]

    draw = unwrap(random.uniform([2], maxval=2**31 - 1, dtype=int32, seed=seed or None))
    specs = [Spec((3,), np.dtype("int32"))] * 2 + [Spec((1, 1, 4), np.dtype("float32"))]
    given = [unwrap(image_size), unwrap(bounding_boxes), draw]
    return SampleDistortedBoundingBoxV2(*call_python(sample, given, specs, "sample_box"))


def _flips(direction: str, axis: int) -> tuple[Function, Function]:
    def flip(image: Any) -> Tensor:
        return composites.flip(checked(image), axis)

    def at_random(image: Any, seed: int | None = None) -> Tensor:
        """Each picture is flipped, or not, with equal chances."""
        x = checked(image)
        draws = unwrap(random.uniform(sizes_of(x)[:-3], seed=seed))[..., None, None, None]
        return ops.where(draws < 0.5 if x.ndim == 3 else draws > 0.5, composites.flip(x, axis), x)

    return operation(flip, f"flip_{direction}"), operation(at_random, f"random_flip_{direction}")


flip_left_right, random_flip_left_right = _flips("left_right", -2)
flip_up_down, random_flip_up_down = _flips("up_down", -3)


@operation
def rot90(image: Any, k: Any = 1) -> Tensor:
    """So many quarter turns, anticlockwise."""
    x = checked(image)
    for _ in range(one_int(k, "k") % 4):
        x = composites.swapaxes(composites.flip(x, -2), -3, -2)
    return x


__all__ = [
    "ResizeMethod", "central_crop", "decode_image", "decode_jpeg", "decode_png", "flip_left_right",
    "flip_up_down", "random_crop", "random_flip_left_right", "random_flip_up_down", "resize",
    "resize_with_crop_or_pad", "resize_with_pad", "rot90", "sample_distorted_bounding_box",
]  # fmt: skip
__all__ += _colours.__all__
publish(globals())
