"""The check of a feed: for each input, an array of the dtype and shape that it declared."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from teachflow.core.errors import (
    Shape,
    ShapeError,
    UsageError,
    WrongTypeError,
    shape_text,
    suggestion,
)
from teachflow.core.program import Program
from teachflow.core.tensor import Tensor, exact_array, fitted, to_array
from teachflow_kernels.arrays import Array


def as_feed(feed: Any) -> Mapping[str, Any]:
    if feed is None:
        return {}
    if not isinstance(feed, (dict, Mapping)) or not all(map(isinstance, feed, repeat(str))):
        raise WrongTypeError(
            "A feed is a dict from the names of inputs to arrays.",
            "Write the names as strings: feed={'x': xs}.",
        )
    return feed


def required(program: Program, feed: Mapping[str, Array], tensor: Tensor) -> Array:
    if tensor.name not in feed:
        otherwise = "If it is left over from an earlier network, teachflow.reset() and build again."
        if any(node.operator.phase == "update" for node in program.nodes):
            otherwise = "To predict without training, run a clone made before the loss was added."
        elif program.is_test_clone:
            otherwise = (
                "If the fetches do not need it, run teachflow.optimize(program, fetch_list), "
                "which removes the loss."
            )
        raise UsageError(
            f"The input {tensor.name!r} was not fed. A run computes the whole Program, whatever "
            f"it fetches. The feed has: {', '.join(map(repr, feed)) or 'nothing'}.",
            f"Add {tensor.name!r}, {tensor.dtype}{shape_text(tensor.shape)}. {otherwise}",
        )
    return feed[tensor.name]


def fed_array(program: Program, name: str, value: Any) -> Array:
    if name not in program.inputs:
        fix = suggestion(name, program.inputs) or f"Its inputs are {list(program.inputs)}."
        raise UsageError(f"This Program has no input named {name!r}.", fix)
    declared = program.inputs[name]
    array = value if type(value) is np.ndarray else exact_array(value)
    if not hasattr(value, "__array__"):  # plain lists have no dtype of their own
        becomes = {"b": "biuf", "f": "f"}.get(array.dtype.kind, "iuf")
        array = fitted(array, declared.dtype) if declared.dtype.kind in becomes else to_array(value)
    check_feed(declared, array)
    return array


def check_feed(declared: Tensor, array: Array) -> None:
    """Refuse an array that is not what its input was declared to be."""
    name, shape = declared.name, declared.shape
    if array.dtype != declared.dtype:
        raise WrongTypeError(
            f"The input {name!r} is declared {declared.dtype}, but was fed {array.dtype}.",
            _fix_for_labels(declared, array)
            or f"Convert the array with .astype('{declared.dtype}').",
        )
    wrong = _wrong_axes(shape, array.shape)
    if wrong or len(shape) != array.ndim:
        error = ShapeError(
            f"The input {name!r} has shape {shape_text(shape)}, but was fed "
            f"{shape_text(array.shape)}.",
            _fix_for_labels(declared, array) or _shape_fix(shape, array.shape),
            [(operand, axis) for axis in wrong for operand in (0, 1)],
        )
        error.operands = [("declared", shape, declared.dtype), ("fed", array.shape, array.dtype)]
        raise error


def _fix_for_labels(declared: Tensor, array: Array) -> str:
    """Whole numbers are mostly labels, which a cast or a reshape would turn into nonsense."""
    if declared.dtype.kind not in "iu" or array.dtype.kind not in "iuf" or not array.size:
        return ""
    is_wider = array.ndim == 2 and array.shape[1] > 1 and declared.shape[1:] in [(), (1,)]
    if is_wider and (abs(array.sum(1) - 1) < 1e-3).all():
        return (
            "These look like one-hot rows. Feed class numbers with argmax, or declare float rows "
            "and use a loss that takes them (in Fluid, soft_label=True)."
        )
    if array.dtype.kind == "f" and (array % 1).any():
        return (
            "A cast would drop its fractions. To predict a quantity, declare it float32 and use a "
            "regression loss, such as the squared error."
        )
    return ""


def _shape_fix(declared: Shape, fed: Shape) -> str:
    sizes = [-1 if size is None else size for size in declared]
    if len(declared) != len(fed):
        return f"Feed an array with {len(sizes)} axes, for example with .reshape({sizes})."
    if Counter(declared[1:]) == Counter(fed[1:]) and declared[1:] != fed[1:]:
        return "The sizes are right, but in the wrong order. Move the axes with .transpose()."
    return "Feed the declared sizes, or declare a size that varies as None."


@lru_cache(maxsize=1000)
def _wrong_axes(declared: Shape, fed: Shape) -> list[int]:
    return [i for i, (a, b) in enumerate(zip(declared, fed)) if a is not None and a != b]
