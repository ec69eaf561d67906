"""tf.TensorArray, which can grow inside a traced loop, as a Python list cannot."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.grouping import operator
from teachflow.dialects.tensorflow._names import missing_attribute
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import Tensor, operation, unwrap, wrap
from teachflow.dialects.tensorflow.dtypes import DType, as_dtype
from teachflow.dialects.tensorflow.errors import OutOfRangeError, invalid
from teachflow.ops import lists


class TensorArray(tuple[Tensor, Tensor]):
    """Tensors of one shape and dtype. `write` returns a new array, and leaves this one as it was.

    It is a pair, the list and its size, so that loops and branches carry it like any other nest.
    """

    dtype: DType
    dynamic_size: bool
    _shape: list[TensorShape]  # shared with every later version: a write in a loop tells them all

    def __new__(
        cls,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        element_shape: Any = None,
        name: str | None = None,
    ) -> TensorArray:
        if size is None:
            raise invalid("A TensorArray needs a size.", "Or write size=0, dynamic_size=True.")
        array = super().__new__(cls, (wrap(lists.empty_list()), wrap(_position(size))))
        array.dtype, array.dynamic_size = as_dtype(dtype), bool(dynamic_size)
        array._shape = [TensorShape(element_shape)]
        return array

    def _make(self, parts: Iterable[Tensor]) -> TensorArray:
        twin = tuple.__new__(TensorArray, parts)
        vars(twin).update(vars(self))
        return twin

    def write(self, index: Any, value: Any, name: str | None = None) -> TensorArray:
        """The same array, but with this value at this index."""
        (items, size), item = map(unwrap, self), unwrap(value, self.dtype)
        if item.dtype != self.dtype._core or not self._shape[0].is_compatible_with(item.shape):
            raise invalid(
                f"This TensorArray holds {self.dtype.name} of shape {self._shape[0]}, not "
                f"{as_dtype(item.dtype).name} of shape {item.shape}."
            )
        with operator("write"):
            at = _position(index)
            if self.dynamic_size:
                size = ops.maximum(size, at + 1)
            else:
                ops.tap(at < size, _require_room)
            items = lists.list_write(items, at, item)
        self._shape[0] = self._shape[0].merge_with(item.shape)
        return self._make([wrap(items), wrap(size)])

    def size(self, name: str | None = None) -> Tensor:
        return self[1]

    @operation
    def read(self, index: Any) -> core.Tensor:
        if not self._shape[0]:
            raise invalid("Nothing is written to this TensorArray before it is read.")
        spec = core.Spec(tuple(self._shape[0]), self.dtype._core)
        return lists.list_read(unwrap(self[0]), _position(index), item=spec)

    @operation
    def stack(self) -> core.Tensor:
        """All the items in one tensor, along a new first axis."""
        if not self._shape[0]:
            return unwrap(np.zeros(0, self.dtype._core))
        spec = core.Spec(tuple(self._shape[0]), self.dtype._core)
        return lists.list_stack(unwrap(self[0]), unwrap(self[1]), item=spec)

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, "TensorArray", name)

    def __repr__(self) -> str:
        return f"<tf.TensorArray of {self.dtype.name}, each of shape {self._shape[0]}>"


def _position(value: Any) -> core.Tensor:
    tensor = unwrap(value)
    if tensor.shape or tensor.dtype.kind not in "iu":
        raise invalid("An index or a size of a TensorArray is one whole number.")
    return tensor if tensor.dtype == np.int32 else ops.cast(tensor, "int32")


def _require_room(fits: bool) -> None:
    if not fits:
        raise OutOfRangeError(
            "this index is past the end of the TensorArray.", "Make it with dynamic_size=True."
        )
