"""Checks the arguments of a `tf.function` against its `input_signature`."""

from dataclasses import dataclass
from typing import Any

from teachflow.core import tensor as core
from teachflow.core.errors import WrongTypeError
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import unwrap, wrap


@dataclass
class Fitted:
    """A tensor among the arguments, and what the trace may know of it."""

    spec: core.Spec
    tensor: core.Tensor | None  # None if only a TensorSpec was given


def fitted(name: str, value: Any, declared: Any) -> Any:
    """The argument, with a Fitted for each TensorSpec in the nest that was `declared`."""
    if isinstance(declared, dict) and isinstance(value, dict) and value.keys() == declared.keys():
        return {key: fitted(name, value[key], declared[key]) for key in value}
    sequences = isinstance(declared, list | tuple) and isinstance(value, list | tuple)
    if sequences and len(value) == len(declared):
        items = [fitted(name, *pair) for pair in zip(value, declared)]
        return getattr(declared, "_make", type(declared))(items)
    if isinstance(declared, list | tuple | dict):
        raise WrongTypeError(f"{name} does not have the structure that its signature gives.")
    return _fitted(name, value, declared) if isinstance(declared, TensorSpec) else value


def _fitted(name: str, value: Any, spec: TensorSpec) -> Fitted:
    tensor = None if isinstance(value, TensorSpec) else unwrap(value, spec.dtype)
    found = value if tensor is None else wrap(tensor)
    if not spec.is_compatible_with(found):
        raise WrongTypeError(
            f"{name} is {found.dtype.name} of shape {found.shape}, but the signature asks for "
            f"{spec.dtype.name} of shape {spec.shape}.",
            "Pass a tensor that fits, or write None in the TensorSpec for a size that varies.",
        )
    if not spec.shape and found.shape:  # a graph knows how many axes it has: trace each number
        spec = TensorSpec([None] * len(found.shape), spec.dtype)
    return Fitted(spec._core, tensor)
