"""The rules for batch norm: a channel's statistics, their running averages, and the gradient."""

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.lines import formula, lines
from teachflow.views.origins.parts import (
    Arrays,
    Cells,
    Named,
    Part,
    Series,
    divided,
    numbered,
    which_output,
)
from teachflow_widgets.numbers import Array


def statistics(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, *running = node.inputs
    if not node.attrs["training"]:
        return Cells(running[which_output(node, y)], at)
    members = Cells(x, _members(node, arrays[x], at))
    if y is node.outputs[0]:
        return Named("mean", divided(Series(members), members.at.size))
    squares = formula("(x − mean)²", {"x": members, "mean": Cells(node.outputs[0], at)})
    return Named("variance", divided(Series(squares), members.at.size))


def running_statistics(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    which, (momentum, x) = which_output(node, y), node.inputs[4:]
    old, batch = (Cells(tensor, at) for tensor in node.inputs[which:4:2])
    if not node.attrs["training"]:
        return old
    name, count = ["mean", "variance"][which], arrays[x].size // arrays[y].size
    unbiased = " · n / (n − 1)" if which and node.attrs["unbiased"] and count > 1 else ""
    known = {"kept": Cells(momentum, at * 0, digits=6), f"old {name}": old, name: batch, "n": count}
    return formula(f"kept · old {name} + (1 − kept) · {name}{unbiased}", known)


def count(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    old = Cells(node.inputs[0], at)
    return formula("count + 1", {"count": old}) if node.attrs["training"] else old


def normalize(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, *others = node.inputs
    channel = _channel(node, arrays[x], at)
    names = ["scale", "offset", "mean", "variance"]
    known = {name: Cells(tensor, channel) for name, tensor in zip(names, others)}
    return formula(
        "(x − mean) · scale / sqrt(variance + ε) + offset",
        {**known, "x": Cells(x, at), "ε": node.attrs["epsilon"]},
    )


def gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    g, x, *others = node.inputs
    channel = _channel(node, arrays[x], at) if y is node.outputs[0] else at
    members = _members(node, arrays[x], channel)
    scale, mean, variance = (Cells(tensor, channel) for tensor in others)
    spread = lines({"variance": variance, "ε": node.attrs["epsilon"]}, "s = sqrt(variance + ε)")
    known: dict[str, Part] = {**spread, "scale": scale, "mean": mean}
    term = formula("g · (x − mean) / s", known | {"g": Cells(g, members), "x": Cells(x, members)})
    for_scale, for_offset = Series(term), Series(Cells(g, members))
    if y is not node.outputs[0]:
        return for_scale if y is node.outputs[1] else for_offset
    known |= {"g": Cells(g, at), "x": Cells(x, at)}
    if not node.attrs["training"]:
        return formula("g · scale / s", known)
    known |= lines(known, "z = (x − mean) / s")
    for name, total in {"mean(g)": for_offset, "mean(g · z)": for_scale}.items():
        known[name] = Named(name, divided(total, members.size))
    return formula("(g − mean(g) − z · mean(g · z)) · scale / s", known)


def _channel(node: Node, x: Array, at: Array) -> Array:
    return np.asarray(np.unravel_index(at, x.shape)[node.attrs["axis"]])


def _members(node: Node, x: Array, channel: Array) -> Array:
    """The positions of a whole channel."""
    return np.ravel(numbered(x).take(channel, node.attrs["axis"]))
