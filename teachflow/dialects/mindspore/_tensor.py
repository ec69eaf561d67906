"""MindSpore's Tensor: a wrapper around a core Tensor, which it can swap for another.

`dialects/tensors.py` shows how an operator of this dialect is written. Methods such as `x.sum()`
and `x + y` are those same operators: `ops/_methods.py` hands them to this class.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core import tensor as core
from teachflow.core.conversions import NumPyAware, carries_gradient
from teachflow.core.errors import (
    NoValueError,
    ShapeError,
    UsageError,
    WrongTypeError,
)
from teachflow.core.grouping import Operator
from teachflow.core.literals import literal
from teachflow.core.op import Op
from teachflow.core.place import placed
from teachflow.core.program import current_block
from teachflow.dialects.mindspore._names import missing_attribute
from teachflow.dialects.mindspore._printing import value_text
from teachflow.dialects.mindspore._sharing import Sharing
from teachflow.dialects.mindspore.common.dtype import Type, pytype_to_dtype
from teachflow.dialects.tensors import Function as Function
from teachflow.dialects.tensors import Wrapper
from teachflow.graphs.nests import map_structure
from teachflow.ops.functions import as_dtype

_FLOAT32, _INT64 = np.dtype("float32"), np.dtype("int64")


def wrap(tensor: core.Tensor) -> Tensor:
    """The MindSpore Tensor around a core Tensor, whether that is computed or symbolic."""
    wrapper = object.__new__(Tensor)
    wrapper._core = tensor
    return wrapper


def unwrap(value: Any) -> core.Tensor:
    """The core Tensor for an operand, which is a tensor or a plain number."""
    if isinstance(value, Tensor):
        return value._core
    if isinstance(value, core.Operand):
        return value.read()
    if isinstance(value, int | float | np.number | np.bool_):
        return literal(value, None)
    kind = "NumPy array" if isinstance(value, np.ndarray) else type(value).__name__
    raise WrongTypeError(
        f"An operator needs a Tensor here, but got a {kind}.",
        "Wrap your numbers first: Tensor(values, mindspore.float32).",
    )


def promoted(*values: Any) -> list[core.Tensor]:
    """The core Tensors for operands, all of one dtype. A float wins over an int of any size."""
    tensors = [None if _is_number(value) else unwrap(value) for value in values]
    dtypes = {x.dtype for x in tensors if x is not None} or {unwrap(values[0]).dtype}
    if len(dtypes) == 1 and not any(x is None for x in tensors):
        return [x for x in tensors if x is not None]
    floats = [dtype for dtype in dtypes if dtype.kind == "f"]
    dtype = np.result_type(*(floats or dtypes))
    if not floats and any(isinstance(value, float | np.floating) for value in values):
        dtype = _FLOAT32
    elif dtype.kind == "b" and any(type(value) is int for value in values):
        dtype = _INT64
    return [
        literal(value if dtype.kind == "b" else value + 0, dtype)
        if x is None
        else as_type(x, dtype)
        for value, x in zip(values, tensors)
    ]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number)


def as_type(x: core.Tensor, dtype: Any) -> core.Tensor:
    return as_dtype(x, dtype if isinstance(dtype, np.dtype) else pytype_to_dtype(dtype).dtype)


def stored_as(x: core.Tensor, dtype: Any) -> core.Tensor:
    """`as_type` where the user asked for no cast, so that known values must fit."""
    converted = as_type(x, dtype)
    if converted is not x and x.array is not None and x.dtype.kind + converted.dtype.kind != "ff":
        core.fitted(x.numpy(), converted.dtype)
    return converted


def as_float(x: core.Tensor) -> core.Tensor:
    return x if x.dtype.kind == "f" else ops.cast(x, _FLOAT32)


def floats_as(dtype: Any, nest: Any) -> Any:
    """With each tensor of floats in the nest converted."""

    def converted(x: Any) -> Any:
        is_float = isinstance(x, Tensor) and x._core.dtype.kind == "f"
        return _cast(x, dtype) if is_float and x.dtype is not dtype else x

    return map_structure(converted, nest)


def detached(x: core.Tensor) -> core.Tensor:
    """The same value, which no tape knows."""
    if current_block():
        return ops.stop_gradient(x)
    twin = core.Tensor.holding(x.array)
    twin.name, twin.alias = x.name, x.alias
    return twin


def _name_result(step: Operator) -> None:
    """In a graph it is `Dense_0`, and not named after the last of the ops inside."""
    block = current_block()
    if block and block.nodes and block.nodes[-1].operator is step:
        result = block.nodes[-1].outputs[0]
        if result.variable is None and not result.name.startswith(f"{step.name}_"):
            result.name = block.new_name(step.name)


class _Count(int):
    """`size` is a number today and was a method in MindSpore 1.0. This is both."""

    def __call__(self) -> int:
        return int(self)


class Tensor(Wrapper, NumPyAware, Sharing):
    """An array that operators compute with. Python floats become float32, and ints int64."""

    _asarray_reads_in_grad = True  # programs use it as they use asnumpy()
    _reductions, _shape_of = ".mean(), .sum(), .any() or .all()", "ops.shape"
    _not_one_number = UsageError
    _wrap, _finish = staticmethod(wrap), staticmethod(_name_result)

    def __init__(
        self,
        input_data: Any = None,
        dtype: Any = None,
        shape: Any = None,
        init: Any = None,
        const_arg: bool = False,
    ) -> None:
        if input_data is None and shape is not None and init is not None:
            if not hasattr(init, "_filled"):
                raise WrongTypeError(
                    f"A Tensor's init is an Initializer, such as One(), not {init!r:.40}.",
                    "For a name or a number, write initializer('ones', shape).",
                )
            input_data = init._filled(shape, dtype or _FLOAT32)
        elif input_data is None or shape is not None or init is not None:
            raise UsageError(
                "A Tensor needs either its numbers, or both a shape and an init.",
                "Write Tensor([1.0, 2.0]), or Tensor(shape=(2,), dtype=float32, init=One()).",
            )
        self._core = _converted(input_data, dtype and pytype_to_dtype(dtype).dtype)

    @staticmethod
    def from_numpy(array: Any) -> Tensor:
        """A tensor that follows later changes to the array, if that is contiguous."""
        if not isinstance(array, np.ndarray):
            raise WrongTypeError(f"from_numpy needs a NumPy array, not a {type(array).__name__}.")
        tensor = Tensor(array)
        is_same = type(tensor._core.array) is type(array) and tensor._core.dtype == array.dtype
        if is_same and array.flags.c_contiguous:
            tensor._core.array = array.view()
        return tensor

    @property
    def shape(self) -> Any:
        return self._core.shape

    @property
    def dtype(self) -> Type:
        return pytype_to_dtype(self._core.dtype)

    @property
    def size(self) -> _Count:
        return _Count(-1 if None in self.shape else math.prod(self.shape))

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> tuple[int, ...]:
        """The bytes from one item to the next along each axis, if it is stored row by row."""
        return tuple(self.itemsize * math.prod(self.shape[n + 1 :]) for n in range(self.ndim))

    def value(self) -> Tensor:
        """The present value, which stays as it is when a Parameter moves on."""
        return wrap(self._core)

    @property
    def data(self) -> Tensor:
        """The same elements, through which no gradient flows."""
        return self._data()

    @data.setter
    def data(self, value: Tensor) -> None:
        if not isinstance(value, Tensor):
            raise WrongTypeError(
                f"data needs a Tensor, not a {type(value).__name__}.", "Write Tensor(values)."
            )
        self._become(detached(value._core))

    def _data(self) -> Tensor:
        return self._share_with(wrap(detached(self._core)), detached)

    def dim(self) -> int:
        return self.ndim

    def numel(self) -> int:
        return int(self.size)

    def set_dtype(self, dtype: Any) -> Type:
        """Convert this very tensor. `astype` makes another."""
        self._become(_cast(self, dtype)._core)
        return self.dtype

    def _become(self, new: core.Tensor) -> None:
        self._stop_sharing()
        self._core = new

    def _frozen_(self) -> Any:
        """What a graph builds in when it meets this tensor inside an argument."""
        return self._core

    def _assign(self, new: core.Tensor) -> None:
        """Take a new value of the same shape, as an operator that works in place gives one."""
        if new.shape != self.shape:
            raise ShapeError(f"A tensor of shape {self.shape} cannot take one of {new.shape}.")
        self._core = stored_as(new, self.dtype)

    def init_data(self) -> Tensor:
        """Itself: teachflow fills a tensor as soon as it is made."""
        return self

    def asnumpy(self) -> Any:
        """A copy of the value, as a NumPy array."""
        if self._core.array is None:
            raise NoValueError(
                "This tensor has no value yet: it belongs to a graph that is being compiled.",
                "Return it from construct, show it with ops.Print(), or use PYNATIVE_MODE.",
            )
        return np.asarray(self._core.numpy())

    numpy = asnumpy

    def tolist(self) -> Any:
        return self.asnumpy().tolist()

    def item(self) -> Any:
        """The value of a tensor with one element, as a Python number."""
        return self._item()

    def _carries_gradient(self) -> bool:
        return self._core._carries_gradient()

    def __copy__(self) -> Tensor:
        return wrap(ops.copy(self._core))  # from_numpy may have lent it the array

    def __deepcopy__(self, memo: Any) -> Tensor:
        return self.__copy__()

    def __index__(self) -> int:
        if self.size != 1 or self._core.dtype.kind not in "iub":
            raise WrongTypeError("Only a tensor that is one integer can be an index or a count.")
        return int(self)

    def __len__(self) -> int:
        return len(self._core)

    def __str__(self) -> str:
        return repr(self) if self._core.array is None else str(self.asnumpy())

    def __repr__(self) -> str:
        value = " <unknown>" if self._core.array is None else value_text(self.asnumpy())
        return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value={value})"

    def __reduce__(self) -> Any:
        return Tensor, (self.asnumpy(),)

    def __getattr__(self, name: str) -> Any:
        raise missing_attribute(self, name, "Tensor")

    def _apply_core_op(self, op: Op, operands: Sequence[Any], attrs: dict[str, Any]) -> Any:
        inputs = [x._core if isinstance(x, Tensor) else x for x in operands]
        return list(map(wrap, op.apply(*inputs, **attrs)))


operation = Tensor._operation


def _converted(value: Any, dtype: np.dtype[Any] | None) -> core.Tensor:
    if isinstance(value, Tensor | core.Operand):
        return stored_as(unwrap(value), dtype or unwrap(value).dtype)
    if carries_gradient(value):  # a list of tensors
        rows = promoted(*(_converted(row, dtype) for row in value))
        return ops.stack(rows)
    if isinstance(leaf := _first(value), str | bytes) or _is_text(leaf):
        return core.Tensor.holding(np.array(value))  # a data set's text, which no operator takes
    tensor = core.Tensor.holding(placed(core.to_array(value, dtype)))
    tensor.role = "constant"
    return tensor


def _first(value: Any) -> Any:
    return _first(value[0]) if isinstance(value, list | tuple) and value else value


def _is_text(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "US"


def tensor(
    input_data: Any = None, dtype: Any = None, shape: Any = None, init: Any = None
) -> Tensor:
    """Another spelling of `Tensor`."""
    return Tensor(input_data, dtype, shape, init)


_cast = operation(lambda x, dtype: as_type(x._core, dtype), "set_dtype")
