"""A few small pictures of a tensor that is too large for the stepper to write out.

A corner of its numbers can say nothing: in a photograph, every corner is background.
"""

import math
from dataclasses import dataclass
from itertools import islice

import numpy as np

from teachflow_widgets import pixels
from teachflow_widgets.markup import shape_text
from teachflow_widgets.numbers import Array, range_notes, trouble_text
from teachflow_widgets.translation import tr

FEW_NUMBERS = 64
MOST_TILES, TILE_SIDE, MAP_SIZE = 3, 52, (64, 132)  # the last two are pixels on the screen
MOST_CELLS, SHADES = 32, 8  # along a side, and for each sign: coarse pictures compress well
MOST_BYTES = 300_000  # of pictures in one stepper


@dataclass(frozen=True)
class Preview:
    name: str
    type: str
    images: tuple[str, ...]  # data URIs
    size: tuple[int, int]  # the height and width of each
    notes: tuple[str, ...]
    layout: tuple[int, int, int, int]  # the first image as channels, rows, columns, channels


class Previews:
    """Draws each array once, until the page has no more room for pictures."""

    def __init__(self) -> None:
        self._drawn: dict[tuple[str, int], Preview] = {}
        self._bytes = 0

    def of(self, name: str, array: Array) -> Preview | None:
        """None if the array is better shown as numbers, or has to be."""
        key = name, id(array)
        if key not in self._drawn and self._bytes < MOST_BYTES and _needs_a_picture(array):
            self._drawn[key] = _preview(name, array)
            self._bytes += sum(map(len, self._drawn[key].images))
        return self._drawn.get(key)


def _needs_a_picture(array: Array) -> bool:
    if array.size <= FEW_NUMBERS or array.dtype.kind not in "biuf":
        return False
    is_list = array.size in array.shape  # such as labels, which are best read as numbers
    return not is_list or (bool(array.any()) and not array.flat[:3].any())


def _preview(name: str, array: Array) -> Preview:
    images = pixels.as_images(array)
    if images is not None:
        stride = math.ceil(max(images.shape[1:3]) / MOST_CELLS)
        tiles = list(pixels.shades(images[:MOST_TILES, ::stride, ::stride].astype("float64"))[0])
        what = tr("{shown} of {all:,} pictures", shown=len(tiles), all=len(images))
        last = array.shape[1] not in (1, 3)
        rows, columns, channels = images.shape[1:]
        layout = (1, rows, columns, channels) if last else (channels, rows, columns, 1)
    else:
        slices = array.reshape(1, -1) if array.size in array.shape else array
        if min(slices.shape[-2:]) < 5 < len(slices):  # a row for each example, not tiny slices
            slices = slices.reshape(len(slices), -1)
        indices = islice(np.ndindex(slices.shape[:-2]), MOST_TILES)
        tiles = _heat_maps([slices[index] for index in indices])
        count = math.prod(slices.shape[:-2])
        what = tr("{shown} of {all:,} slices", shown=len(tiles), all=count)
        what = what if count > 1 else tr("heat map")
        if tiles[0].shape[:2] != slices.shape[-2:]:
            what = tr("{pictures}, averaged", pictures=what)
        layout = (1, slices.shape[-2], slices.shape[-1], 1)
    shape = np.array(tiles[0].shape[:2])
    room = np.array(MAP_SIZE if len(tiles) == 1 else (TILE_SIDE, TILE_SIDE))
    height, width = np.maximum(shape * (room / shape).min(), 32).round().astype(int).tolist()
    notes = [what, *range_notes(array), trouble_text(array)]
    kind = f"{shape_text(array.shape)} {array.dtype}"
    uris = tuple(map(pixels.png_uri, tiles))
    return Preview(name, kind, uris, (height, width), tuple(filter(None, notes)), layout)


def _heat_maps(matrices: list[Array]) -> list[Array]:
    means = np.stack([pixels.block_means(m.astype("float64"), MOST_CELLS)[0] for m in matrices])
    limit = np.abs(means[np.isfinite(means)]).max(initial=0) or 1.0
    return list(pixels.tint(np.round(means / limit * SHADES), SHADES))
