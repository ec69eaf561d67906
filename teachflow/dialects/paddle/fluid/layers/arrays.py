"""Tensor arrays: lists of tensors, in which a loop keeps what each turn made."""

from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Spec
from teachflow.dialects.paddle.fluid._builder import (
    Builder,
    checked_variables,
    new_variable,
    one_operator,
)
from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators.table import same_sequences
from teachflow.ops import lists, reshape

__all__ = ["array_length", "array_read", "array_write", "create_array"]


def create_array(dtype: Any) -> Variable:
    return _empty(Builder("array"), dtype)


def _empty(layer: Builder, dtype: Any) -> Variable:
    with one_operator("create_array"):
        empty = lists.empty_list()
        array = new_variable(f"{layer.name}.out", empty.spec)._bind(empty)
    array._element = Spec((), numpy_dtype(dtype))
    return array


def array_write(x: Variable, i: Variable, array: Variable | None = None) -> Variable:
    """Put x at position i of the array, or of a new one. Returns the array."""
    checked_variables("array_write", [x, i])
    layer = Builder("array_write")
    array = _empty(layer, x.dtype) if array is None else array
    _element_of(array)
    with one_operator("write_to_array"):
        array._bind(lists.list_write(array._read(), i._read(), x._read()))
    is_first = not _element_of(array).shape
    array._element_lod = x._lod if is_first or same_sequences(array._element_lod, x._lod) else None
    array._element = x._cell.spec
    return array


def array_read(array: Variable, i: Variable) -> Variable:
    element = _element_of(array)
    checked_variables("array_read", i)
    if not element.shape:
        raise UsageError(
            f"Nothing has been written to {array.name!r}, so the shape of its items is unknown.",
            "Call array_write first.",
        )
    with one_operator("read_from_array"):
        item = lists.list_read(array._read(), i._read(), item=element)
        out = Builder("array_read").temporary(element)
        out._lod = array._element_lod
        return out._bind(item)


def array_length(array: Variable) -> Variable:
    _element_of(array)
    with one_operator("lod_array_length"):
        length = reshape(lists.list_length(array._read()), [1])
        return Builder("array_length").temporary(length.spec)._bind(length)


def _element_of(array: Any) -> Spec:
    if not isinstance(array, Variable) or array._element is None:
        raise WrongTypeError(
            "This is no tensor array.", "Make one with create_array or array_write."
        )
    return array._element
