"""Tensor arrays: lists of tensors, in which a loop keeps what each turn made."""

from collections.abc import Callable
from functools import partial
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.tensor import Spec, Tensor
from teachflow.dialects.paddle.fluid._builder import (
    Builder,
    Description,
    checked_variables,
    new_variable,
    one_operator,
)
from teachflow.dialects.paddle.fluid._dtypes import numpy_dtype
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators.table import Lod, same_sequences
from teachflow.ops import lists, stepping
from teachflow.ops.composites import move_axis
from teachflow.ops.offsets import offsets_from

__all__ = ["array_length", "array_read", "array_write", "create_array"]


def create_array(dtype: Any) -> Variable:
    return _empty(Builder("array"), dtype)


def _operator(
    type: str, compute: Callable[..., Tensor], out: Variable | Builder, **arguments: Any
) -> Variable:
    """An operator that the table lacks, since it needs to know what an array holds."""
    inputs = {
        slot: checked_variables(type, v) for slot, v in arguments.items() if slot[0].isupper()
    }
    with one_operator(type) as opened:
        result = compute(*(variable._read() for [variable] in inputs.values()))
        out = (out.temporary(result.spec) if isinstance(out, Builder) else out)._bind(result)
    attrs = {name: value for name, value in arguments.items() if name not in inputs}
    opened.details = Description(type, inputs, {"Out": [out]}, attrs)
    return out


def _empty(layer: Builder, dtype: Any) -> Variable:
    array = new_variable(f"{layer.name}.out", lists.LIST)
    array._element = Spec((), numpy_dtype(dtype))
    return _operator("create_array", lists.empty_list, array)


def array_write(x: Variable, i: Variable, array: Variable | None = None) -> Variable:
    """Put x at position i of the array, or of a new one. Returns the array."""
    checked_variables("array_write", [x, i])
    layer = Builder("array_write")
    array = _empty(layer, x.dtype) if array is None else array
    is_first = not _element_of(array).shape
    _operator("write_to_array", lists.list_write, array, Out=array, I=i, X=x)
    array._element_lod = x._lod if is_first or same_sequences(array._element_lod, x._lod) else None
    array._element = x._cell.spec
    return array


def array_read(array: Variable, i: Variable) -> Variable:
    read = partial(lists.list_read, item=_written(array))
    out = _operator("read_from_array", read, Builder("array_read"), X=array, I=i)
    out._lod = array._element_lod
    return out


def array_length(array: Variable) -> Variable:
    _element_of(array)
    layer = Builder("array_length")
    return _operator("lod_array_length", lambda x: lists.list_length(x).reshape(1), layer, X=array)


def stacked(array: Variable, axis: int = 0) -> Variable:
    """The items side by side along a new axis."""
    layer, item = Builder("tensor_array_to_tensor"), _written(array)

    def stack(items: Tensor) -> Tensor:
        return move_axis(lists.list_stack(items, lists.list_length(items), item=item), 0, axis)

    return _operator(layer.kind, stack, layer, X=array, axis=axis, use_stack=True)


def lod_tensor_to_array(x: Variable, table: Variable) -> Variable:
    """For each position, a row of every sequence that is long enough, longest first."""
    layer = Builder("lod_tensor_to_array")
    array = _operator(layer.kind, stepping.by_position, layer, X=x, RankTable=table)
    array._element = Spec((None, *x._cell.shape[1:]), x._cell.dtype)
    return array


def array_to_lod_tensor(x: Variable, table: Variable) -> Variable:
    layer, item, offsets = Builder("array_to_lod_tensor"), _written(x), list[Tensor]()

    def join(items: Tensor, lengths: Tensor) -> Tensor:
        offsets.append(offsets_from(lengths))
        return stepping.by_sequence(items, offsets[0], item)

    out = _operator(layer.kind, join, layer, X=x, RankTable=table)
    out._lod = Lod(offsets[0], 1)
    return out


def _written(array: Variable) -> Spec:
    if not (element := _element_of(array)).shape:
        raise UsageError(
            f"Nothing has been written to {array.name!r}, so the shape of its items is unknown.",
            "Call array_write first.",
        )
    return element


def _element_of(array: Any) -> Spec:
    if not isinstance(array, Variable) or array._element is None:
        raise WrongTypeError(
            "This is no tensor array.", "Make one with create_array or array_write."
        )
    return array._element
