"""What if a size or a position is itself computed? Then it must be an input, and not a setting.

Each op here takes an integer tensor where its plain twin takes a tuple, and runs the twin's kernel.
`known` is as much of the resulting shape as can be told while building.
"""

from typing import Any

import numpy as np

from teachflow.core.autodiff import GradientRule, each, flat
from teachflow.core.errors import Shape
from teachflow.core.op import Op
from teachflow.core.tensor import OPS, Spec
from teachflow.ops import creation, indexing, rearranging  # noqa: F401  (they define the twins)
from teachflow.ops.shapes import Shaped, like_last, require
from teachflow_kernels import rearranging as kernels
from teachflow_kernels.arrays import Array, ArrayModule, move


def _with_computed_shape(twin: Op, gradient: GradientRule) -> Op:
    def kernel(*arrays: Array, known: Shape, xp: ArrayModule, **attrs: Any) -> Array:
        shape = tuple(move(arrays[-1], np).tolist())
        return twin.run_checked(arrays[:-1], {**attrs, "shape": shape}, xp)[0]

    return Op(f"dynamic_{twin.name}", kernel, _as_known, gradient, needs_xp=True)


def _as_known(*inputs: Shaped, known: Shape, **attrs: Any) -> Spec:
    require("iu", inputs[-1])
    return Spec(known, attrs.get("dtype", inputs[0].dtype))


fill = _with_computed_shape(OPS["fill"], flat)
uniform = _with_computed_shape(OPS["uniform"], flat)
normal = _with_computed_shape(OPS["normal"], flat)
reshape = _with_computed_shape(
    OPS["reshape"], each(lambda g, out, x, sizes, known: OPS["reshape_like"](g, x))
)


def _key(bounds: Array, axis: int) -> tuple[slice, ...]:
    return (*[slice(None)] * axis, slice(*move(bounds, np).tolist()))


def _section_shape(x: Shaped, bounds: Shaped, axis: int) -> Spec:
    require("iu", bounds)
    return Spec((*x.shape[:axis], None, *x.shape[axis + 1 :]), x.dtype)


# `bounds` holds a start and an end along one axis, which counts from 0.
section: Op = Op(
    "section",
    lambda x, bounds, axis: kernels.index(x, _key(bounds, axis)),
    _section_shape,
    each(lambda g, out, x, bounds, axis: _unsection(g, bounds, x, axis=axis)),
)
_unsection: Op = Op(
    "unsection",
    lambda part, bounds, like, axis: kernels.unindex(part, like, _key(bounds, axis)),
    like_last,
    each(lambda g, out, part, bounds, like, axis: section(g, bounds, axis=axis)),
    shapes_from=2,
)
