import math

import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats, integers

WIDTHS = [(1, 0), (4, 7)]


def layer_norm(x, scale=1, offset=0, axes=-1):
    centred = x - x.mean(axes, keepdims=True)
    return centred / np.sqrt(x.var(axes, keepdims=True) + 1e-5) * scale + offset


def einsum(subscripts, *shapes):
    return Case(
        f"einsum-{subscripts}",
        lambda *operands: ops.einsum(subscripts, *operands),
        lambda *operands: np.einsum(subscripts, *operands),
        *(floats(*shape) for shape in shapes),
    )


CASES = [
    einsum("ij,jk", (2, 3), (3, 4)),
    einsum("ii", (3, 3)),
    einsum("iji->ji", (3, 2, 3)),
    einsum("...qd, ...kd -> ...qk", (2, 1, 3, 2), (3, 4, 2)),
    einsum("ij,ij->i", (2, 3), (2, 1)),
    einsum("i,j,j->i", (2,), (3,), (3,)),
    *(
        Case(
            f"pad-{mode}",
            lambda x, mode=mode: [ops.pad(x, WIDTHS, mode), ops.pad(x[:1], 2, mode)],
            lambda x, mode=mode: [np.pad(x, WIDTHS, mode), np.pad(x[:1], 2, mode)],
            floats(2, 3),
        )
        for mode in ["constant", "edge", "reflect", "symmetric", "wrap"]
    ),
    Case(
        "pad-value",
        lambda x, value: ops.pad(x, (0, 1), constant_values=value),
        lambda x, value: np.pad(x, (0, 1), constant_values=value),
        *(floats(2, 3), floats()),
    ),
    Case("cumsum-flat", ops.cumsum, np.cumsum, floats(2, 3)),
    Case(
        "arange-numbers",
        lambda x: [x + ops.arange(3), ops.arange(1, 0, -0.3), ops.arange(2, dtype="float32")],
        lambda x: [x + np.arange(3), np.float32([1, 0.7, 0.4, 0.1]), np.arange(2.0)],
        integers(5, 3),
    ),
    Case("arange-tensor", ops.arange, np.arange, 4, sized_by_values=True),
    Case("tril", lambda x: ops.tril(x, -1), lambda x: np.tril(x, -1), floats(2, 3, 4)),
    Case("triu", lambda x: ops.triu(x, 1), lambda x: np.triu(x, 1), floats(3, 2)),
    Case("tril-mask", lambda x: ops.tril(x > 0), lambda x: np.tril(x > 0), floats(3, 3), order=0),
    Case(
        "sort",
        lambda x: [ops.sort(x), ops.sort(x, 0, descending=True), ops.sort(x, None)],
        lambda x: [np.sort(x), -np.sort(-x, 0), np.sort(x, None)],
        floats(3, 4),
    ),
    Case("argsort", ops.argsort, lambda x: np.argsort(x, kind="stable"), integers(3, 2, 9)),
    Case(
        "logsumexp",
        lambda x: [ops.logsumexp(x), ops.logsumexp(x, 1, keepdims=True)],
        lambda x: [np.log(np.exp(x).sum()), np.log(np.exp(x).sum(1, keepdims=True))],
        floats(2, 3),
    ),
    Case(
        "gelu",
        lambda x: [ops.gelu(x), ops.gelu(x, approximate=True)],
        lambda x: [
            x * np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2,
            x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2,
        ],
        floats(2, 3),
    ),
    Case("layer_norm", ops.layer_norm, layer_norm, floats(2, 3, 4), floats(4), floats(4)),
    Case("layer_norm-bare", ops.layer_norm, layer_norm, floats(5)),
    Case(
        "layer_norm-two_axes",
        ops.layer_norm,
        lambda x, scale: layer_norm(x, scale, axes=(1, 2)),
        *(floats(2, 3, 4), floats(3, 4)),
    ),
    Case(
        "index-arrays",
        lambda x, i: x[i, 1:, [0, 0, -1]],
        lambda x, i: x[i, 1:, [0, 0, -1]],
        *(floats(2, 3, 4), [[1], [1]]),
    ),
    Case("index-mask", lambda x: x[x > 0], lambda x: x[x > 0], floats(2, 3), sized_by_values=True),
]
