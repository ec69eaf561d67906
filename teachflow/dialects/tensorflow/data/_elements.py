"""What is an element? Tuples and dicts around arrays. A list is no structure: it is one array.

Arrays travel bare through the stages, and become tensors only as they leave. An element's spec has
the same form, around TensorSpecs. A part may also be None, or a whole dataset, as a window is.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.errors import shape_text
from teachflow.data.pipeline import Declared
from teachflow.dialects.tensorflow._shapes import TensorShape, TensorSpec


@dataclass(frozen=True)
class DatasetSpec:
    """The spec of a part that is itself a dataset."""

    element_spec: Any

    def __repr__(self) -> str:
        return f"DatasetSpec({self.element_spec!r}, TensorShape([]))"


@dataclass(frozen=True)
class NoneTensorSpec:
    """The spec of a part that is None."""


def parts(element: Any) -> list[Any]:
    """In order. Those of a dict are in the order of their sorted keys."""
    if isinstance(element, dict):
        return [part for key in sorted(element) for part in parts(element[key])]
    if isinstance(element, tuple):
        return [part for item in element for part in parts(item)]
    return [element]


def with_parts(form: Any, new: Iterator[Any]) -> Any:
    """The same structure, around other parts."""
    if isinstance(form, dict):
        filled = {key: with_parts(form[key], new) for key in sorted(form)}
        return type(form)((key, filled[key]) for key in form)
    if isinstance(form, tuple):
        return getattr(form, "_make", tuple)([with_parts(item, new) for item in form])
    return next(new)


def each_part(function: Callable[..., Any], *elements: Any) -> Any:
    return with_parts(elements[0], map(function, *map(parts, elements)))


def parts_like(spec: Any, value: Any) -> list[Any] | None:
    """What the value has where the spec has its parts, or None if their structures differ."""
    if isinstance(spec, dict) and isinstance(value, dict) and spec.keys() == value.keys():
        found = [parts_like(spec[key], value[key]) for key in sorted(spec)]
    elif isinstance(spec, tuple) and isinstance(value, tuple) and len(spec) == len(value):
        found = [parts_like(*pair) for pair in zip(spec, value)]
    else:
        return None if isinstance(spec, dict | tuple) else [value]
    return None if None in found else [part for some in found for part in some or ()]


# These two run for every sample, so they take a short cut for the two usual structures.
def unpacker(spec: Any) -> Callable[[Any], Sequence[Any]]:
    if isinstance(spec, TensorSpec):
        return lambda array: (array,)
    return tuple if _is_flat(spec) else parts


def packer(spec: Any) -> Callable[[Sequence[Any]], Any]:
    if isinstance(spec, TensorSpec):
        return itemgetter(0)
    return tuple if _is_flat(spec) else lambda new: with_parts(spec, iter(new))


def _is_flat(spec: Any) -> bool:
    return type(spec) is tuple and not any(isinstance(item, tuple | dict) for item in spec)


def spec_of(tensor: core.Tensor) -> TensorSpec:
    return TensorSpec(tensor.shape, tensor.dtype)


def reshaped(spec: Any, change: Callable[[TensorShape], Any]) -> Any:
    """The spec with each tensor's shape changed."""
    return each_part(
        lambda s: TensorSpec(change(s.shape), s.dtype) if isinstance(s, TensorSpec) else s, spec
    )


def either(a: Any, b: Any) -> Any:
    """The spec of a part that may be `a` or `b`, or None if they have too little in common."""
    if not (isinstance(a, TensorSpec) and isinstance(b, TensorSpec) and a.dtype == b.dtype):
        return a if a == b else None
    if not a.shape or a.shape.rank != b.shape.rank:
        return TensorSpec(None, a.dtype)
    return TensorSpec([m if m == n else None for m, n in zip(a.shape, b.shape)], a.dtype)


def declared(spec: Any) -> Any:
    """The spec as the pipeline view writes it."""
    return each_part(lambda part: Declared(words_for(part)), spec)


def words_for(spec: Any) -> str:
    if isinstance(spec, DatasetSpec):
        return f"dataset of {words_for(spec.element_spec)}"
    if isinstance(spec, TensorSpec):
        return f"{shape_text(spec.shape) if spec.shape else 'any shape,'} {spec.dtype.name}"
    if isinstance(spec, dict):
        return "{" + ", ".join(f"{key}: {words_for(part)}" for key, part in spec.items()) + "}"
    return f"({', '.join(map(words_for, spec))})" if isinstance(spec, tuple) else "None"
