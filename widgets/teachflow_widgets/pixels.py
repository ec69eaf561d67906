"""Turns an array into colours: a heat map, or the pictures that it holds."""

import io
import math

import numpy as np
from markupsafe import Markup
from PIL import Image

from teachflow_widgets.drawing import Picture, data_uri
from teachflow_widgets.markup import join, moved, rect, tag, text, text_width
from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.prose import note_width
from teachflow_widgets.translation import tr, translatable

NEGATIVE, POSITIVE = (59, 111, 212), (226, 140, 20)
TROUBLES = {"NaN": (np.isnan, (200, 30, 58)), translatable("infinite"): (np.isinf, (0, 178, 160))}
MAP_WIDTH, MAP_HEIGHT = 520, 280
MOST_CELLS = 130  # along each side of a heat map
MOST_RINGS, MOST_IMAGES = 12, 32


def tint(values: Array, limit: float) -> Array:
    """RGBA in which 0 is transparent, so that the same colours serve a light and a dark page."""
    finite = np.isfinite(values)
    colours = np.where((values < 0)[..., None], NEGATIVE, POSITIVE)
    for test, colour in TROUBLES.values():
        colours[test(values)] = colour
    strength = np.where(finite, np.abs(values) / limit, 1)
    return np.concatenate([colours, 255 * strength[..., None]], axis=-1).astype("uint8")


def heat_map(matrix: Array, limit: float) -> Picture:
    values, merged = block_means(matrix.astype("float64"), MOST_CELLS)
    rows, columns = values.shape
    side = min(MAP_WIDTH / columns, MAP_HEIGHT / rows, 24)
    cell_width, cell_height = max(side, 24 / columns), max(side, 24 / rows)
    width, height = columns * cell_width, rows * cell_height
    parts = [image(tint(values, limit), width, height), rect(0, 0, width, height, "tf-grid")]
    for test, colour in TROUBLES.values():
        found = np.argwhere(test(values))
        if len(found) <= MOST_RINGS and side < 12:  # a few small cells are easy to miss
            for y, x in (found + 0.5) * (cell_height, cell_width):
                ring = tag("circle", cx=x, cy=y, r=side / 2 + 4, class_="tf-curve")
                parts.append(tag("g", ring, color=f"rgb{colour}"))
    key = _key(values, limit)
    parts.append(moved(0, height + 12, key.elements))
    if merged != (1, 1):
        note = tr(
            "each cell is the mean of {down} × {across} numbers", down=merged[0], across=merged[1]
        )
        parts.append(text(note, 0, height + 42, "tf-note"))
    return Picture(
        join(parts), max(width, key.width, 240), height + (24 if merged == (1, 1) else 46)
    )


def as_images(array: Array) -> Array | None:
    """The array as (batch, height, width, channels), if it looks like a batch of pictures."""
    if array.ndim == 4:
        for images in (array.transpose(0, 2, 3, 1), array):
            if images.shape[3] in (1, 3) and min(images.shape[1:3]) >= 5:
                return images
    return None


def image_grid(images: Array) -> Picture:
    stride = math.ceil(max(images.shape[1:3]) / 64)
    shown = images[:MOST_IMAGES].astype("float64")
    pixels, low, high = shades(shown)

    scale = (58 if len(shown) > 4 else 116) / max(images.shape[1:3])
    width, height = images.shape[2] * scale, images.shape[1] * scale
    parts = []
    for number, picture in enumerate(pixels[:, ::stride, ::stride]):
        sound = np.isfinite(shown[number]).all()
        caption = str(number) if sound else f"{number} ✕"
        label = text(caption, 0, height + 12, "tf-type" if sound else "tf-type tf-tinted tf-alarm")
        x, y = number % 8 * (width + 8), number // 8 * (height + 20)
        parts.append(moved(x, y, image(picture, width, height), label))
    bottom = math.ceil(len(shown) / 8) * (height + 20)
    note = tr("black is {low}, white is {high}", low=number_text(low, 3), high=number_text(high, 3))
    if len(shown) < len(images):
        note = tr(
            "first {shown} of {all:,} pictures; {key}", shown=len(shown), all=len(images), key=note
        )
    parts.append(text(note, 0, bottom + 10, "tf-note"))
    across = min(len(shown), 8) * (width + 8) - 8
    key = _trouble_key(shown)
    parts.append(moved(0, bottom + 19, key.elements))
    across = max(across, note_width(note, 5.8))
    return Picture(join(parts), across, bottom + (30 if key.width else 12))


def shades(images: Array) -> tuple[Array, float, float]:
    """The pictures as RGB, and the numbers that black and white stand for."""
    finite = np.isfinite(images)
    low, high = (images[finite].min(), images[finite].max()) if finite.any() else (0, 1)
    pixels = 255 * (np.where(finite, images, low) - low) / ((high - low) or 1) * np.ones(3)
    for test, colour in TROUBLES.values():
        pixels[test(images).any(axis=-1)] = colour
    return pixels.astype("uint8"), low, high


def thumbnail(picture: Array, side: float) -> Markup:
    """One picture in a square. Bytes and floats from 0 to 1 keep their true brightness."""
    stride = math.ceil(max(picture.shape[:2]) / 64)
    small = picture[::stride, ::stride]
    if small.dtype.kind == "f" and 0 <= small.min() <= small.max() <= 1.001:
        small = (255 * small).round().astype("uint8")
    elif small.dtype != np.uint8:
        small = np.nan_to_num(small.astype("float64"), posinf=0, neginf=0)
        small = (255 * (small - small.min()) / (np.ptp(small) or 1)).astype("uint8")
    height, width = (side * size / max(small.shape[:2]) for size in small.shape[:2])
    return moved((side - width) / 2, (side - height) / 2, image(small, width, height))


def block_means(matrix: Array, most: int) -> tuple[Array, tuple[int, ...]]:
    """Average blocks of a large matrix. Skipping rows instead could skip the one NaN."""
    block = tuple(math.ceil(size / most) for size in matrix.shape)
    matrix = np.where(np.isinf(matrix), np.inf, matrix)  # or inf and -inf would make a NaN
    for axis, size in enumerate(matrix.shape):
        starts = np.arange(0, size, block[axis])
        counts = np.expand_dims(np.diff(starts, append=size), 1 - axis)
        with np.errstate(all="ignore"):
            matrix = np.add.reduceat(matrix, starts, axis) / counts
    return matrix, block


def png_uri(pixels: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return data_uri(file.getvalue(), "image/png")


def _key(values: Array, limit: float) -> Picture:
    """What the colours mean: a scale for any finite numbers, and then NaN and infinity."""
    troubles, finite = _trouble_key(values), values[np.isfinite(values)]
    if not finite.size:
        return troubles
    low = -limit if (finite < 0).any() else 0.0
    start = 8 + text_width(number_text(low, 3), 10)
    end = start + 146 + text_width(number_text(limit, 3), 10)
    bar = image(tint(np.linspace(low, limit, 48)[None], limit), 120, 9)
    parts = [
        text(number_text(low, 3), 0, 8, "tf-type"),
        moved(start, 0, bar, rect(0, 0, 120, 9, "tf-grid")),
        text(number_text(limit, 3), start + 128, 8, "tf-type"),
        moved(end, 0, troubles.elements),
    ]
    return Picture(join(parts), end + troubles.width, 9)


def _trouble_key(values: Array) -> Picture:
    parts, x = [], 0.0
    for name, (test, colour) in TROUBLES.items():
        if test(values).any():
            parts.append(tag("rect", x=x, width=9, height=9, fill=f"rgb{colour}"))
            parts.append(text(tr(name), x + 13, 8, "tf-type"))
            x += 25 + text_width(tr(name), 10)
    return Picture(join(parts), x, 9)


def image(pixels: Array, width: float, height: float) -> Markup:
    return tag(
        "image",
        href=png_uri(pixels),
        width=width,
        height=height,
        preserveAspectRatio="none",
        style="image-rendering: pixelated",
    )
