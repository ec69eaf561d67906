"""PyTorch's RNN, GRU and LSTM, on a padded batch of shape (steps, batch, width).

A cell's `step` gets `x` and `h`, the input and the hidden state after their weights, and the state
before. It gives the state after, and the gates that its gradient will need. A state is a list: the
hidden state and, in an LSTM, the memory. `g_h` is the gradient of `h`.
"""

from collections.abc import Callable
from typing import NamedTuple

from teachflow_kernels import elementwise
from teachflow_kernels.arrays import Array, array_module
from teachflow_kernels.elementwise import sigmoid
from teachflow_kernels.matrices import linear, linear_weight_gradient, matmul
from teachflow_kernels.precision import in_float32, total
from teachflow_kernels.recurrent import ACTIVATIONS, Activation, blocks

Arrays = list[Array]
_ACTIVATIONS = ACTIVATIONS | {"fast_tanh": ACTIVATIONS["tanh"]._replace(of=elementwise.fast_tanh)}


def _rnn_step(x: Array, h: Array, state: Arrays, f: Activation) -> tuple[Arrays, Arrays]:
    hidden = f.of(x + h)
    return [hidden], [hidden]


def _rnn_gradient(g: Arrays, kept: Arrays, f: Activation) -> tuple[Arrays, Arrays, Arrays]:
    g_sum = g[0] * f.slope(kept[1])
    return [g_sum], [g_sum], [0]


def _gru_step(x: Array, h: Array, state: Arrays, f: Activation) -> tuple[Arrays, Arrays]:
    (x_reset, x_update, x_new), (h_reset, h_update, h_new) = blocks(x, 3), blocks(h, 3)
    reset, update = sigmoid(x_reset + h_reset), sigmoid(x_update + h_update)
    new = f.of(x_new + reset * h_new)
    return [new + update * (state[0] - new)], [reset, update, new, h_new]


def _gru_gradient(g: Arrays, kept: Arrays, f: Activation) -> tuple[Arrays, Arrays, Arrays]:
    hidden, reset, update, new, h_new = kept
    g_new = g[0] * (1 - update) * f.slope(new)
    g_update = g[0] * (hidden - new) * update * (1 - update)
    g_reset = g_new * h_new * reset * (1 - reset)
    return [g_reset, g_update, g_new], [g_reset, g_update, g_new * reset], [g[0] * update]


def _lstm_step(x: Array, h: Array, state: Arrays, f: Activation) -> tuple[Arrays, Arrays]:
    enter, forget, new, show = blocks(x + h, 4)
    enter, forget, new, show = sigmoid(enter), sigmoid(forget), f.of(new), sigmoid(show)
    memory = forget * state[1] + enter * new
    squashed = f.of(memory)
    return [show * squashed, memory], [enter, forget, new, show, squashed]


def _lstm_gradient(g: Arrays, kept: Arrays, f: Activation) -> tuple[Arrays, Arrays, Arrays]:
    _, memory, enter, forget, new, show, squashed = kept
    g_memory = g[1] + g[0] * show * f.slope(squashed)
    g_sums = [
        g_memory * new * enter * (1 - enter),
        g_memory * memory * forget * (1 - forget),
        g_memory * enter * f.slope(new),
        g[0] * squashed * show * (1 - show),
    ]
    return g_sums, g_sums, [0, g_memory * forget]


class Cell(NamedTuple):
    step: Callable[..., tuple[Arrays, Arrays]]
    gradient: Callable[..., tuple[Arrays, Arrays, Arrays]]  # of x, of h, and of the state before
    blocks: int  # of rows in a weight
    states: int
    kept: int  # arrays for each step: the state before it, and its gates


CELLS = {
    "rnn": Cell(_rnn_step, _rnn_gradient, blocks=1, states=1, kept=2),
    "gru": Cell(_gru_step, _gru_gradient, blocks=3, states=1, kept=5),
    "lstm": Cell(_lstm_step, _lstm_gradient, blocks=4, states=2, kept=7),
}


@in_float32
def recurrent_layer(
    x: Array,
    start: Array,
    weight_ih: Array,
    weight_hh: Array,
    bias_ih: Array,
    bias_hh: Array,
    lengths: Array | None = None,
    *,
    cell: str,
    activation: str,
    reverse: bool,
) -> tuple[Array, Array, Array]:
    """The hidden state at each step, the last state, and what the gradient needs."""
    xp, f, state = array_module(x), _ACTIVATIONS[activation], list(start)
    from_input = linear(x, weight_ih, bias_ih)  # of all steps at once, since it needs no state
    hidden = xp.empty((len(x), *start.shape[1:]), x.dtype)
    kept = xp.empty((len(x), CELLS[cell].kept, *start.shape[1:]), x.dtype)
    for t in range(len(x))[:: -1 if reverse else 1]:
        new, gates = CELLS[cell].step(from_input[t], linear(state[0], weight_hh, bias_hh), state, f)
        for place, values in enumerate(state + gates):
            kept[t, place] = values
        hidden[t] = _while_running(t, lengths, new[0], 0)
        state = [_while_running(t, lengths, now, before) for now, before in zip(new, state)]
    return hidden, xp.stack(state), kept


@in_float32
def recurrent_layer_gradient(
    g_hidden: Array,
    g_end: Array,
    kept: Array,
    x: Array,
    weight_ih: Array,
    weight_hh: Array,
    lengths: Array | None = None,
    *,
    cell: str,
    activation: str,
    reverse: bool,
) -> tuple[Array, ...]:
    """The gradients of x, the first state, the two weights and the two biases."""
    xp, f, later = array_module(x), _ACTIVATIONS[activation], list(g_end)
    g_x, g_h = (xp.empty((*x.shape[:2], len(weight_hh)), x.dtype) for _ in range(2))
    for t in range(len(x))[:: 1 if reverse else -1]:
        g_state = [later[0] + g_hidden[t], *later[1:]]
        for_x, for_h, earlier = CELLS[cell].gradient(g_state, list(kept[t]), f)
        g_x[t] = _while_running(t, lengths, xp.concatenate(for_x, axis=1), 0)
        g_h[t] = _while_running(t, lengths, xp.concatenate(for_h, axis=1), 0)
        earlier[0] = earlier[0] + g_h[t] @ weight_hh
        later = [_while_running(t, lengths, now, before) for now, before in zip(earlier, later)]
    # Every step used the same weights, so one product adds up all their shares.
    g_weights = linear_weight_gradient(g_x, x), linear_weight_gradient(g_h, kept[:, 0])
    g_biases = total(g_x, (0, 1)), total(g_h, (0, 1))
    return matmul(g_x, weight_ih), xp.stack(later), *g_weights, *g_biases


def _while_running(t: int, lengths: Array | None, new: Array, otherwise: Array) -> Array:
    """Past its end, a sequence keeps its state and gives zeros."""
    if lengths is None:
        return new
    return array_module(new).where((lengths > t)[:, None], new, otherwise)
