"""The functions that make elements into batches or windows, and batches into elements."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.data import elements
from teachflow.data.batching import Column, by_columns, pad_and_stack, row_count, stack
from teachflow.data.stages import Join, Source
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec
from teachflow.dialects.tensorflow._tensor import convert_to_tensor, unwrap
from teachflow.dialects.tensorflow.data import _specs
from teachflow.dialects.tensorflow.data._sources import rows
from teachflow.dialects.tensorflow.errors import DataLossError, InvalidArgumentError
from teachflow_kernels.arrays import Array, host_copy

_UNEVEN = partial(
    InvalidArgumentError, fix="Use padded_batch, or give them one shape in a map before batch."
)


def stacking(spec: Any) -> Join:
    _require_tensors(spec, "batch")
    return by_columns(spec, [_stacked] * len(elements.parts(spec)))


def windowing(spec: Any) -> Join:
    """Each part of a window is a little source of its own."""

    def window(column: Column) -> Source:
        return Source("window", lambda: column, len(column))

    return by_columns(spec, [window] * len(elements.parts(spec)))


def padding(spec: Any, padded_shapes: Any, padding_values: Any) -> tuple[Any, Join]:
    """The spec of one padded element, and the function that pads and stacks them."""
    _require_tensors(spec, "padded_batch", TensorSpec)
    specs = elements.parts(spec)
    given = [s.shape for s in specs] if padded_shapes is None else _like(spec, padded_shapes)
    shapes = [_padded_shape(shape, part.shape) for shape, part in zip(given, specs)]
    nested = isinstance(padding_values, tuple | dict)
    values = _like(spec, padding_values) if nested else [padding_values] * len(specs)
    fillers = [_filler(value, part) for value, part in zip(values, specs)]
    padded = map(TensorSpec, shapes, (part.dtype for part in specs))
    joins = [partial(_padded, *pair) for pair in zip(shapes, fillers)]
    return elements.with_parts(spec, padded), by_columns(spec, joins)


def unbatching(spec: Any) -> tuple[Callable[[Any], Iterator[Any]], int | None]:
    """The function that takes a batch apart, and the size of every batch if that is known."""
    _require_tensors(spec, "unbatch")
    shapes = [part.shape for part in elements.parts(spec) if isinstance(part, TensorSpec)]
    size = row_count("unbatch", [shape for shape in shapes if shape], UsageError)

    def unbatch(batch: Any) -> Iterator[Any]:
        arrays = [part for part in elements.parts(batch) if part is not None]
        row_count("unbatch", [array.shape for array in arrays], InvalidArgumentError)
        return rows(spec, arrays)

    return unbatch, size


def _stacked(column: Column) -> Array:
    return None if column[0] is None else stack(column, _UNEVEN)


def _padded(shape: TensorShape, filler: Array, column: Column) -> Array:
    for array in column:
        if array.ndim != len(shape):
            raise InvalidArgumentError(
                f"padded_batch cannot pad shape {shape_text(array.shape)} to {shape_text(shape)}.",
                "Give padded_shapes a size, or None, for each axis.",
            )
        if any(size is not None and size < own for size, own in zip(shape, array.shape)):
            raise DataLossError(
                f"padded_batch only pads, but a sample of shape {shape_text(array.shape)} is "
                f"larger than {shape_text(shape)}.",
                "Raise padded_shapes, or cut the samples in a map first.",
            )
    return pad_and_stack(column, list(shape), filler)


def _padded_shape(given: Any, own: TensorShape) -> TensorShape:
    if given is not None and not isinstance(given, TensorShape):
        sizes = given if isinstance(given, list | tuple) else np.atleast_1d(given)
        given = [None if size is None or size == -1 else size for size in sizes]
    shape = TensorShape(given)
    if not shape:
        raise UsageError(
            "padded_batch needs to know how many axes each part has.",
            "Give padded_shapes, such as [None].",
        )
    if own and (len(own) != len(shape) or any(m and n and m > n for m, n in zip(own, shape))):
        raise ShapeError(
            f"padded_batch cannot pad shape {shape_text(own)} to {shape_text(shape)}.",
            "Give padded_shapes a size that is no smaller, or None, for each axis.",
        )
    return shape


def _filler(value: Any, spec: TensorSpec) -> Array:
    if value is None:
        value = "" if spec.dtype == "string" else spec.dtype.as_numpy_dtype(0)
    tensor = convert_to_tensor(value, dtype_hint=spec.dtype)
    if tensor.ndim:
        raise UsageError(f"A padding value is one value, but this has shape {tensor.shape}.")
    if tensor.dtype != spec.dtype:
        raise WrongTypeError(
            f"A part of dtype {spec.dtype.name} cannot be padded with {tensor.dtype.name}.",
            "Give padding_values the dtype of each part.",
        )
    return host_copy(unwrap(tensor).array)


def _like(spec: Any, given: Any) -> list[Any]:
    found = elements.parts_like(spec, given)
    if found is None:
        raise WrongTypeError(
            f"padded_batch was given {given!r:.60} for elements like {_specs.words_for(spec)}.",
            "Give padded_shapes and padding_values the same tuples or dicts as the elements have.",
        )
    return found


def _require_tensors(
    spec: Any, where: str, kinds: Any = (TensorSpec, _specs.NoneTensorSpec)
) -> None:
    if not all(isinstance(part, kinds) for part in elements.parts(spec)):
        raise WrongTypeError(
            f"{where} works on tensors, but the elements are {_specs.words_for(spec)}.",
            "Turn windows into tensors first, with flat_map(lambda window: window.batch(size)).",
        )
