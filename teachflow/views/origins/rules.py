"""A rule for each family of core ops, which says how it makes one cell of its output.

A rule gets the node, the recorded arrays, which output is meant, and positions in that output.
Those in `MANY_AT_ONCE` take any number of positions, and the others take one.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import OPS, Tensor
from teachflow.ops.shapes import checked_axes
from teachflow.views.cell_tracking import BROADCAST, KEEP
from teachflow.views.origins import batch_norm, recurrent, transformer, updates, windows
from teachflow.views.origins.parts import (
    MOST_TERMS,
    Arrays,
    Cells,
    Formula,
    Part,
    Series,
    Unexplained,
    divided,
    numbered,
    products,
)
from teachflow_widgets.numbers import Array

Rule = Callable[[Node, Arrays, Tensor, Array], Part]

FUNCTIONS = {
    "negative", "sign", "floor", "ceil", "round", "abs", "square", "sqrt", "exp", "log", "sin",
    "cos", "erf", "tanh", "fast_tanh", "sigmoid", "relu", "logical_not", "sigmoid_cross_entropy",
    "guarded_sqrt", "guarded_rsqrt", "binary_cross_entropy", "normal_cdf",
}  # fmt: skip
MOVES = {
    "transpose", "matrix_transpose", "reshape", "reshape_like", "dynamic_reshape", "expand_dims",
    "squeeze", "split", "split_like", "spread", "index",
}  # fmt: skip
LINEAR = {*KEEP, "add", "subtract", "multiply", "divide", "guarded_divide", "negative", "where"}
SERIES: dict[str, tuple[str, str, Callable[..., Any]]] = {
    "prod": ("{0}", " · ", np.prod),
    "max": ("max({0})", ", ", np.max),
    "min": ("min({0})", ", ", np.min),
    "argmax": ("argmax({0})", ", ", np.max),
    "argmin": ("argmin({0})", ", ", np.min),
}


def elementwise(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    name, shape = node.op.name, arrays[y].shape
    operands: list[Part] = [
        Cells(x, np.broadcast_to(numbered(arrays[x]), shape).flat[at]) for x in node.inputs
    ]
    if name in KEEP and (name != "cast" or node.inputs[0].dtype.kind in y.dtype.kind + "iu"):
        return operands[0]
    blanks = ", ".join(f"{{{i}}}" for i in range(len(operands)))
    template = (node.op.formula or f"{name}({blanks})").replace("{dtype}", str(y.dtype))
    template = "1 / (1 + exp(−{0}))" if name == "sigmoid" else template
    return Formula(template, operands, node.op.kernel if name in LINEAR - KEEP else None)


def move(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Cells:
    """Do to the positions what the op did to the numbers."""
    x, *others = node.inputs
    given = [numbered(arrays[x]), *(arrays[other] for other in others)]
    moved = dict(zip(node.outputs, node.op.run_checked(given, node.attrs, np)))
    return Cells(x, moved[y].flat[at])


def look_up(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """An embedding reads an id, and then a cell in that row of the table."""
    ids = node.inputs[1]
    operands: list[Part] = [move(node, arrays, y, at)]
    operands.append(Cells(ids, at // (arrays[y].size // arrays[ids].size)))
    return Formula("{0}", operands, lambda cell, _: cell)


def put_back(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """The gradient of picking: add up the cells that were picked from this one."""
    part, *ids = node.data_inputs
    picking = OPS[node.op.name.removeprefix("un")]
    sources = picking.kernel(numbered(arrays[y]), *(arrays[x] for x in ids), **node.attrs)
    found = np.flatnonzero(sources == at)
    ids = [] if "key" in node.attrs else ids  # square brackets may lay their picks out any way
    choosers = [Cells(x, found // (arrays[part].size // arrays[x].size)) for x in ids]
    return Series(Formula("{0}", [Cells(part, found), *choosers], lambda cell, *_: cell))


def concat(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    axis, place = node.attrs["axis"], list(np.unravel_index(at, arrays[y].shape))
    for x in node.inputs:
        if place[axis] < arrays[x].shape[axis]:
            break
        place[axis] = place[axis] - arrays[x].shape[axis]
    return Cells(x, np.ravel_multi_index(place, arrays[x].shape))


def reduce(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, name = node.inputs[0], node.op.name.removesuffix("_to_each")
    shape = arrays[x].shape
    if name == "unbroadcast":
        kept = (1,) * (len(shape) - arrays[y].ndim) + arrays[y].shape
    else:
        gone = checked_axes(node.attrs["axis"], len(shape))
        kept = tuple(1 if axis in gone else size for axis, size in enumerate(shape))
    cells = Cells(x, _gathered(arrays[x], kept, at[0]))
    if name.startswith("arg") and cells.at.size > MOST_TERMS:
        raise Unexplained  # with terms left out, a position could not be counted
    if name in SERIES:
        template, joiner, combine = SERIES[name]
        return Formula(template, [Series(cells, joiner, combine)])
    return divided(Series(cells), cells.at.size) if name == "mean" else Series(cells)


def _gathered(array: Array, kept: tuple[int, ...], cell: int) -> Array:
    """The positions that fall into one cell when the array is reduced to the shape `kept`."""
    place = np.unravel_index(cell, kept) if kept else ()
    key = tuple(slice(None) if size == 1 else i for i, size in zip(place, kept))
    return np.ravel(numbered(array)[key])


def _line(array: Array, axis: int, cell: int) -> Array:
    """The positions along an axis, through one cell."""
    place: list[Any] = list(np.unravel_index(cell, array.shape))
    place[axis] = np.arange(array.shape[axis])
    return np.asarray(np.ravel_multi_index(place, array.shape))


def matmul(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    left, right = node.inputs
    rows, columns = np.atleast_2d(numbered(arrays[left])), numbered(arrays[right])
    columns = columns.swapaxes(-1, -2) if columns.ndim > 1 else columns[None]
    rows, columns = np.broadcast_arrays(rows[..., :, None, :], columns[..., None, :, :])
    place = np.unravel_index(at[0], rows.shape[:-1])
    return products(Cells(left, rows[place]), Cells(right, columns[place]))


def einsum(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """The letters of the result stay as they are, and the others run through all their values."""
    operands, sizes = list(zip(node.inputs, node.attrs["inputs"])), dict[str, int]()
    index: dict[str, Any] = dict(
        zip(node.attrs["output"], np.unravel_index(at[0], arrays[y].shape))
    )
    for x, letters in operands:
        for letter, size in zip(letters, arrays[x].shape):
            if letter not in index and sizes.get(letter, 1) == 1:
                sizes[letter] = size
    count = math.prod(sizes.values())
    if count > transformer.MOST_READS:
        raise Unexplained
    index |= zip(sizes, np.indices(list(sizes.values())).reshape(len(sizes), count))
    factors = []
    for x, letters in operands:
        place = [index[letter] * (size > 1) for letter, size in zip(letters, arrays[x].shape)]
        factors.append(Cells(x, np.broadcast_to(numbered(arrays[x])[*place], count)))
    return products(*factors)


def linear(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, weight, *bias = node.inputs
    (row, column), width = np.divmod(at, arrays[y].shape[-1]), arrays[x].shape[-1]
    along = np.arange(width)
    total = products(Cells(x, row * width + along), Cells(weight, column * width + along))
    return Formula("{0} + {1}", [total, Cells(bias[0], column)], np.add) if bias else total


def linear_weight_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """A column of the gradient times a column of the input."""
    columns = zip(node.inputs, divmod(at[0], arrays[y].shape[1]))
    return products(*(Cells(x, numbered(arrays[x])[..., i].ravel()) for x, i in columns))


def softmax(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Formula:
    x, gap = node.inputs[0], node.attrs.get("max_gap")
    line = _line(arrays[x], node.attrs.get("axis", -1), at[0])
    if gap and np.ptp(arrays[x].flat[line]) > gap:
        raise Unexplained  # the kernel raised the lowest scores first
    total = Series(Formula("exp({0})", [Cells(x, line)], lambda x: np.exp(x.astype("float64"))))
    template = "{0} − log({1})" if node.op.name == "log_softmax" else "exp({0}) / {1}"
    return Formula(template, [Cells(x, at), total])


def cross_entropy(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    if y is not node.outputs[0]:
        return softmax(node, arrays, y, at)
    scores, labels = node.inputs
    label = arrays[labels].flat[at]
    if label == node.attrs["ignore_index"]:
        return Formula("0", [Cells(labels, at)])
    right = at * arrays[scores].shape[-1] + label
    chance = softmax(node, arrays, y, right) if node.outputs[1:] else Cells(scores, right)
    return Formula("−log({0})", [chance, Cells(labels, at)])


def soft_cross_entropy(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """The probabilities of the fused op are written as numbers: its other output explains them."""
    if y is not node.outputs[0]:
        return softmax(node, arrays, y, at)
    pair = np.broadcast_arrays(*(numbered(arrays[x]) for x in node.inputs))
    rows = (numbers[np.unravel_index(at[0], numbers.shape[:-1])] for numbers in pair)
    scores, targets = map(Cells, node.inputs, rows)
    chances = arrays[node.outputs[1]].flat[scores.at] if node.outputs[1:] else scores
    term = Formula("{0} · log({1})", [targets, chances], lambda t, p: t * np.log(p + (t == 0)))
    return Formula("−{0}", [Series(term), scores])


def cross_entropy_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    g, labels, chances = node.inputs
    row, column = np.divmod(at, arrays[y].shape[-1])
    label, fused = arrays[labels].flat[row], node.op.name.startswith("softmax")
    if label == node.attrs["ignore_index"] or not (fused or label == column):
        return Formula("0", [Cells(labels, row)])
    operands = [Cells(g, row), Cells(chances, at), (label == column) * 1, Cells(labels, row)]
    if fused:
        return Formula("{0} · ({1} − {2})", operands, lambda g, p, right, _: g * (p - right))
    return Formula("−{0} / {1}", operands, lambda g, p, *_: -g / p)


MANY_AT_ONCE: dict[str, Rule] = {
    **dict.fromkeys(KEEP | BROADCAST | FUNCTIONS, elementwise),
    **dict.fromkeys(MOVES, move),
    **dict.fromkeys(["take", "pick"], look_up),
    "assign": lambda node, arrays, y, at: Cells(node.inputs[1], at),
    "zero_state": lambda node, arrays, y, at: np.zeros(at.size, int),
}
RULES: dict[str, Rule] = {
    **MANY_AT_ONCE,
    **dict.fromkeys(["sum", "mean", "unbroadcast", "max_to_each", "min_to_each", *SERIES], reduce),
    **dict.fromkeys(["unindex", "untake", "unpick"], put_back),
    **dict.fromkeys(["softmax", "log_softmax"], softmax),
    **dict.fromkeys(["cross_entropy", "softmax_cross_entropy"], cross_entropy),
    **dict.fromkeys(["cross_entropy_grad", "softmax_cross_entropy_grad"], cross_entropy_gradient),
    **dict.fromkeys(["conv2d_input_grad", "conv2d_transpose"], windows.painting),
    **dict.fromkeys(["max_pool2d", "average_pool2d"], windows.pooling),
    **dict.fromkeys(["soft_cross_entropy", "soft_softmax_cross_entropy"], soft_cross_entropy),
    **dict.fromkeys(updates.MEMORY, updates.update),
    "batch_statistics": batch_norm.statistics,
    "running_statistics": batch_norm.running_statistics,
    "count_batch": batch_norm.count,
    "batch_norm": batch_norm.normalize,
    "batch_norm_grad": batch_norm.gradient,
    "recurrent_layer": recurrent.layer,
    "recurrent_layer_grad": recurrent.layer_gradient,
    **dict.fromkeys(["gru_grad", "lstm_grad"], recurrent.paddle_gradient),
    "gru": recurrent.paddle_gru,
    "lstm": recurrent.paddle_lstm,
    "attention_weights": transformer.attention_weight,
    "standardize": transformer.standardize,
    "standardize_grad": transformer.standardize_gradient,
    "concat": concat,
    "matmul": matmul,
    "einsum": einsum,
    "linear": linear,
    "affine": linear,
    "linear_weight_grad": linear_weight_gradient,
    "conv2d": windows.convolution,
    "conv2d_filter_grad": windows.filter_gradient,
    "max_pool2d_grad": windows.max_pooling_gradient,
    "average_pool2d_grad": windows.average_pooling_gradient,
}


def parts_of(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """How the node made these cells of `y`."""
    name = node.op.name
    if _changes_nothing(node, arrays):
        return Cells(node.inputs[0], at)
    if name not in RULES or node.op is not OPS[name]:  # a student's op may have any name
        raise Unexplained
    return RULES[name](node, arrays, y, at)


def takes_many(node: Node, arrays: Arrays) -> bool:
    return node.op.name in MANY_AT_ONCE or _changes_nothing(node, arrays)


def _changes_nothing(node: Node, arrays: Arrays) -> bool:
    x, y = node.inputs[0], node.outputs[0]
    return node.op.name == "unbroadcast" and arrays[x].size == arrays[y].size
