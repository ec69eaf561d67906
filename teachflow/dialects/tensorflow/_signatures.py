"""Which arguments of a `tf.function` are tensors, and do they fit its `input_signature`?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from teachflow.core import tensor as core
from teachflow.core.errors import WrongTypeError
from teachflow.dialects.tensorflow._shapes import TensorSpec
from teachflow.dialects.tensorflow._tensor import Tensor, unwrap, wrap
from teachflow.graphs.nests import leaves, map_structure

_AS_TENSORS = (Tensor, np.ndarray, np.generic)


@dataclass
class Given:
    """A tensor among the arguments, and what the trace may know of it."""

    spec: core.Spec
    tensor: core.Tensor | None  # None if only a TensorSpec was given

    @staticmethod
    def spec_of(leaf: Any) -> Any:
        return leaf.spec if isinstance(leaf, Given) else leaf


def marked(name: str, value: Any, declared: Any) -> Any:
    """An argument with its tensors marked. If it has `declared` specs, it must fit them."""
    if isinstance(declared, TensorSpec):
        return _fitted(name, value, declared)
    if isinstance(declared, dict) and isinstance(value, dict) and value.keys() == declared.keys():
        return {key: marked(name, value[key], declared[key]) for key in value}
    sequences = isinstance(declared, list | tuple) and isinstance(value, list | tuple)
    if sequences and len(value) == len(declared):
        items = [marked(name, *pair) for pair in zip(value, declared)]
        return getattr(declared, "_make", type(declared))(items)
    if isinstance(declared, list | tuple | dict):
        raise WrongTypeError(f"{name} does not have the structure that its signature gives.")
    has_tensors = any(isinstance(leaf, (*_AS_TENSORS, TensorSpec)) for leaf in leaves(value))
    return map_structure(_marked_leaf, value) if has_tensors else value


def _marked_leaf(leaf: Any) -> Any:
    if isinstance(leaf, _AS_TENSORS):
        tensor = unwrap(leaf)
        return Given(tensor.spec, tensor)
    return Given(leaf._core, None) if isinstance(leaf, TensorSpec) else leaf


def _fitted(name: str, value: Any, spec: TensorSpec) -> Given:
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
    return Given(spec._core, tensor)


def as_tensor_spec(leaf: Any) -> Any:
    return TensorSpec(*leaf) if isinstance(leaf, core.Spec) else leaf
