"""Functions of one tensor, element by element, such as `tanh`, `exp` and `relu`.

In a gradient, `g` is the gradient of the output and `out` is the output.
"""

import math
from typing import Any

from teachflow.core.autodiff import each, flat
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor, to_dtype
from teachflow.ops.shapes import only, same
from teachflow_kernels import elementwise as kernels

_floats, _numbers = only("f", same), only("iuf", same)
_ERF_SLOPE = 2 / math.sqrt(math.pi)

identity = Op("identity", kernels.identity, same, each(lambda g, out, x: g), "{0}")
copy = Op("copy", kernels.copy, same, each(lambda g, out, x: g), "{0}")
stop_gradient = Op("stop_gradient", kernels.identity, same, flat, "{0}")

negative = Op("negative", kernels.negative, _numbers, each(lambda g, out, x: -g), "−{0}")
sign = Op("sign", kernels.sign, _numbers, flat)
floor = Op("floor", kernels.floor, _floats, flat)
ceil = Op("ceil", kernels.ceil, _floats, flat)
nearest = Op("round", kernels.nearest, _floats, flat)
abs = Op("abs", kernels.absolute, _numbers, each(lambda g, out, x: g * sign(x)))
square = Op("square", kernels.square, _numbers, each(lambda g, out, x: g * 2 * x), "{0}²")
sqrt = Op("sqrt", kernels.sqrt, _floats, each(lambda g, out, x: g / (2 * out)))
exp = Op("exp", kernels.exp, _floats, each(lambda g, out, x: g * out))
log = Op("log", kernels.log, _floats, each(lambda g, out, x: g / x))
sin: Op = Op("sin", kernels.sin, _floats, each(lambda g, out, x: g * cos(x)))
cos: Op = Op("cos", kernels.cos, _floats, each(lambda g, out, x: -g * sin(x)))
erf = Op("erf", kernels.erf, _floats, each(lambda g, out, x: g * _ERF_SLOPE * exp(-square(x))))
normal_cdf = Op(
    "normal_cdf",
    kernels.normal_cdf,
    _floats,
    each(lambda g, out, x: g * exp(-0.5 * square(x)) / math.sqrt(2 * math.pi)),
    "Φ({0})",
)

tanh = Op("tanh", kernels.tanh, _floats, each(lambda g, out, x: g * (1 - square(out))))
fast_tanh = Op("fast_tanh", kernels.fast_tanh, _floats, tanh.gradient, "tanh({0})")
sigmoid = Op("sigmoid", kernels.sigmoid, _floats, each(lambda g, out, x: g * out * (1 - out)))
relu = Op("relu", kernels.relu, _numbers, each(lambda g, out, x: g * sign(out)), "max({0}, 0)")

logical_not = Op("logical_not", kernels.logical_not, only("b", same), flat, "not {0}")

_cast = Op(
    "cast",
    kernels.cast,
    lambda x, dtype: Spec(x.shape, dtype),
    each(lambda g, out, x, dtype: cast(g, x.dtype)),
    "{dtype}({0})",
)


def cast(x: Any, dtype: Any) -> Tensor:
    """The same numbers as another dtype. A float becomes an integer by losing its fraction.

    out = dtype(x)
    gradient of x = g, cast back, if both dtypes are floats
    """
    return _cast(x, dtype=to_dtype(dtype))


def as_dtype(x: Tensor, dtype: Any) -> Tensor:
    """`cast`, with no op if there is nothing to change."""
    return x if x.dtype == dtype else cast(x, dtype)


def rounded(x: Tensor, decimals: int = 0) -> Tensor:
    """To so many decimals. A half goes to the even neighbour."""
    if x.dtype.kind != "f":
        return identity(x) if decimals >= 0 else cast(rounded(cast(x, float), decimals), x.dtype)
    if not decimals:
        return nearest(x)
    wide, unit = cast(x, "float32") if x.dtype == "float16" else x, 10.0 ** max(decimals, -decimals)
    steps = nearest(wide * unit) / unit if decimals > 0 else nearest(wide / unit) * unit
    return as_dtype(steps, x.dtype)
