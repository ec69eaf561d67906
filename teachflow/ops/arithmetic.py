"""What are `+`, `*` and `<`? Ops on two tensors, element by element, with broadcasting.

Each op lists its name, kernel, shape rule, gradient and formula. In a gradient, `g` is the gradient
of the output and `out` is the output.
"""

from collections.abc import Callable
from typing import Any

from teachflow.core.autodiff import GradientRule, each, flat
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.creation import zeros_like
from teachflow.ops.functions import cast, identity, log
from teachflow.ops.reductions import unbroadcast
from teachflow.ops.shapes import Shaped, broadcast, broadcast_shapes, compare, only, require
from teachflow_kernels import elementwise as kernels

_Partial = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


def broadcasting(for_x: _Partial, for_y: _Partial) -> GradientRule:
    """An operand that was stretched was used many times, so its gradients are summed."""
    return each(
        lambda g, out, x, y: unbroadcast(for_x(g, out, x, y), x),
        lambda g, out, x, y: unbroadcast(for_y(g, out, x, y), y),
    )


def _chosen(g: Tensor, condition: Tensor) -> Tensor:
    return where(condition, g, 0)


def power_for_base(g: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    if y.role == "literal":  # the usual case, kept short enough to read in the stepper
        n = y.item()
        return g * n * (x if n == 2 else x ** (n - 1)) if n else zeros_like(g)
    return g * y * x ** where(y == 0, y, y - 1)


def _power_for_exponent(g: Tensor, out: Tensor, x: Tensor, y: Tensor) -> Tensor:
    return g * out * log(x + cast(x == 0, x.dtype))  # 0 to any power stays 0: log(0) must not show


add = Op(
    "add",
    kernels.add,
    broadcast,
    broadcasting(lambda g, out, x, y: g, lambda g, out, x, y: g),
    "{0} + {1}",
)
subtract = Op(
    "subtract",
    kernels.subtract,
    broadcast,
    broadcasting(lambda g, out, x, y: g, lambda g, out, x, y: -g),
    "{0} − {1}",
)
multiply = Op(
    "multiply",
    kernels.multiply,
    broadcast,
    broadcasting(lambda g, out, x, y: g * y, lambda g, out, x, y: g * x),
    "{0} · {1}",
)
divide = Op(
    "divide",
    kernels.divide,
    only("f", broadcast),
    broadcasting(lambda g, out, x, y: g / y, lambda g, out, x, y: -g * out / y),
    "{0} / {1}",
)
power = Op(
    "power",
    kernels.power,
    only("iuf", broadcast),
    broadcasting(power_for_base, _power_for_exponent),
    "{0} ^ {1}",
)
floor_divide = Op("floor_divide", kernels.floor_divide, only("iuf", broadcast), flat, "{0} // {1}")
remainder = Op(
    "remainder",
    kernels.remainder,
    only("iuf", broadcast),
    broadcasting(lambda g, out, x, y: g, lambda g, out, x, y: -g * (x // y)),
    "{0} % {1}",
)
maximum = Op(
    "maximum",
    kernels.maximum,
    broadcast,
    broadcasting(lambda g, out, x, y: _chosen(g, x >= y), lambda g, out, x, y: _chosen(g, x < y)),
)
minimum = Op(
    "minimum",
    kernels.minimum,
    broadcast,
    broadcasting(lambda g, out, x, y: _chosen(g, x <= y), lambda g, out, x, y: _chosen(g, x > y)),
)

less = Op("less", kernels.less, compare, flat, "{0} < {1}")
less_equal = Op("less_equal", kernels.less_equal, compare, flat, "{0} ≤ {1}")
greater = Op("greater", kernels.greater, compare, flat, "{0} > {1}")
greater_equal = Op("greater_equal", kernels.greater_equal, compare, flat, "{0} ≥ {1}")
equal = Op("equal", kernels.equal, compare, flat, "{0} == {1}")
not_equal = Op("not_equal", kernels.not_equal, compare, flat, "{0} ≠ {1}")
logical_and = Op("logical_and", kernels.logical_and, only("b", compare), flat, "{0} and {1}")
logical_or = Op("logical_or", kernels.logical_or, only("b", compare), flat, "{0} or {1}")


def _where_shape(condition: Shaped, x: Shaped, y: Shaped) -> Spec:
    require("b", condition)
    shape, dtype = broadcast(x, y)
    return Spec(broadcast_shapes(condition.shape, shape), dtype)


where: Op = Op(
    "where",
    kernels.where,
    _where_shape,
    each(
        None,
        lambda g, out, condition, x, y: unbroadcast(where(condition, g, 0), x),
        lambda g, out, condition, x, y: unbroadcast(where(condition, 0, g), y),
    ),
    "{1} if {0} else {2}",
)


def clip(x: Any, low: Any, high: Any) -> Tensor:
    """Each element kept between two bounds, or None. One at or past a bound gets no gradient.

    out = min(high, max(low, x))
    gradient of x = g where low < x < high, else 0
    """
    above = x if low is None else maximum(low, x)
    return identity(above) if high is None else minimum(high, above)


def leaky_relu(x: Any, slope: float = 0.01) -> Tensor:
    """Like relu, but negative elements are only shrunk, so that they keep a gradient.

    out = x if x > 0, else slope · x
    gradient of x = g if x > 0, else slope · g
    """
    return where(greater(x, 0), x, multiply(x, slope))


clip_gradient = Op(
    "clip_gradient",
    lambda x, limit: x,
    lambda x, limit: Spec(x.shape, x.dtype),
    each(lambda g, out, x, limit: clip(g, -limit, limit)),
    "{0}",
)
