"""Dropout, which zeroes some units at random in training, so that a network leans on none."""

from typing import Any

import numpy as np

from teachflow.core.autodiff import flat
from teachflow.core.errors import UsageError
from teachflow.core.op import Op
from teachflow.core.session import default_stream
from teachflow.core.tensor import Tensor
from teachflow.ops.arithmetic import multiply
from teachflow.ops.shapes import only, same
from teachflow_kernels import dropout as kernels
from teachflow_kernels.creation import Stream


def dropout(
    x: Any,
    rate: float = 0.5,
    training: bool = True,
    upscale: bool = True,
    stream: Stream = default_stream,
) -> Tensor:
    """Zero each element with probability `rate`, except in testing or in `clone(for_test=True)`.

    The average must be the same in both: with `upscale`, training divides what it keeps by
    1 − rate. Without it, testing multiplies by 1 − rate.

    out = x · mask
    gradient of x = g · mask
    """
    return multiply(x, dropout_mask(x, rate, training, upscale, stream))


def dropout_mask(x: Any, rate: float, training: bool, upscale: bool, stream: Stream) -> Tensor:
    """What `dropout` multiplies by."""
    if not isinstance(rate, int | float | np.number) or not 0 <= rate <= 1:
        raise UsageError(
            f"dropout needs a probability, but got {rate!r:.40}.", "Give a number from 0 to 1."
        )
    return _mask(x, rate=float(rate), upscale=upscale, training=training, stream=stream)


_mask = Op(
    "dropout_mask", kernels.dropout_mask, only("f", same), flat, "mask({rate})", shapes_from=0
)
