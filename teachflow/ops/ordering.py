"""Sorting along an axis. Equal elements keep their order, and NaN comes last."""

from typing import Any

from teachflow.core.literals import as_tensor
from teachflow.core.tensor import Tensor
from teachflow.ops.classes import pick, ranking
from teachflow.ops.composing import composite
from teachflow.ops.composites import move_axis


@composite
def sort(x: Any, axis: int | None = -1, descending: bool = False) -> Tensor:
    """The elements in order along `axis`, smallest first. With None, all of them as one vector.

    out[i] = x[argsort(x)[i]]
    gradient of x = g, with each element moved back to where it came from
    """
    rows = _rows(x, axis)
    return move_axis(pick(rows, _order(rows, descending)), -1, axis or 0)


@composite
def argsort(x: Any, axis: int | None = -1, descending: bool = False) -> Tensor:
    """The positions that would sort the elements.

    out[i] = where the element that belongs at i is now. It has no gradient.
    """
    return move_axis(_order(_rows(x, axis), descending), -1, axis or 0)


def _rows(x: Any, axis: int | None) -> Tensor:
    return as_tensor(x).flatten() if axis is None else move_axis(as_tensor(x), axis, -1)


def _order(rows: Tensor, descending: bool) -> Tensor:
    keys = rows.astype("int32") if rows.dtype.kind == "b" else rows
    if descending:
        return ranking(keys)
    return ranking(-keys if keys.dtype.kind == "f" else -keys - 1)  # which holds for every integer
