"""Small heat maps of a layer's weights, activations and gradients, at each kept step.

The maps of one tensor share a scale, so a change of colour is a change of number.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup

from teachflow_widgets import pixels
from teachflow_widgets.markup import shape_text, tag
from teachflow_widgets.numbers import Array, number_text, trouble_text
from teachflow_widgets.translation import tr, translatable

Arrays = tuple[Array | None, Array | None, Array | None]
KINDS = {
    translatable("weights"): "tf-parameter",
    translatable("activations"): "tf-forward",
    translatable("gradients"): "tf-backward",
}
MOST_LAYERS, MOST_ROWS, MOST_COLUMNS, SHADES = 8, 16, 40, 8


def frame(names: Sequence[str]) -> Markup:
    options = (tag("option", name) for name in names)
    menu = tag("select", *options, title=tr("Layer (↑ and ↓ on this list)"))
    picker = tag("label", tr("Layer"), menu)
    key = tag(
        "span", tr("Blue is below zero, and orange above. The line follows the largest size.")
    )
    maps = (
        tag("div", class_=f"tf-map {colour}", data_kind=tr(kind)) for kind, colour in KINDS.items()
    )
    style = "tf-layer-maps" if names else "tf-layer-maps tf-hidden"
    return tag("div", tag("div", picker, key, class_="tf-layer-picker"), *maps, class_=style)


def of(steps: Sequence[Mapping[str, Arrays]]) -> tuple[list[dict[str, Any]], int]:
    """The layers that there is room for, evenly picked, and how many are left out."""
    names = list(dict.fromkeys(name for layers in steps for name in layers))
    picked = np.linspace(0, len(names) - 1, min(len(names), MOST_LAYERS)).round().astype(int)
    found = []
    for name in (names[i] for i in picked):
        by_kind = zip(*(layers.get(name, (None, None, None)) for layers in steps))
        found.append({"name": name, "maps": [_through_time(arrays) for arrays in by_kind]})
    return found, len(names) - len(found)


def _through_time(arrays: Sequence[Array | None]) -> list[dict[str, Any] | None]:
    sizes = [math.nan if a is None else float(np.abs(a).max()) for a in arrays]
    positive = sorted(size for size in sizes if 0 < size < math.inf) or [1.0]
    limit = positive[(len(positive) - 1) // 2]  # a spike must not wash out every other step
    low, high = math.log(positive[0]), math.log(positive[-1])
    middle, span = (low + high) / 2, max(high - low, math.log(2))  # small changes look small

    def level(size: float) -> float | None:
        """From 0 to 1, on a log scale."""
        if not math.isfinite(size):
            return None
        return round(0.5 + (math.log(size) - middle) / span, 3) if size else 0

    return [
        None if a is None else _map(a, size, limit) | {"level": level(size)}
        for a, size in zip(arrays, sizes)
    ]


def _map(array: Array, size: float, limit: float) -> dict[str, Any]:
    cells = _extremes(array)
    shades = np.where(np.isfinite(cells), cells.clip(-limit, limit) / limit * SHADES, cells)
    return {
        "image": pixels.png_uri(pixels.tint(shades.round(), SHADES)),
        "cells": cells.shape,
        "shape": shape_text(array.shape),
        "words": trouble_text(array) or tr("largest size {size}", size=number_text(size, 3)),
        "alarm": not math.isfinite(size) or size > 10 * limit,
    }


def _extremes(array: Array) -> Array:
    """A small matrix, of each block's number furthest from 0. A mean would hide an outlier."""
    highs = lows = array.reshape(len(array) if array.ndim > 1 else 1, -1).astype("float64")
    for axis, most in enumerate((MOST_ROWS, MOST_COLUMNS)):
        starts = np.arange(0, highs.shape[axis], math.ceil(highs.shape[axis] / most))
        highs, lows = (
            np.maximum.reduceat(highs, starts, axis),
            np.minimum.reduceat(lows, starts, axis),
        )
    return np.where(highs >= -lows, highs, lows)
