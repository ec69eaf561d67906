"""Packs a layer's numbers for the page, which has no kernel to ask for them."""

import base64
import math
from typing import Any

import numpy as np

from teachflow_widgets.attention.model import MOST_WORDS, Attention
from teachflow_widgets.numbers import Array

KEPT, MASKED, CHANGED = range(3)  # what became of a scaled dot product


def shown(array: Array, samples: int) -> Array:
    return array[:samples, :, :MOST_WORDS, :MOST_WORDS]


@np.errstate(all="ignore")
def fates(layer: Attention, samples: int) -> Array:
    weights = shown(layer.weights, samples)
    if layer.scores is None:
        return np.full(weights.shape, KEPT)
    scores = shown(layer.scores, samples)
    if layer.match is None:
        return np.where((scores <= -1e4) & (weights == 0), MASKED, KEPT)
    queries, keys, scale = layer.match
    scaled = shown(scale * queries @ keys.swapaxes(2, 3), samples)
    rounding = shown(abs(scale * queries) @ abs(keys).swapaxes(2, 3), samples)
    rounding *= 4e-3 if weights.dtype == np.float16 else 1e-5
    is_changed = abs(scores - scaled) > rounding
    is_masked = (scores == -np.inf) | ((scores < scaled - 20) & (weights < 1e-8))
    return np.where(is_masked, MASKED, np.where(is_changed, CHANGED, KEPT))


@np.errstate(all="ignore")
def packed_layer(layer: Attention, samples: int, with_vectors: bool) -> dict[str, Any]:
    weights = shown(layer.weights, samples)
    data: dict[str, Any] = {"samples": len(weights), "heads": weights.shape[1]}
    arrays = {"fates": fates(layer, samples)}
    if layer.scores is None:
        arrays["weights"] = weights
    else:  # the script takes their softmax
        rows = layer.scores[:samples, :, :MOST_WORDS]
        tops = rows.max(axis=-1, keepdims=True)
        totals = np.exp(rows - tops).sum(axis=-1, keepdims=True)
        unseen = (rows[..., MOST_WORDS:] > tops - 1e4).sum(axis=-1, keepdims=True)  # nor masked
        exact = {"scores": shown(rows, samples), "tops": tops, "totals": totals, "unseen": unseen}
        data |= {name: _packed(array, "<f4") for name, array in exact.items()}
        # The weights of a query that may look nowhere are 0 from `attention`, but NaN by hand.
        data["blind"] = math.nan if np.isnan(weights).any() else 0
    if layer.match is not None:
        queries, keys = layer.match.queries[:samples], layer.match.keys[:samples]
        arrays["dots"] = queries @ keys.swapaxes(2, 3)
        arrays |= {"queries": queries, "keys": keys} if with_vectors else {}
        data |= {"scale": layer.match.scale, "width": queries.shape[-1]}
    return data | {name: _packed(array, "<f2") for name, array in arrays.items()}


def _packed(array: Array, dtype: str) -> dict[str, Any]:
    """Samples or heads that are all alike go once. `unit` brings any size into float16's range."""
    for axis in (0, 1):
        first = array.take([0], axis)
        array = first if (array == first).all() else array
    largest = float(abs(array[np.isfinite(array)]).max(initial=0))
    unit = 2.0 ** (math.frexp(largest)[1] - 15) if dtype == "<f2" else 1
    content = (array.astype("float64") / unit).astype(dtype).tobytes()
    return {"shape": array.shape, "unit": unit, "bytes": base64.b64encode(content).decode()}
