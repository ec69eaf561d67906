"""GRU and LSTM over sequences that lie end to end: one word at a time, of all at once.

`x` has a row for each word, already multiplied by the layer's input weights: that product needs no
loop. `h` is the hidden state, (sentences still running, size). A gradient kernel takes the same
steps backwards, and `g_h` is the gradient of `h`. Read `ragged.py` first.
"""

from collections.abc import Callable
from typing import NamedTuple

from teachflow_kernels import elementwise, ragged
from teachflow_kernels.arrays import Array, Offsets, array_module
from teachflow_kernels.precision import in_float32, total


class Activation(NamedTuple):
    of: Callable[[Array], Array]
    slope: Callable[[Array], Array]  # from the result, which is all that the forward pass keeps


ACTIVATIONS = {
    "sigmoid": Activation(elementwise.sigmoid, lambda out: out * (1 - out)),
    "tanh": Activation(elementwise.tanh, lambda out: 1 - out * out),
    "relu": Activation(elementwise.relu, lambda out: out > 0),
    "identity": Activation(elementwise.identity, lambda out: 1),
}


def zero_state(offsets: Offsets, weight: Array) -> Array:
    return array_module(weight).zeros((len(offsets[-1]) - 1, len(weight)), weight.dtype)


def blocks(x: Array, count: int) -> list[Array]:
    size = x.shape[1] // count
    return [x[:, block * size : (block + 1) * size] for block in range(count)]


@in_float32
def gru(
    x: Array,
    offsets: Offsets,
    h0: Array,
    gate_weight: Array,
    candidate_weight: Array,
    *,
    reverse: bool,
    update_keeps: bool,
    activations: tuple[str, str],
) -> tuple[Array, Array]:
    """For each word: the state after it, and its update gate, reset gate and candidate."""
    xp, size = array_module(x), h0.shape[1]
    gate, candidate = (ACTIVATIONS[name] for name in activations)
    hidden, gates = xp.empty((len(x), size), x.dtype), xp.empty_like(x)
    order, steps = ragged.schedule(offsets, xp, reverse)
    h = h0[order]
    for rows in steps:
        h, words = h[: len(rows)], x[rows]
        u, r = blocks(gate.of(words[:, :-size] + h @ gate_weight), 2)
        a = candidate.of(words[:, -size:] + (r * h) @ candidate_weight)
        h = h + (1 - u if update_keeps else u) * (a - h)
        hidden[rows], gates[rows] = h, xp.concatenate([u, r, a], axis=1)
    return hidden, gates


@in_float32
def gru_gradient(
    g_hidden: Array,
    hidden: Array,
    gates: Array,
    offsets: Offsets,
    h0: Array,
    gate_weight: Array,
    candidate_weight: Array,
    *,
    reverse: bool,
    update_keeps: bool,
    activations: tuple[str, str],
) -> tuple[Array, Array, Array, Array]:
    """The gradients of x, h0 and the two weights."""
    xp, size = array_module(gates), h0.shape[1]
    gate, candidate = (ACTIVATIONS[name] for name in activations)
    h_before = ragged.previous(hidden, h0, offsets, reverse)
    g_x, later = xp.empty_like(gates), xp.zeros_like(h0)  # `later` comes back from the next word
    order, steps = ragged.schedule(offsets, xp, reverse)
    for rows in reversed(steps):
        running = slice(len(rows))
        h, (u, r, a) = h_before[rows], blocks(gates[rows], 3)
        g_h = g_hidden[rows] + later[running]
        g_new = g_h * (1 - u if update_keeps else u)
        g_a = g_new * candidate.slope(a)
        g_u = g_h * (h - a if update_keeps else a - h) * gate.slope(u)
        g_reset_h = g_a @ candidate_weight.T
        g_x[rows] = g_words = xp.concatenate([g_u, g_reset_h * h * gate.slope(r), g_a], axis=1)
        later[running] = g_h - g_new + g_reset_h * r + g_words[:, :-size] @ gate_weight.T
    # Every word used the same weights, so one product adds up all their shares.
    g_gate_weight = h_before.T @ g_x[:, :-size]
    g_candidate_weight = (blocks(gates, 3)[1] * h_before).T @ g_x[:, -size:]
    return g_x, ragged.unsorted(later, order), g_gate_weight, g_candidate_weight


@in_float32
def lstm(
    x: Array,
    offsets: Offsets,
    h0: Array,
    c0: Array,
    weight: Array,
    peepholes: Array | None = None,
    *,
    reverse: bool,
    activations: tuple[str, str, str],
) -> tuple[Array, Array, Array]:
    """For each word: the state and cell after it; its candidate, input, forget and output gates."""
    xp, size = array_module(x), h0.shape[1]
    gate, candidate, squash = (ACTIVATIONS[name] for name in activations)
    hidden, cell = (xp.empty((len(x), size), x.dtype) for _ in range(2))
    gates = xp.empty_like(x)
    order, steps = ragged.schedule(offsets, xp, reverse)
    h, c = h0[order], c0[order]
    for rows in steps:
        h, c = h[: len(rows)], c[: len(rows)]
        a, i, f, o = blocks(x[rows] + h @ weight, 4)
        if peepholes is not None:
            i, f = i + peepholes[0] * c, f + peepholes[1] * c
        a, i, f = candidate.of(a), gate.of(i), gate.of(f)
        c = i * a + f * c
        o = gate.of(o if peepholes is None else o + peepholes[2] * c)
        h = o * squash.of(c)
        hidden[rows], cell[rows], gates[rows] = h, c, xp.concatenate([a, i, f, o], axis=1)
    return hidden, cell, gates


@in_float32
def lstm_gradient(
    g_hidden: Array,
    g_cell: Array,
    hidden: Array,
    cell: Array,
    gates: Array,
    offsets: Offsets,
    h0: Array,
    c0: Array,
    weight: Array,
    peepholes: Array | None = None,
    *,
    reverse: bool,
    activations: tuple[str, str, str],
) -> tuple[Array, ...]:
    """The gradients of x, h0, c0, the weight and, if there are any, the peepholes."""
    xp = array_module(gates)
    gate, candidate, squash = (ACTIVATIONS[name] for name in activations)
    c_before = ragged.previous(cell, c0, offsets, reverse)
    g_x, later_h, later_c = xp.empty_like(gates), xp.zeros_like(h0), xp.zeros_like(c0)
    order, steps = ragged.schedule(offsets, xp, reverse)
    for rows in reversed(steps):
        running = slice(len(rows))
        squashed, (a, i, f, o) = squash.of(cell[rows]), blocks(gates[rows], 4)
        g_h = g_hidden[rows] + later_h[running]
        g_o = g_h * squashed * gate.slope(o)
        g_c = g_cell[rows] + later_c[running] + g_h * o * squash.slope(squashed)
        if peepholes is not None:
            g_c += g_o * peepholes[2]
        g_a = g_c * i * candidate.slope(a)
        g_i = g_c * a * gate.slope(i)
        g_f = g_c * c_before[rows] * gate.slope(f)
        g_x[rows] = g_words = xp.concatenate([g_a, g_i, g_f, g_o], axis=1)
        later_h[running] = g_words @ weight.T
        later_c[running] = g_c * f  # no weight on this path: it is why an LSTM remembers
        if peepholes is not None:
            later_c[running] += g_i * peepholes[0] + g_f * peepholes[1]
    g_weight = ragged.previous(hidden, h0, offsets, reverse).T @ g_x
    gradients = (g_x, ragged.unsorted(later_h, order), ragged.unsorted(later_c, order), g_weight)
    if peepholes is None:
        return gradients
    peeks = zip(blocks(g_x, 4)[1:], [c_before, c_before, cell])
    return *gradients, xp.stack([total(g_gate * seen, 0) for g_gate, seen in peeks])
