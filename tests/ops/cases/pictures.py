"""The kernels for pictures are tuned for speed, so here is each as plain loops."""

import math
from functools import partial

import numpy as np

from teachflow import ops
from teachflow.ops.pooling import max_pool2d_positions
from tests.support.cases import Case, floats

NONE = ((0, 0), (0, 0))


def plain_conv2d(x, filters, stride=(1, 1), padding=NONE, dilation=(1, 1), groups=1):
    x = np.pad(x, [(0, 0), (0, 0), *padding])
    count, depth, *size = filters.shape
    reach = [(n - 1) * step + 1 for n, step in zip(size, dilation)]
    tops, lefts = (range(0, x.shape[2 + i] - reach[i] + 1, stride[i]) for i in (0, 1))
    out = np.zeros((len(x), count, len(tops), len(lefts)))
    for sample, f, i, j in np.ndindex(out.shape):
        first = f // (count // groups) * depth
        for channel, row, column in np.ndindex(depth, *size):
            where = tops[i] + row * dilation[0], lefts[j] + column * dilation[1]
            pixel = x[sample, first + channel][where]
            out[sample, f, i, j] += pixel * filters[f, channel, row, column]
    return out


def plain_conv2d_transpose(
    x, filters, stride=(1, 1), padding=NONE, dilation=(1, 1), groups=1, extra=(0, 0)
):
    count, depth, *size = filters.shape
    height, width = (
        (x.shape[2 + i] - 1) * stride[i] + (size[i] - 1) * dilation[i] + 1 + extra[i]
        for i in (0, 1)
    )
    out = np.zeros((len(x), depth * groups, height, width))
    for sample, f, i, j in np.ndindex(x.shape):
        first = f // (count // groups) * depth
        for channel, row, column in np.ndindex(depth, *size):
            where = i * stride[0] + row * dilation[0], j * stride[1] + column * dilation[1]
            out[sample, first + channel][where] += (
                x[sample, f, i, j] * filters[f, channel, row, column]
            )
    (top, bottom), (left, right) = padding
    return out[:, :, top : height - bottom, left : width - right]


def plain_pool2d(combine, x, size, stride, padding=NONE, ceil_mode=False, count_padding=False):
    rounded = math.ceil if ceil_mode else math.floor
    stops = [rounded((x.shape[2 + i] + sum(padding[i]) - size[i]) / stride[i]) + 1 for i in (0, 1)]
    out = np.zeros((*x.shape[:2], *stops))
    for sample, channel, i, j in np.ndindex(out.shape):
        top, left = i * stride[0] - padding[0][0], j * stride[1] - padding[1][0]
        seen = x[sample, channel, max(top, 0) : top + size[0], max(left, 0) : left + size[1]]
        out[sample, channel, i, j] = (
            seen.sum() / math.prod(size) if count_padding else combine(seen)
        )
    return out


def plain_positions(x, **settings):
    """The cases have no ties, so each largest value tells where it was."""
    largest = plain_pool2d(np.max, x, **settings)
    return (largest[..., None] == x.reshape(*x.shape[:2], 1, 1, -1)).argmax(-1)


PLAIN = {
    "conv2d": plain_conv2d,
    "conv2d_transpose": plain_conv2d_transpose,
    "max_pool2d": partial(plain_pool2d, np.max),
    "average_pool2d": partial(plain_pool2d, np.mean),
}


def case(name, *shapes, means=None, **settings):
    """`means` spells out, for the plain version, what a setting such as "SAME" stands for."""
    mine = partial(getattr(ops, name), **settings)
    plain = partial(PLAIN[name], **settings | (means or {}))
    inputs = [floats(*shape) for shape in shapes]
    order = 1 if "pool" in name else 2
    return Case(f"{name}-{shapes}-{settings}", mine, plain, *inputs, order=order)


def pooling(name):
    x = (2, 2, 5, 6)
    yield case(name, x, size=2, means={"size": (2, 2), "stride": (2, 2)})
    yield case(name, x, size=(3, 2), stride=(1, 2), padding=((1, 2), (0, 1)))
    yield case(name, x, size=(2, 3), stride=(2, 2), ceil_mode=True)
    yield case(name, x, size=(1, 1), stride=(1, 1))
    yield case(name, x, size=None, means={"size": (5, 6), "stride": (1, 1)})
    yield case(name, x, size=(3, 3), stride=(2, 2), padding="SAME", means=SAME)


ALL_ROUND = {"padding": ((1, 1), (1, 1))}
SAME = {"padding": ((1, 1), (0, 1))}  # for a window of 3 with stride 2, on 5 × 6 pixels
OVERHANGING = {"size": (2, 3), "stride": (2, 2), "padding": ((1, 0), (0, 0)), "ceil_mode": True}

CASES = [
    case("conv2d", (2, 2, 5, 4), (3, 2, 3, 2)),
    case("conv2d", (1, 1, 3, 3), (1, 1, 3, 3), padding="valid", means={"padding": NONE}),
    case("conv2d", (2, 3, 2, 2), (2, 3, 1, 1)),
    case("conv2d", (2, 2, 6, 5), (2, 2, 3, 2), stride=(2, 3), padding=((1, 0), (2, 1))),
    case("conv2d", (2, 4, 5, 6), (6, 2, 2, 2), dilation=(2, 3), groups=2),
    case("conv2d", (2, 2, 4, 4), (2, 1, 3, 3), groups=2, padding=1, means=ALL_ROUND),
    case("conv2d", (1, 2, 5, 6), (2, 2, 3, 3), stride=(2, 2), padding="SAME", means=SAME),
    case("conv2d", (0, 2, 4, 4), (3, 2, 3, 3)),
    case("conv2d_transpose", (2, 2, 3, 2), (2, 3, 2, 3)),
    case("conv2d_transpose", (2, 4, 2, 3), (4, 3, 2, 2), dilation=(2, 1), groups=2),
    case(
        "conv2d_transpose", (1, 2, 3, 2), (2, 1, 3, 3),
        stride=(2, 3), padding=((1, 0), (1, 1)), extra=(1, 2),
    ),
    case(
        "conv2d_transpose", (1, 2, 2, 3), (2, 1, 3, 4),
        stride=(2, 2), padding="SAME", means={"padding": ((0, 1), (1, 1))},
    ),
    *pooling("max_pool2d"),
    *pooling("average_pool2d"),
    Case(
        "max_pool2d_positions", partial(max_pool2d_positions, **OVERHANGING),
        partial(plain_positions, **OVERHANGING), floats(2, 2, 5, 6), order=0,
    ),
    case(
        "average_pool2d", (1, 2, 4, 5),
        size=(3, 3), stride=(2, 2), padding=((1, 1), (1, 1)), ceil_mode=True, count_padding=True,
    ),
]  # fmt: skip
