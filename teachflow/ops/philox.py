"""TensorFlow's random numbers, from Philox. `like` lends the result its shape."""

from typing import Any

from teachflow.core.autodiff import flat
from teachflow.core.errors import ShapeError
from teachflow.core.op import Op
from teachflow.core.tensor import Spec
from teachflow.ops.shapes import INT64, Shaped, common_dtype, require
from teachflow_kernels import philox as kernels
from teachflow_kernels.philox import Philox


def _floats(like: Shaped, dtype: Any, stream: Philox) -> Spec:
    spec = Spec(like.shape, dtype)
    require("f", spec)
    return spec


def _integers(low: Shaped, high: Shaped, like: Shaped, stream: Philox) -> Spec:
    require("iu", low)
    if low.shape or high.shape:
        raise ShapeError("the bounds of random integers must be single numbers.")
    return Spec(like.shape, common_dtype(low, high))


def _row_numbers(like: Shaped, stream: Philox) -> Spec:
    return Spec(like.shape[:1], INT64)


uniform = Op("philox_uniform", kernels.uniform, _floats, flat, "uniform()", shapes_from=0)
normal = Op("philox_normal", kernels.normal, _floats, flat, "normal()", shapes_from=0)
truncated_normal = Op(
    "philox_truncated_normal", kernels.truncated_normal, _floats, flat, "normal(±2)", shapes_from=0
)
integers = Op(
    "philox_integers", kernels.integers, _integers, flat, "integers({0}, {1})", shapes_from=2
)
permutation = Op(
    "philox_permutation", kernels.permutation, _row_numbers, flat, "permutation()", shapes_from=0
)
