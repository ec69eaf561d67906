"""Works back from a softmax to the scores, and from them to the queries, the keys and the scale.

Each link is checked against the numbers that the model computed, and left out if it does not hold.
"""

import math
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

import numpy as np

from teachflow.views.attention_maps.calls import MOVES, Call, Calls, Product
from teachflow.views.origins.parts import numbered
from teachflow_kernels.arrays import Array, host_copy
from teachflow_kernels.attention import attention_scores
from teachflow_widgets.attention.model import MOST_SAMPLES, MOST_WORDS, Attention, Match

MOST_STEPS = 10  # from the dot products to the scores
_SCALINGS = ("multiply", "divide", "guarded_divide")


class _Cells(NamedTuple):
    """Some cells of an array, which reach the softmax multiplied by `scale`."""

    array: Array
    at: Array
    scale: float = 1.0

    def read(self) -> Array:
        return np.asarray(host_copy(self.array).flat[self.at], "float64")


def explained(softmax: Call, cells: Array, calls: Calls) -> Attention:
    """`cells` is [batch, heads, queries, keys]. Only the part that a view shows is explained."""
    weights = np.where(cells < 0, 0, host_copy(softmax.outputs[0]).flat[cells])
    name, at = softmax.node.operator.layer, cells[:MOST_SAMPLES, :, :MOST_WORDS]
    if softmax.name == "attention_weights":
        q, k, *mask = map(host_copy, softmax.inputs)
        array = attention_scores(q, k, mask[0] if mask else None, softmax.node.attrs["causal"])
    else:
        array = _scores(softmax, calls)
    if array.shape != softmax.outputs[0].shape:
        return Attention(name, weights)
    scores = np.where(at < 0, -np.inf, _Cells(array, at).read())
    if not _gives(scores, weights[:MOST_SAMPLES, :, :MOST_WORDS]):
        return Attention(name, weights)
    at = at[..., :MOST_WORDS]
    if softmax.name == "attention_weights":
        match = _fused_match(softmax, at, calls)
    else:
        match = _match_behind(_Cells(array, at), calls, MOST_STEPS) if at.min() >= 0 else None
    return Attention(name, weights, scores, match)


def _scores(softmax: Call, calls: Calls) -> Array:
    inner = calls.computer(softmax.inputs[0], "exp", "log_softmax")
    if "softmax" in softmax.name or inner is None:
        return softmax.inputs[0]
    shift = calls.maker(inner.inputs[0], "subtract")  # of the largest score, which changes nothing
    is_shifted = shift and calls.computer(shift.inputs[1], "max", "max_to_each")
    return (shift if shift and is_shifted else inner).inputs[0]


def _gives(scores: Array, weights: Array) -> bool:
    """Whether each row of weights is the softmax of its scores. A wrong axis makes it not so."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    expected = powers / powers.sum(axis=-1, keepdims=True)
    tolerance = 1e-2 if weights.dtype == np.float16 else 1e-3
    return np.allclose(np.nan_to_num(expected), np.nan_to_num(weights), tolerance, 1e-6)


def _match_behind(cells: _Cells, calls: Calls, steps: int) -> Match | None:
    """Follow the scores back to a product, through anything that scales, adds to or masks them."""
    cells = _unscaled(cells, calls)
    call = calls.maker(
        cells.array, "matmul", "einsum", "sum", "add", "subtract", "multiply", "where"
    )
    if call is None or steps == 0:
        return None
    if product := calls.product(call):
        return _match(product, cells, calls)
    for side, x in enumerate(call.inputs):
        if call.name == "multiply" and not np.isin(host_copy(call.inputs[1 - side]), (0, 1)).all():
            continue
        at = np.broadcast_to(numbered(x), cells.array.shape).flat[cells.at]
        sign = -1 if (call.name, side) == ("subtract", 1) else 1
        if match := _match_behind(_Cells(x, at, sign * cells.scale), calls, steps - 1):
            return match
    return None


def _unscaled(cells: _Cells, calls: Calls) -> _Cells:
    """The same cells, before they were moved or multiplied by one number."""
    array, at, scale = cells
    if (call := calls.maker(array, *MOVES - {"concat"})) and call.inputs[0].dtype.kind == "f":
        return _unscaled(_Cells(call.inputs[0], call.sources(array, at), scale), calls)
    if call := calls.maker(array, *_SCALINGS):
        x, y = call.inputs
        x, y = (y, x) if call.name == "multiply" and x.size == 1 else (x, y)
        if y.size == 1 and (number := float(y.item())):
            factor = number if call.name == "multiply" else 1 / number
            return _unscaled(_Cells(x, at, scale * factor), calls)
    return cells


def _fused_match(call: Call, at: Array, calls: Calls) -> Match | None:
    (q, k), y = call.inputs[:2], call.outputs[0]
    terms = [(LETTERS + "id")[-q.ndim :], (LETTERS + "jd")[-k.ndim :]]
    product = Product(call, terms, (LETTERS + "ij")[-y.ndim :])
    return _match(product, _Cells(y, at, 1 / math.sqrt(q.shape[-1] or 1)), calls, y.shape)


def _match(
    product: Product, cells: _Cells, calls: Calls, shape: tuple[int, ...] = ()
) -> Match | None:
    """The queries and keys, if one operand has a vector for each row and the other each column."""
    sizes = [product.sizes(0), product.sizes(1)]
    widths = [[(letter, sizes[i][letter]) for letter in sorted(product.summed(i))] for i in (0, 1)]
    if widths[0] != widths[1] or not widths[0]:
        return None
    shape = shape or tuple(max(each.get(letter, 1) for each in sizes) for letter in product.output)
    place = dict(zip(product.output, np.unravel_index(cells.at, shape or (1,))))
    vectors, picks = [], []  # every vector of an operand, and the one that each cell uses
    for term, x, own in zip(product.terms, product.call.inputs, sizes):
        kept = [letter for letter in term if letter in product.output]
        order = [term.index(letter) for letter in kept + sorted(set(term) - set(kept))]
        vectors.append(numbered(x).transpose(order).reshape(math.prod(own[a] for a in kept), -1))
        pick = np.zeros_like(cells.at)
        for letter in kept:
            pick = pick * own[letter] + place[letter] % own[letter]
        picks.append(pick)
    for q, k in [(0, 1), (1, 0)]:
        rows, columns = picks[q][..., :1], picks[k][..., :1, :]
        if (picks[q] != rows).any() or (picks[k] != columns).any():
            continue
        if rows.shape[2] == 1 and product.call.node.inputs[q].role == "parameter":
            return None  # a layer that scores each key by itself
        queries = _Cells(product.call.inputs[q], vectors[q][rows[..., 0]])
        keys = _Cells(product.call.inputs[k], vectors[k][columns[..., 0, :]])
        if cells.scale == 1:  # it may have been applied before the product
            queries, keys = _unscaled(queries, calls), _unscaled(keys, calls)
        return Match(queries.read(), keys.read(), cells.scale * queries.scale * keys.scale)
    return None
