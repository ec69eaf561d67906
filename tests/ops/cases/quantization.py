"""Fake quantization. Its gradient is that of a ramp, so it is checked on stairs too fine to see."""

from functools import partial

import numpy as np

from teachflow import ops
from teachflow.ops import quantization
from tests.support.cases import Case, floats


def nearest_of(levels):
    levels = np.asarray(levels)
    return lambda x: levels[np.abs(x[..., None] - levels).argmin(-1)].astype(x.dtype)


def onto(levels, *bounds, **settings):
    return Case(
        f"fake_quantize-{bounds}-{settings}",
        lambda x: ops.fake_quantize(x, *bounds, **settings),
        nearest_of(levels),
        floats(4, 5),
        order=0,
    )


WEIGHTS = np.array([[-1, 0.3, 0.6, 2], [0, 0, 0, 0], [0.1, 0.14, 0.26, 0.3]])
ROUNDED = np.array([[-1, 0, 1, 2], [0, 0, 0, 0], [0.1, 0.1, 0.3, 0.3]])

CASES = [
    onto(np.arange(-100, 156) / 100, -1, 1.55),
    onto([-0.5, 0, 0.5, 1], -0.5, 1, bits=2),
    onto([-0.5, 0, 0.5, 1], -0.6, 0.9, bits=2),  # shifted, so that 0 is a level
    onto([0, 0.5, 1, 1.5], 1, 1.5, bits=2),  # widened to hold 0
    onto([-1, 0, 1], -1, 1, bits=2, narrow_range=True),
    onto(np.arange(-4, 4) * 0.4, -0.1, 1.2, bits=3, symmetric=True),
    onto(np.arange(-3, 4) * 0.4, -1.2, 0.1, bits=3, symmetric=True, narrow_range=True),
    Case(
        "fake_quantize-per_channel",
        lambda x: ops.fake_quantize(x, *quantization.value_range(x, per_channel=True), bits=2),
        lambda x: ROUNDED,
        WEIGHTS,
        order=0,
    ),
    Case(
        "fake_quantize-straight_through",
        lambda x: quantization.to_levels(x, 2.0**-44, 2.0**44, first=0, last=2**45),
        lambda x: np.clip(x, -1, 1),
        floats(4, 5),
    ),
    *(
        Case(
            f"moving_range-from-{start}",
            partial(quantization.moving_range, decay=0.9),
            lambda x, *old, expected=expected: list(np.array(expected)),
            [-2.0, 0.5, 4.0],
            *start,
            order=0,
        )
        for start, expected in [((0.0, 0.0), (-2.0, 4.0)), ((-1.0, 1.0), (-1.1, 1.3))]
    ),
]
