"""How are the elements along an axis put in order?"""

from typing import Any, NamedTuple

from teachflow import ops
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._shaping import axis_in, moved
from teachflow.dialects.tensorflow._static import one_int
from teachflow.dialects.tensorflow._tensor import operation, unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import core_dtype, int32
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops import classes


def _ranked(values: Any, axis: Any, direction: str) -> tuple[Tensor, Tensor]:
    """The tensor with the axis last, and the positions that put its rows in order."""
    if direction not in ("ASCENDING", "DESCENDING"):
        raise UsageError(f"direction is 'ASCENDING' or 'DESCENDING', not {direction!r:.40}.")
    x = unwrap(values)
    rows = moved(x, axis_in(axis, x.ndim), -1)
    if direction == "DESCENDING":
        return rows, classes.ranking(rows)
    turned = -rows if x.dtype.kind == "f" else -rows - 1  # which cannot overflow
    return rows, classes.ranking(turned)


@operation
def sort(values: Any, axis: Any = -1, direction: str = "ASCENDING") -> Tensor:
    return moved(classes.pick(*_ranked(values, axis, direction)), -1, axis)


@operation
def argsort(
    values: Any, axis: Any = -1, direction: str = "ASCENDING", stable: bool = False
) -> Tensor:
    """The positions that would sort the elements. Equal ones keep their order."""
    return ops.cast(moved(_ranked(values, axis, direction)[1], -1, axis), "int32")


class TopKV2(NamedTuple):
    values: Any
    indices: Any


@operation
def top_k(input: Any, k: Any = 1, sorted: bool = True, index_type: Any = int32) -> TopKV2:
    """The k largest elements of each row, largest first, and their positions."""
    x, count = unwrap(input), one_int(k, "k")
    if count < 0:
        raise invalid(f"k must be 0 or more, not {count}.")
    values, places = ops.top_k(x, count) if count else (x[..., :0], x[..., :0])
    return TopKV2(wrap(values), wrap(ops.cast(places, core_dtype(index_type))))
