"""The rules for a transformer's two fused ops: the weights of attention, and layer norm."""

import math

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.parts import (
    Arrays,
    Cells,
    Formula,
    Named,
    Part,
    Series,
    Unexplained,
    divided,
    numbered,
    products,
    value,
)
from teachflow_kernels.attention import attention_scores
from teachflow_widgets.numbers import Array

MOST_READS = 1_000_000  # of keys' cells, by all the weights of one query


def attention_weight(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    *batch, query, key = (int(i) for i in np.unravel_index(at[0], arrays[y].shape))
    (count, width), (q, k, *masks) = arrays[node.inputs[1]].shape[-2:], node.inputs
    if count * count * width > MOST_READS:
        raise Unexplained

    def matrix(x: Tensor, *shape: int) -> Array:
        stretched = np.broadcast_to(numbered(arrays[x]), (*arrays[y].shape[:-2], *shape))
        return np.asarray(stretched[*batch])

    row, rows = matrix(q, *arrays[q].shape[-2:])[query], matrix(k, count, width)
    marks = [Cells(mask, matrix(mask, *arrays[y].shape[-2:])[query]) for mask in masks]
    mask = value(marks[0], arrays) if marks else None
    [scores] = attention_scores(arrays[q].flat[row[None]], arrays[k].flat[rows], mask, False)
    seen = np.flatnonzero(scores[: query + 1 if node.attrs["causal"] else None] != -np.inf)
    if not seen.size:
        return Formula("0", [*marks])
    dot = products(Cells(q, row), Cells(k, rows[key]))
    score = Formula(f"{{0}} / sqrt({width})", [dot], lambda dot: dot / math.sqrt(width))
    if mask is not None and mask.dtype.kind == "f":
        score = Formula("{0} + {1}", [score, Cells(masks[0], marks[0].at[[key]])], np.add)
    total = Series(Formula("exp({0})", [scores[seen]], lambda x: np.exp(x.astype("float64"))))
    own: Part = Named(f"score[{key}]", score) if key in seen else np.array([-np.inf])
    read = [Cells(q, row), Cells(k, rows[seen].ravel()), *marks]
    weight = Formula("exp({0}) / {1}", [own, total, *read], lambda *_: arrays[y].flat[at])
    return Named(f"weight[{key}]", weight)


def standardize(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, epsilon, is_gain = node.inputs[0], node.attrs["epsilon"], y is node.outputs[1]
    width = math.prod(arrays[x].shape[node.attrs["axis"] :])
    row = Cells(x, (at if is_gain else at // width) * width + np.arange(width))
    mean = Named("mean", divided(Series(row), width))
    means = np.repeat(value(mean, arrays), width)
    squares = Formula("({0} − {1})²", [row, means], lambda x, mean: (x - mean) ** 2)
    variance = Named("variance", divided(Series(squares), width))
    if is_gain:
        return Formula(f"1 / sqrt({{0}} + {epsilon:g})", [variance])
    return Formula(f"({{0}} − {{1}}) / sqrt({{2}} + {epsilon:g})", [Cells(x, at), mean, variance])


def standardize_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    g, z, gain = node.inputs
    width = math.prod(arrays[y].shape[node.attrs["axis"] :])
    row = at // width * width + np.arange(width)
    shift = Named("through the mean", divided(Series(Cells(g, row)), width))
    spread = Named("through the variance", divided(products(Cells(g, row), Cells(z, row)), width))
    return Formula(
        "{0} · ({1} − {2} − {3} · {4})",
        [Cells(gain, at // width), Cells(g, at), shift, Cells(z, at), spread],
        lambda gain, g, shift, z, spread: gain * (g - shift - z * spread),
    )
