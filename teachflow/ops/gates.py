"""What does a recurrent layer do in one step? It mixes the new input with its state, by gates.

These are a few ordinary ops each, so the stepper shows every gate. `x` and `h` are the input and
the hidden state, each already multiplied by its weights. `recurrent.py` reads whole sentences in
one op, which is much faster.
"""

from collections.abc import Callable

from teachflow.core.tensor import Tensor
from teachflow.ops.functions import sigmoid, tanh
from teachflow.ops.rearranging import split


def gru_step(x: Tensor, h: Tensor, hidden: Tensor, squash: Callable[[Tensor], Tensor]) -> Tensor:
    """The next hidden state. A row of `x` or `h` is three blocks: reset, update, candidate.

    The reset gate acts after the hidden state's weights. In `recurrent.gru` it acts before them.
    """
    (x_reset, x_update, x_new), (h_reset, h_update, h_new) = split(x, 3, -1), split(h, 3, -1)
    reset, update = sigmoid(x_reset + h_reset), sigmoid(x_update + h_update)
    return update * hidden + (1 - update) * squash(x_new + reset * h_new)


def lstm_step(x: Tensor, h: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """The next hidden state and memory. A row is four blocks: input, forget, candidate, output."""
    enter, forget, candidate, show = split(x + h, 4, -1)
    memory = sigmoid(forget) * memory + sigmoid(enter) * tanh(candidate)
    return sigmoid(show) * tanh(memory), memory
