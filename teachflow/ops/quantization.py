"""Fake quantization: a network rounds its floats as if it had only 8 bits, and learns to cope.

Rounding is a staircase, whose slope is 0 wherever it has one, so nothing before it would learn.
The gradient therefore pretends that the stairs are a ramp: it goes *straight through*.
"""

from typing import Any

import numpy as np

from teachflow.core.autodiff import each
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.literals import as_tensor, as_tensors
from teachflow.core.op import Op
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops import reductions
from teachflow.ops.arithmetic import logical_and, maximum, minimum, where
from teachflow.ops.creation import zeros_like
from teachflow.ops.functions import nearest, stop_gradient
from teachflow.ops.shapes import Shaped, common_dtype, require, stretches
from teachflow_kernels import quantization as kernels


def fake_quantize(
    x: Any, low: Any, high: Any, bits: int = 8, symmetric: bool = False, narrow_range: bool = False
) -> Tensor:
    """Each element moved to the nearest of 2**bits levels, spread evenly from `low` to `high`.

    The range is widened to hold 0, and shifted by up to half a step so that 0 is a level. With
    `symmetric`, 0 is the middle level. `narrow_range` leaves the lowest level out. `low` and `high`
    are numbers, or tensors that broadcast to `x`, and get no gradient.

    out = (clip(round(x / step) + zero, first, last) − zero) · step
    gradient of x = g, or 0 where x was clipped
    """
    if hasattr(x, "_apply_core_op"):
        raise UsageError(
            "ops.fake_quantize takes the core's own tensors.",
            "In MindSpore, use mindspore.train.quant.",
        )
    if isinstance(low, int | float) and isinstance(high, int | float) and not low < high:
        raise UsageError(f"There is no range from {low} to {high}.", "Make low less than high.")
    x, low, high = as_tensors([as_tensor(x), low, high])
    require("f", x)
    first, last = int(narrow_range), 2 ** checked_bits(bits) - 1
    low, high = minimum(stop_gradient(low), 0), maximum(stop_gradient(high), 0)
    step = maximum(-low, high) / (last // 2) if symmetric else (high - low) / (last - first)
    step = where(step == 0, 1, step)  # a range of only zeros is exact on any grid
    zero = zeros_like(step) + (last + 1) // 2 if symmetric else first + nearest(-low / step)
    return to_levels(x, step, zero, first=first, last=last)


def checked_bits(bits: Any) -> int:
    if not isinstance(bits, int | np.integer) or not 2 <= bits <= 16:
        raise UsageError(f"Cannot quantize to {bits!r:.40} bits.", "Give a whole number, 2 to 16.")
    return int(bits)


def value_range(x: Tensor, per_channel: bool = False) -> tuple[Tensor, Tensor]:
    """The smallest and largest element: of all, or for each position on the first axis."""
    x, axes = stop_gradient(x), tuple(range(1, x.ndim)) if per_channel else None
    return reductions.min(x, axes, per_channel), reductions.max(x, axes, per_channel)


def moving_range(x: Tensor, low: Tensor, high: Tensor, decay: float) -> tuple[Tensor, Tensor]:
    """A running average of each batch's range. An empty range, 0 to 0, takes this batch's whole."""
    least, most = value_range(x)
    share = where(logical_and(low == 0, high == 0), 1, zeros_like(low) + (1 - decay))
    return low + share * (least - low), high + share * (most - high)


def _shape(x: Shaped, step: Shaped, zero: Shaped, first: int, last: int) -> Spec:
    require("f", x)
    for grid in (step, zero):
        if not stretches(grid.shape, x.shape):
            raise ShapeError(
                f"ranges of shape {shape_text(grid.shape)} do not fit {shape_text(x.shape)}.",
                "Give one range, or one for each channel with size 1 on the other axes.",
            )
    return Spec(x.shape, common_dtype(x, step, zero))


def _straight_through(
    g: Tensor, out: Tensor, x: Tensor, step: Tensor, zero: Tensor, first: int, last: int
) -> Tensor:
    level = nearest(x / step) + zero
    return where(logical_and(level >= first, level <= last), g, 0)  # 0 where x was clipped


to_levels = Op(
    "fake_quantize",
    kernels.fake_quantize,
    _shape,
    each(_straight_through),
    "(clip(round({0} / {1}) + {2}, {first}, {last}) − {2}) · {1}",
)
