"""The plain versions read one word of one sentence at a time."""

import numpy as np

from teachflow import ops
from tests.support.cases import Case, floats

ACT = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "tanh": np.tanh,
    "relu": lambda x: np.maximum(x, 0),
    "identity": lambda x: x,
}
LENGTHS = np.array([2, 0, 4, 1, 2])


def sentences(lengths, reverse):
    rows = np.split(np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
    return enumerate(sentence[::-1] if reverse else sentence for sentence in rows)


def plain_gru(
    x, lengths, gate_weight, candidate_weight, h0=None, *,
    reverse=False, update_keeps=False, gate="sigmoid", candidate="tanh",
):  # fmt: skip
    size = len(gate_weight)
    hidden, gates = np.zeros((len(x), size)), np.zeros(x.shape)
    for number, rows in sentences(lengths, reverse):
        h = np.zeros(size) if h0 is None else h0[number]
        for row in rows:
            u, r = np.split(ACT[gate](x[row, : 2 * size] + h @ gate_weight), 2)
            a = ACT[candidate](x[row, 2 * size :] + (r * h) @ candidate_weight)
            h = u * h + (1 - u) * a if update_keeps else (1 - u) * h + u * a
            hidden[row], gates[row] = h, np.concatenate([u, r, a])
    return hidden, gates


def plain_lstm(
    x, lengths, weight, peepholes=None, h0=None, c0=None, *,
    reverse=False, gate="sigmoid", candidate="tanh", cell="tanh",
):  # fmt: skip
    size = len(weight)
    (hidden, cells), gates = np.zeros((2, len(x), size)), np.zeros(x.shape)
    p = np.zeros((3, size)) if peepholes is None else peepholes
    for number, rows in sentences(lengths, reverse):
        h, c = (np.zeros(size) if state is None else state[number] for state in (h0, c0))
        for row in rows:
            a, i, f, o = np.split(x[row] + h @ weight, 4)
            a, i, f = ACT[candidate](a), ACT[gate](i + p[0] * c), ACT[gate](f + p[1] * c)
            c = i * a + f * c
            o = ACT[gate](o + p[2] * c)
            h = o * ACT[cell](c)
            hidden[row], cells[row], gates[row] = h, c, np.concatenate([a, i, f, o])
    return hidden, cells, gates


def case(op, plain, outputs, lengths, width, *shapes, **settings):
    """The gates take no gradient, so a case that includes them is not differentiated."""
    return Case(
        f"{op.__name__}-{outputs}-{lengths}-{len(shapes)}-{settings}",
        lambda *inputs: op(*inputs, **settings)[outputs],
        lambda *inputs: plain(*inputs, **settings)[outputs],
        floats(sum(lengths), width),
        lengths,
        *(floats(*shape) / 2 for shape in shapes),
        order=0 if outputs == GATES else 1,
    )


HIDDEN, CELL, STATES, GATES = 0, 1, slice(-1), -1
GRU, LSTM, STATE = [(2, 4), (2, 2)], [(2, 8), (3, 2)], (len(LENGTHS), 2)

CASES = [
    case(ops.gru, plain_gru, HIDDEN, LENGTHS, 6, *GRU),
    case(ops.gru, plain_gru, HIDDEN, [1], 6, *GRU),
    case(ops.gru, plain_gru, HIDDEN, [0], 6, *GRU),
    case(ops.gru, plain_gru, GATES, LENGTHS, 6, *GRU, reverse=True),
    case(ops.gru, plain_gru, HIDDEN, LENGTHS, 6, *GRU, STATE, reverse=True, update_keeps=True),
    case(ops.gru, plain_gru, HIDDEN, LENGTHS, 6, *GRU, STATE, gate="tanh", candidate="relu"),
    case(ops.lstm, plain_lstm, HIDDEN, LENGTHS, 8, LSTM[0]),
    case(ops.lstm, plain_lstm, CELL, [3], 8, *LSTM),
    case(ops.lstm, plain_lstm, STATES, [0], 8, *LSTM),
    case(ops.lstm, plain_lstm, GATES, LENGTHS, 8, *LSTM),
    case(ops.lstm, plain_lstm, STATES, LENGTHS, 8, *LSTM, STATE, STATE, reverse=True),
    case(ops.lstm, plain_lstm, STATES, LENGTHS, 8, *LSTM, STATE, candidate="relu", cell="identity"),
]
