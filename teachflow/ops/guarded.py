"""Roots and powers whose gradients give 0 in some places where the plain ops' give NaN.

A distance of 0 that is then masked out makes the plain gradient 0 · infinity. TensorFlow answers 0
there. PyTorch, MindSpore and Paddle answer NaN, as `ops.sqrt` and `ops.power` do.
"""

from teachflow.core.autodiff import each
from teachflow.core.op import Op
from teachflow.core.tensor import Tensor
from teachflow.ops.arithmetic import broadcasting, power_for_base, where
from teachflow.ops.functions import log
from teachflow.ops.shapes import broadcast, only, same
from teachflow_kernels import elementwise as kernels


def _power_for_exponent(g: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return g * out * log(where(x > 0, x, 1))


_divide: Op = Op(
    "guarded_divide",
    kernels.guarded_divide,
    only("f", broadcast),
    broadcasting(lambda g, out, x, y: _divide(g, y), lambda g, out, x, y: _divide(-g * out, y)),
    "{0} / {1}",
)
sqrt = Op(
    "guarded_sqrt",
    kernels.sqrt,
    only("f", same),
    each(lambda g, out, x: _divide(g, 2 * out)),
    "sqrt({0})",
)
rsqrt = Op(
    "guarded_rsqrt",
    kernels.rsqrt,
    only("f", same),
    each(lambda g, out, x: _divide(-g, 2 * x / out)),
    "1 / sqrt({0})",
)
power = Op(
    "guarded_power",
    kernels.power,
    only("iuf", broadcast),
    broadcasting(power_for_base, _power_for_exponent),
    "{0} ^ {1}",
)
