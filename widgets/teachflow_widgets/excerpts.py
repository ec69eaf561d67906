"""Picks the few numbers of a large array to show: those to point at, and those that they read."""

import math
from typing import Any

import numpy as np

from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.translation import tr

PATCH = (2, 3)
WINDOW = (5, 5)


def patch(array: Array) -> tuple[list[int], dict[str, Any]]:
    """Some cells at the largest number of the first slice, since a corner may be all background."""
    first = (0,) * max(array.ndim - 2, 0)
    matrix = array[first]
    peak = np.unravel_index(np.abs(matrix.astype("float64")).argmax(), matrix.shape)
    indices = [np.array([0]) for _ in first] + [
        np.arange(size)[max(min(centre, size - most), 0) :][:most]
        for centre, size, most in zip(peak, matrix.shape, PATCH[-matrix.ndim :])
    ]
    cells = np.ravel_multi_index(np.ix_(*indices), array.shape).reshape(-1, indices[-1].size)
    rows = [[number_text(array.flat[cell]) for cell in row] for row in cells]
    return cells.ravel().tolist(), {"label": _label(indices), "rows": rows}


def window(array: Array, reads: Array, anchor: int) -> dict[str, Any]:
    """The cells that were read, or as many as fit in one slice through the `anchor`."""
    places = np.unravel_index(reads, array.shape)
    spans = [np.flatnonzero(np.bincount(place)) for place in places]
    axes = _plane([span.size for span in spans])
    indices = [np.array([i]) for i in np.unravel_index(anchor, array.shape)]
    for axis, most in zip(axes, WINDOW):
        start = np.searchsorted(spans[axis], indices[axis][0])
        indices[axis] = spans[axis][max(min(start, spans[axis].size - most), 0) :][:most]
    cells = np.ravel_multi_index(np.ix_(*indices), array.shape)
    width = next((index.size for index in reversed(indices) if index.size > 1), 1)
    cells = cells.reshape(-1, width)
    read = reads[np.searchsorted(reads, cells).clip(max=reads.size - 1)] == cells
    rows = [
        [number_text(array.flat[cell], 3) if was else "" for cell, was in zip(*row)]
        for row in zip(cells, read)
    ]
    note = tr("{shown} of the {all:,} cells read", shown=read.sum(), all=reads.size)
    return {"label": _label(indices), "rows": rows, "note": note if read.sum() < reads.size else ""}


def frame(layout: tuple[int, ...], cells: Array) -> list[float]:
    """Top, left, height and width, in hundredths, of those cells that are in the first picture."""
    inside = cells[cells < math.prod(layout)]
    if inside.size == 0:
        return []
    places = np.array(np.unravel_index(inside, layout)[1:3])
    box = np.array([places.min(axis=1), np.ptp(places, axis=1) + 1]) / layout[1:3]
    return [round(100 * float(share), 1) for share in box.flat]


def _plane(sizes: list[int]) -> list[int]:
    """The two axes to draw: the square of a sliding window if there is one, or else the longest."""
    for axis in reversed(range(1, len(sizes) - 1)):
        if sizes[axis] == sizes[axis + 1] > 1:
            return [axis, axis + 1]
    return sorted(np.argsort(sizes, kind="stable")[-2:].tolist())


def _label(indices: list[Array]) -> str:
    """As NumPy would index it."""

    def along(index: Array) -> str:
        steps = set(np.diff(index).tolist())
        if len(steps) != 1:
            return str(index.tolist() if steps else index[0])
        return f"{index[0]}:{index[-1] + 1}" + ("" if steps == {1} else f":{steps.pop()}")

    return f"[{', '.join(map(along, indices))}]"
