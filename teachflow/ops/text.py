"""Ops on tensors of strings. They run on the host, and have no gradient."""

from functools import reduce
from typing import Any

from teachflow.core.autodiff import flat
from teachflow.core.errors import ShapeError, WrongTypeError
from teachflow.core.op import Op
from teachflow.core.tensor import Spec
from teachflow.ops.shapes import Shaped, broadcast_shapes
from teachflow_kernels import text as kernels
from teachflow_kernels.arrays import TEXT


def _each_shape(*texts: Shaped, function: Any, dtype: Any) -> Spec:
    return Spec(reduce(broadcast_shapes, (x.shape for x in texts)), dtype)


def _split_shape(text: Shaped, **attrs: Any) -> Spec:
    if text.dtype != TEXT:
        raise WrongTypeError(f"it needs a string, not {text.dtype}.")
    if text.shape:
        raise ShapeError(
            "several strings would give rows of different lengths, and teachflow has no ragged "
            "tensors.",
            "Split one string at a time, before batching.",
        )
    return Spec((None,), TEXT)


each_string = Op("each_string", kernels.each_string, _each_shape, flat)
split = Op("split_string", kernels.split, _split_shape, flat)
