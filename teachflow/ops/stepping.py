"""Ops for a loop of one's own over sequences, as Paddle's DynamicRNN and recurrent_group are.

The loop takes one position at a time. With the longest sequence first, those still running are
always the first few rows, so a state only has to get shorter.

>>> x, lengths = Tensor([1.0, 2, 3]), [1, 2]
>>> [rows.tolist() for rows in by_position(x, lengths).array]
[[2.0, 1.0], [3.0]]
"""

from typing import Any

from teachflow.core.autodiff import each, flat
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.arithmetic import where
from teachflow.ops.dynamic import Size, arange, size_along
from teachflow.ops.indexing import take
from teachflow.ops.lists import LIST
from teachflow.ops.offsets import OFFSETS, checked_offsets, offsets_from
from teachflow.ops.reductions import cumsum
from teachflow.ops.shapes import INT64, identical, only
from teachflow_kernels import stepping as kernels
from teachflow_widgets.translation import translatable


def by_position(x: Any, lengths: Any, reverse: bool = False) -> Tensor:
    """A list with, for each position, a row of every sequence that is still running."""
    return _by_position(x, checked_offsets(lengths, x), reverse=reverse)


def by_sequence(items: Tensor, lengths: Any, item: Spec, reverse: bool = False) -> Tensor:
    """The inverse of `by_position`. `item` is what is known of each item of the list."""
    return _by_sequence(items, offsets_from(lengths), reverse=reverse, item=item)


def take_sequences(x: Tensor, offsets: Tensor, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """The sequences with these numbers, end to end, and their offsets."""
    rows, offsets = _rows_of.apply(offsets, chosen)
    return take(x, rows), offsets


def repeat_rows(x: Any, lengths: Any) -> Tensor:
    """Each row of `x`, once for every token of the sequence that has its number."""
    owners = _owners(offsets := offsets_from(lengths))
    checked_offsets(offsets, owners, x)
    return take(x, owners)


def length_mask(lengths: Tensor, steps: Size) -> Tensor:
    """Along a new last axis, whether each of so many positions lies within the sequence."""
    return arange(steps) < lengths.astype("int64")[..., None]


def to_padded(x: Tensor, lengths: Tensor, steps: Size, padding: Any) -> Tensor:
    """From sequences end to end to (sequences, steps, ...)."""
    mask, starts = length_mask(lengths, steps), cumsum(lengths) - lengths
    rows = take(x, where(mask, starts[:, None] + arange(steps), 0))
    return where(mask[..., *[None] * (x.ndim - 1)], rows, padding)


def from_padded(x: Tensor, lengths: Tensor) -> Tensor:
    return x[length_mask(lengths, size_along(x, 1))]


_by_position: Op = Op(
    "by_position",
    kernels.by_position,
    lambda x, offsets, reverse: LIST,
    each(
        lambda g, out, x, offsets, reverse: _by_sequence(g, offsets, reverse=reverse, item=x.spec)
    ),
    translatable("the rows of {0} at each position"),
)
_by_sequence: Op = Op(
    "by_sequence",
    kernels.by_sequence,
    lambda items, offsets, reverse, item: Spec((None, *item.shape[1:]), item.dtype),
    each(lambda g, out, items, offsets, reverse, item: _by_position(g, offsets, reverse=reverse)),
    translatable("the rows in {0}, sequence by sequence"),
    needs_xp=True,
)
_rows_of = Op("rows_of", kernels.rows_of, lambda *inputs: [Spec((None,), INT64), OFFSETS], flat)
_owners = Op("owners", kernels.owners, lambda offsets: Spec((None,), INT64), flat, needs_xp=True)
follow_parents = Op("follow_parents", kernels.follow_parents, only("iu", identical), flat)
