"""Every head as a thumbnail: a row for each layer, and a column for each head."""

from collections.abc import Sequence

import numpy as np

from teachflow_widgets.attention.board import shade
from teachflow_widgets.drawing import Picture
from teachflow_widgets.markup import join, moved, rect, text
from teachflow_widgets.numbers import Array
from teachflow_widgets.pixels import TROUBLES, image
from teachflow_widgets.translation import ptr, tr

BLUE = (44, 144, 224)  # between the light theme's forward colour and the dark one's
ACROSS, LEFT, TOP = 12, 52, 16  # so many thumbnails fit in a row


def draw_overview(layers: Sequence[Array]) -> Picture:
    """Each layer is [heads, queries, keys]. Layers of one head each go side by side."""
    heads = max(map(len, layers))
    columns = heads if heads > 1 else min(len(layers), ACROSS)
    rows = len(layers) if heads > 1 else -(-len(layers) // ACROSS)
    pitch = int(np.clip(min(ACROSS * 28 // columns, 230 // rows), 19, 52))
    side = pitch - 3
    parts = [
        text(
            ptr("in attention", "head") if heads > 1 else tr("layer"),
            LEFT - 8,
            10,
            "tf-note",
            "end",
        )
    ]
    for column in range(columns):
        parts.append(text(str(column), LEFT + column * pitch + side / 2, 10, "tf-type", "middle"))
    for row in range(rows):
        name = tr("layer {number}", number=row) if heads > 1 else f"+{row * ACROSS}" * bool(row)
        parts.append(text(name, LEFT - 8, TOP + row * pitch + side / 2 + 4, "tf-note", "end"))
    for layer, weights in enumerate(layers):
        for head, matrix in enumerate(weights):
            row, column = (layer, head) if heads > 1 else divmod(layer, ACROSS)
            thumbnail = image(_pixels(matrix, 3 * side // 4), side, side)
            frame = rect(0, 0, side, side, "tf-grid" if layer or head else "tf-grid tf-picked")
            x, y = LEFT + column * pitch, TOP + row * pitch
            parts.append(moved(x, y, thumbnail, frame, data_head=f"{layer} {head}"))
    return Picture(join(parts), LEFT + columns * pitch, TOP + rows * pitch)


def _pixels(matrix: Array, most: int) -> Array:
    """A pixel shows the largest of its weights, since a mean would fade a thin stripe."""
    for axis, size in enumerate(matrix.shape):
        matrix = np.maximum.reduceat(matrix, range(0, size, -(-size // most)), axis)
    colours = np.where(np.isnan(matrix)[..., None], TROUBLES["NaN"][1], BLUE)
    return np.dstack([colours, 255 * shade(matrix) * (matrix != 0)]).astype("uint8")
