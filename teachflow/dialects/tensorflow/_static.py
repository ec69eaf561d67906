"""Sizes and axes that are given as tensors. Eagerly they have values, and a trace may know them.

`tf.shape(x)[1] * 2` is symbolic while tracing, and yet known whenever the width of `x` is.
"""

from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.literals import is_tensor
from teachflow.core.place import CPUPlace, current_place, using
from teachflow.core.program import Node, current_block
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._arrays import leaves
from teachflow.dialects.tensorflow._tensor import unwrap
from teachflow.dialects.tensorflow.errors import invalid
from teachflow.ops.dynamic import broadcast_to
from teachflow.ops.shapes import checked_axis
from teachflow_kernels.arrays import Array

_MOVING = {"identity", "index", "concat", "expand_dims", "reshape", "squeeze"}
_COUNTING = {"add", "subtract", "multiply", "floor_divide", "remainder", "negative", "prod"}


def known(tensor: Tensor) -> Array:
    """What can be told of a small integer tensor now: an array of ints and Nones."""
    if tensor.array is not None:
        return tensor.numpy().astype(object)
    node = _maker(tensor)
    name = node.op.name if node and tensor.dtype.kind in "iu" else ""
    if node and name == "shape_of":
        return np.array(node.inputs[0].shape, object)
    if node and name == "cast" and node.inputs[0].dtype.kind in "iu":
        return known(node.inputs[0])
    if node and name in _MOVING | _COUNTING and all(None not in x.shape for x in node.inputs):
        inputs = [known(x) for x in node.inputs]
        if name == "index" and len(inputs) > 1:  # at a computed position
            return np.full([size or 1 for size in tensor.shape], None)
        if name in _MOVING or not any(None in x.ravel().tolist() for x in inputs):
            return np.array(node.op.kernel(*inputs, **node.attrs), object)
    return np.full([size or 1 for size in tensor.shape], None)


def _maker(tensor: Tensor) -> Node | None:
    block = current_block()
    while block:
        for node in reversed(block.nodes):
            if any(output is tensor for output in node.outputs):
                return node
        block = block.parent
    return None


def whole(value: Any, what: str) -> Tensor:
    """The core Tensor for whole numbers, such as sizes or positions."""
    if isinstance(value, list | tuple) and any(size is None for size in leaves(value)):
        raise UsageError(
            f"{what} has a None in it.",
            "For a size that is unknown while tracing, use tf.shape(x)[i], not x.shape[i].",
        )
    if current_place().xp is not np and not any(map(is_tensor, leaves(value))):
        with using(CPUPlace()):  # a size is read at once, which would be a trip to the GPU and back
            return whole(value, what)
    tensor = unwrap(value)
    if tensor.dtype.kind in "iu":
        return tensor
    if 0 in tensor.shape:
        return unwrap(np.zeros(np.shape(tensor), "int32"))
    raise invalid(f"{what} must be whole numbers.", "Convert it with tf.cast, or divide with //.")


def settled(value: Any, what: str) -> Any:
    """As a Python int or list, what must be known while tracing, such as an axis."""
    if value is None or type(value) is int:
        return value
    found = known(whole(value, what))
    if None in found.ravel().tolist():
        raise WrongTypeError(
            f"teachflow needs to know {what} while tracing, but it is computed from a tensor.",
            "Give Python numbers.",
        )
    return found.tolist()


def axes_of(axis: Any) -> Any:
    """None, an int or a tuple of ints, as the core takes them."""
    found = settled(axis, "the axis")
    return tuple(found) if isinstance(found, list) else found


def one_int(value: Any, what: str = "the axis") -> int:
    found = settled(value, what)
    if isinstance(found, list) and len(found) == 1:
        [found] = found
    if not isinstance(found, int):
        raise invalid(f"{what} must be one whole number, not {found}.".capitalize())
    return found


def axis_in(axis: Any, rank: int) -> int:
    """The axis, counted from the start."""
    return checked_axis(one_int(axis), rank)


def sizes_in(value: Any, what: str = "The shape") -> list[Any]:
    """A list of whole numbers as the core takes it: ints, and tensors for those not known yet."""
    if isinstance(value, list | tuple) and all(type(size) is int for size in value):
        return list(value)
    tensor = whole(value, what)
    if tensor.ndim > 1 or None in tensor.shape:
        raise invalid(f"{what} must be one list of numbers, of a known length, such as [2, 3].")
    return [
        (tensor[place] if tensor.ndim else tensor).astype("int64") if size is None else size
        for place, size in enumerate(known(tensor).ravel().tolist())
    ]


def filled(shape: Any, x: Tensor) -> Tensor:
    """`x`, stretched to this shape."""
    return broadcast_to(x, sizes_in(shape))
