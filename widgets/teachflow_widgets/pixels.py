"""How does an array become colours? As a heat map, or as the pictures that it holds."""

import io
import math

import numpy as np
from markupsafe import Markup
from PIL import Image

from teachflow_widgets.drawing import Picture, data_uri
from teachflow_widgets.markup import join, moved, rect, tag, text
from teachflow_widgets.numbers import Array, number_text

NEGATIVE, POSITIVE, TROUBLE = (59, 111, 212), (226, 140, 20), (200, 30, 58)
MAP_WIDTH, MAP_HEIGHT = 520, 280
MOST_CELLS = 130  # along each side of a heat map
MOST_MARKS, MOST_IMAGES = 100, 32


def tint(values: Array, limit: float) -> Array:
    """RGBA in which 0 is transparent, so that the same colours serve a light and a dark page."""
    finite = np.isfinite(values)
    colours = np.where((values < 0)[..., None], NEGATIVE, POSITIVE)
    colours[~finite] = TROUBLE
    strength = np.where(finite, np.abs(values) / limit, 1)
    return np.concatenate([colours, 255 * strength[..., None]], axis=-1).astype("uint8")


def heat_map(matrix: Array, limit: float) -> Picture:
    values, merged = _merged(matrix.astype("float64"))
    rows, columns = values.shape
    side = min(MAP_WIDTH / columns, MAP_HEIGHT / rows, 24)
    cell_width, cell_height = max(side, 24 / columns), max(side, 24 / rows)
    width, height = columns * cell_width, rows * cell_height
    parts = [_image(tint(values, limit), width, height), rect(0, 0, width, height, "tf-grid")]
    for row, column in np.argwhere(~np.isfinite(values))[:MOST_MARKS]:  # one cell is easy to miss
        x, y = (column + 0.5) * cell_width, (row + 0.5) * cell_height
        parts.append(tag("circle", cx=x, cy=y, r=max(6, side * 0.9), class_="tf-curve tf-alarm"))
    parts.append(moved(0, height + 12, _colour_key(limit, signed=bool((values < 0).any()))))
    if merged != (1, 1):
        note = f"each cell is the mean of {merged[0]} × {merged[1]} numbers"
        parts.append(text(note, 0, height + 42, "tf-note"))
    return Picture(join(parts), max(width, 240), height + (24 if merged == (1, 1) else 46))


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
    finite = np.isfinite(shown)
    low, high = (shown[finite].min(), shown[finite].max()) if finite.any() else (0, 1)
    pixels = 255 * (np.where(finite, shown, low) - low) / ((high - low) or 1) * np.ones(3)
    pixels[~finite.all(axis=-1)] = TROUBLE

    scale = (58 if len(shown) > 4 else 116) / max(images.shape[1:3])
    width, height = images.shape[2] * scale, images.shape[1] * scale
    parts = []
    for number, picture in enumerate(pixels[:, ::stride, ::stride].astype("uint8")):
        sound = finite[number].all()
        caption = str(number) if sound else f"{number} ✕"
        label = text(caption, 0, height + 12, "tf-type" if sound else "tf-type tf-tinted tf-alarm")
        x, y = number % 8 * (width + 8), number // 8 * (height + 20)
        parts.append(moved(x, y, _image(picture, width, height), label))
    bottom = math.ceil(len(shown) / 8) * (height + 20)
    note = f"black is {number_text(low, 3)}, white is {number_text(high, 3)}"
    if len(shown) < len(images):
        note = f"first {len(shown)} of {len(images):,} pictures; {note}"
    parts.append(text(note, 0, bottom + 10, "tf-note"))
    across = min(len(shown), 8) * (width + 8) - 8
    return Picture(join(parts), max(across, 5.8 * len(note)), bottom + 12)


def _merged(matrix: Array) -> tuple[Array, tuple[int, ...]]:
    """Average blocks of a large matrix. Skipping rows instead could skip the one NaN."""
    block = tuple(math.ceil(size / MOST_CELLS) for size in matrix.shape)
    for axis, size in enumerate(matrix.shape):
        starts = np.arange(0, size, block[axis])
        counts = np.expand_dims(np.diff(starts, append=size), 1 - axis)
        with np.errstate(all="ignore"):
            matrix = np.add.reduceat(matrix, starts, axis) / counts
    return matrix, block


def _colour_key(limit: float, signed: bool) -> Markup:
    low = -limit if signed else 0.0
    start = 8 + 6.1 * len(number_text(low, 3))
    bar = _image(tint(np.linspace(low, limit, 48)[None], limit), 120, 9)
    ends = text(number_text(low, 3), 0, 8, "tf-type")
    ends += text(number_text(limit, 3), start + 128, 8, "tf-type")
    return ends + moved(start, 0, bar, rect(0, 0, 120, 9, "tf-grid"))


def _image(pixels: Array, width: float, height: float) -> Markup:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png")
    return tag(
        "image",
        href=data_uri(file.getvalue(), "image/png"),
        width=width,
        height=height,
        preserveAspectRatio="none",
        style="image-rendering: pixelated",
    )
