"""Literals. The 2 in `x * 2` is a tensor that takes the dtype of the tensors beside it.

>>> x, two = as_tensors([Tensor([0.5]), 2])
>>> two.dtype
dtype('float32')
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.place import CPUPlace, current_place, using
from teachflow.core.program import open_blocks
from teachflow.core.tensor import OPS, Operand, Tensor, exact_array

if TYPE_CHECKING:
    from teachflow.core.op import Op

_NUMBERS, _LISTS = (int, float, np.number), (list, tuple)


def apply_to_any(op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> list[Tensor]:
    """`op.apply`, for operands that are not all tensors yet."""
    for operand in operands:
        if hasattr(operand, "_apply_core_op"):  # a dialect's tensor, which wraps the results
            return list(operand._apply_core_op(op, operands, attrs))
        if isinstance(operand, _LISTS) and holds_tensors(operand):
            return op.apply(*[stacked(x) if x is operand else x for x in operands], **attrs)
    return op.apply(*as_tensors(operands), **attrs)


def as_tensor(value: Any) -> Tensor:
    if isinstance(value, Operand):
        return value.read()
    if holds_tensors(value):
        value = stacked(value)
    return value.read() if isinstance(value, Operand) else Tensor(value)


def holds_tensors(value: Any) -> bool:
    if not isinstance(value, _LISTS) or set(map(type, value)) <= {float, int}:
        return False
    return any(is_tensor(item) or holds_tensors(item) for item in value)


def is_tensor(value: Any) -> bool:
    """Whether this is a tensor or a variable, of the core or of any dialect."""
    return isinstance(value, Operand) or hasattr(type(value), "_apply_core_op")


def stacked(items: Sequence[Any]) -> Any:
    """A list with tensors in it is one tensor, through which their gradients flow."""
    rows = [
        OPS["expand_dims"](item, axis=0) if is_tensor(item) or holds_tensors(item) else [item]
        for item in items
    ]
    return OPS["concat"](*rows, axis=0)


def as_tensors(operands: Sequence[Any]) -> list[Tensor]:
    """Plain numbers and lists take the dtype of the tensors beside them, if nothing is lost."""
    tensors, plain, dtype = list(operands), [], None
    for position, x in enumerate(operands):
        if isinstance(x, _NUMBERS) or (isinstance(x, _LISTS) and not holds_tensors(x)):
            plain.append(position)
        else:
            tensors[position] = tensor = as_tensor(x)
            if dtype is None and tensor.dtype.kind in "iuf":
                dtype = tensor.dtype
    for position in plain:
        tensors[position] = literal(operands[position], dtype)
    return tensors


def literal(value: Any, dtype: np.dtype[Any] | None) -> Tensor:
    """The tensor for a plain number. Loops use the same few again and again, so they are kept."""
    is_number = type(value) in (int, float) and value != 0  # 0.0 would pass for -0.0
    if is_number and not open_blocks.get():
        return _kept(value, dtype)
    return _plain(value, dtype)


@lru_cache(maxsize=256, typed=True)
def _kept(value: float, dtype: np.dtype[Any] | None) -> Tensor:
    return _plain(value, dtype)


def _plain(value: Any, dtype: np.dtype[Any] | None) -> Tensor:
    if current_place().xp is not np:
        with using(CPUPlace()):  # where a rule can read it without waiting for a GPU
            return _plain(value, dtype)
    kind = exact_array(value).dtype.kind
    keeps_own = dtype is None or kind == "b" or (kind == "f" and dtype.kind != "f")
    tensor = Tensor(value, None if keeps_own else dtype)
    if tensor.dtype.kind == "b" and kind != "b" and not np.array_equal(tensor.array, value):
        raise UsageError(f"{value!r:.40} does not fit in bool.", "Cast to int64 first.")
    if not tensor.shape:
        tensor._name, tensor.role = f"{value:g}", "literal"
    return tensor
