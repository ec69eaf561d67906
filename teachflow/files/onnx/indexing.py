"""The ONNX rule for square brackets: slice, add the new axes, and then gather by the arrays."""

from functools import partial, reduce
from typing import Any

import numpy as np

from teachflow.core.tensor import Tensor
from teachflow.files.onnx.graph import Graph, Rule, Untranslatable, Value
from teachflow.ops.indexing import place_of_picks
from teachflow_kernels.indexing import is_mask, spelled_out

_FAR = 2**62  # a slice's bound that lies past the end of any axis


def _index(graph: Graph, x: Tensor, *computed: Tensor, key: Any) -> Value:
    pairs = spelled_out(key, computed, x.ndim)
    cut: Value = x
    new: list[int] = []  # the axes to add
    picks: dict[int, tuple[Value, int]] = {}  # positions and their rank, by axis among all those
    for axis, item in pairs:
        place = axis + len(new)
        if item is None:
            new.append(place)
        elif type(item) is slice:
            cut = _sliced(graph, cut, axis, item)
        elif is_mask(item):
            new += [] if item.ndim else [place]  # a single true or false covers a new axis
            picks |= dict(enumerate([(p, 1) for p in _true_places(graph, x, axis, item)], place))
        elif isinstance(item, Tensor):
            picks[place] = graph.cast(item, "int64"), item.ndim
        elif item is not ...:
            picks[place] = np.int64(item), 0
    cut = graph.add("Unsqueeze", cut, new) if new else cut
    if not any(rank for _, rank in picks.values()):
        for place in reversed(picks):
            cut = graph.add("Gather", cut, picks[place][0], axis=place)
        return cut
    kept = [axis for axis in range(x.ndim + len(new)) if axis not in picks]
    front = graph.add("Transpose", cut, perm=[*picks, *kept])
    taken = graph.add("GatherND", front, _coordinates(graph, [p for p, _ in picks.values()]))
    rank, at = max(rank for _, rank in picks.values()), place_of_picks([item for _, item in pairs])
    order = [*range(rank, rank + at), *range(rank), *range(rank + at, rank + len(kept))]
    return graph.add("Transpose", taken, perm=order)


def _coordinates(graph: Graph, positions: list[Value]) -> Value:
    """The positions, broadcast together and side by side along a last axis."""
    total = reduce(partial(graph.add, "Add"), positions)
    zeros = graph.add("Sub", total, total)  # onnxruntime's Expand can fail to stretch 1 to 0
    columns = [graph.add("Unsqueeze", graph.add("Add", p, zeros), [-1]) for p in positions]
    return graph.add("Concat", *columns, axis=-1)


def _true_places(graph: Graph, x: Tensor, axis: int, mask: Tensor) -> list[Value]:
    covered = graph.add("Shape", x, start=axis, end=axis + mask.ndim)
    misfit = graph.add("Not", graph.add("Equal", graph.add("Shape", mask), covered))
    flags = graph.failing_if(misfit, mask, "has a mask that does not fit") if mask.ndim else mask
    places = graph.add("NonZero", flags if mask.ndim else graph.add("Reshape", mask, [1]))
    return [graph.add("Gather", places, np.int64(row)) for row in range(mask.ndim or 1)]


def _sliced(graph: Graph, x: Value, axis: int, item: slice) -> Value:
    def bound(value: Any, default: int) -> Value:
        if isinstance(value, Tensor):
            return graph.add("Reshape", graph.cast(value, "int64"), [1])
        return [default if value is None else max(-_FAR, min(value, _FAR))]

    if isinstance(item.step, Tensor):
        raise Untranslatable("with a computed step", "Give the slice's step as a Python number.")
    if item.start is item.stop is item.step is None:
        return x
    forwards = item.step is None or item.step > 0
    start = bound(item.start, 0 if forwards else -1)
    stop = bound(item.stop, _FAR if forwards else -_FAR)
    if not forwards:  # from before the first element that gives nothing, but ONNX would start at it
        size = graph.add("Shape", x, start=axis, end=axis + 1)
        is_before = graph.add("Less", size, graph.add("Neg", start))
        stop = graph.add("Where", is_before, [0], graph.add("Min", size, stop))
    return graph.add("Slice", x, start, stop, [axis], bound(item.step, 1))


RULES: dict[str, Rule] = {"index": _index}
