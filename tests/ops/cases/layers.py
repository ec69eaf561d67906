"""The plain recurrent layer reads one step of one sequence at a time."""

import numpy as np

from teachflow.ops.layers import count_batch, linear, recurrent_layer
from teachflow.ops.losses import binary_cross_entropy
from tests.support.cases import Case, floats, positive


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def plain_step(cell, x, h, state):
    if cell == "rnn":
        return [np.tanh(x + h)]
    if cell == "gru":
        reset, update = np.split(sigmoid(x + h), 3)[:2]
        new = np.tanh(x[-len(reset) :] + reset * h[-len(reset) :])
        return [update * state[0] + (1 - update) * new]
    enter, forget, new, show = np.split(x + h, 4)
    memory = sigmoid(forget) * state[1] + sigmoid(enter) * np.tanh(new)
    return [sigmoid(show) * np.tanh(memory), memory]


def recurrent(cell, blocks, reverse, *lengths):
    def plain(x, start, weight_ih, weight_hh, bias_ih, bias_hh, lengths=(4, 4, 4)):
        hidden, end = np.zeros((4, 3, 2)), start.copy()
        for n, length in enumerate(lengths):
            for t in range(min(length, 4))[:: -1 if reverse else 1]:
                sums = weight_ih @ x[t, n] + bias_ih, weight_hh @ end[0, n] + bias_hh
                end[:, n] = plain_step(cell, *sums, end[:, n])
                hidden[t, n] = end[0, n]
        return hidden, end

    rows, settings = 2 * blocks, {"cell": cell, "activation": "tanh", "reverse": reverse}
    shapes = (4, 3, 5), (1 + (cell == "lstm"), 3, 2), (rows, 5), (rows, 2), (rows,), (rows,)
    return Case(
        f"recurrent_layer-{cell}-{reverse}-{lengths}",
        lambda *inputs: recurrent_layer.apply(*inputs, **settings)[:2],
        plain,
        *(floats(*shape) / 3 for shape in shapes),
        *lengths,
        order=1,
    )


CASES = [
    Case("linear", linear, lambda x, w: x @ w.T, floats(3), floats(2, 3)),
    Case("affine", linear, lambda x, w, b: x @ w.T + b, floats(4, 3), floats(2, 3), floats(2)),
    Case("affine-3", linear, lambda x, w, b: x @ w.T + b, floats(2, 4, 3), floats(1, 3), floats(1)),
    *(
        recurrent(cell, blocks, *way)
        for cell, blocks in [("rnn", 1), ("gru", 3), ("lstm", 4)]
        for way in [(False,), (False, [2, 9, 0]), (True, [0, 4, 3])]
    ),
    Case("count_batch", lambda n: count_batch(n, training=True), lambda n: n + 1, np.int64(3)),
    Case(
        "binary_cross_entropy",
        binary_cross_entropy,
        lambda p, y: -y * np.log(p) - (1 - y) * np.log(1 - p),
        positive(2, 3) / 2.1,
        positive(2, 3) / 2.1,
    ),
]
