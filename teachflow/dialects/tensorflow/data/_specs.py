"""The spec of a dataset's elements: their tuples and dicts, around a TensorSpec for each array.

Arrays travel bare through the stages, and become tensors only as they leave. A part may also be
None, or a whole dataset, as a window is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.errors import shape_text
from teachflow.data.elements import each_part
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
