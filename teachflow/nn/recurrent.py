"""Layers that read a sequence step by step, and cells that take one such step.

RNN    h = tanh(W x + b + U h + c)
GRU    its weights' rows are three blocks: reset, update, candidate
LSTM   four blocks: input, forget, candidate, output. Its state is a pair, (hidden, memory)

The gates are in `teachflow_kernels/recurrent_layers.py`.
"""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, refuse_unless_default
from teachflow.core.errors import shape_text
from teachflow.core.literals import as_tensor
from teachflow.core.tensor import Tensor
from teachflow.graphs.nests import map_structure
from teachflow.nn.layer import Layer, zeros
from teachflow.nn.recurrence import Recurrence
from teachflow.ops.shapes import differ, fits


class _Recurrent(Layer):
    _cell: str
    nonlinearity = "tanh"

    def _set_up(self, recurrence: Recurrence, dtype: Any, suffix: str = "") -> None:
        self._recurrence, self.bias = recurrence, recurrence.bias
        self.input_size, self.hidden_size = recurrence.input_size, recurrence.hidden_size
        self._names = [[name.removesuffix(suffix) for name in each] for each in recurrence.shapes()]
        for names, shapes in zip(self._names, recurrence.shapes()):
            for name, shape in zip(names, shapes.values()):
                setattr(self, name, zeros(shape, dtype))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        self._start_evenly(self.hidden_size)

    def _read(self, x: Tensor, hx: Any, new_axes: tuple[int, ...]) -> tuple[Tensor, Any]:
        """The states lack the `new_axes`, going in and coming out."""
        weights = [[getattr(self, name) for name in names] for names in self._names]
        if (starts := _states(hx)) and new_axes:
            starts = [ops.expand_dims(h, new_axes) for h in starts]
        output, state = self._recurrence.read(x, starts, weights, self.training, self.nonlinearity)
        return output, map_structure(lambda h: h.squeeze(new_axes), state) if new_axes else state

    def extra_repr(self) -> str:
        plain = vars(Recurrence(self._cell, self.input_size, self.hidden_size))
        unusual = [f"{k}={v}" for k, v in vars(self._recurrence).items() if v != plain[k]]
        return ", ".join([f"{self.input_size}, {self.hidden_size}", *unusual])


class _Stack(_Recurrent):
    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        *,
        dtype: Any = None,
    ) -> None:
        refuse_unless_default(type(self).__name__, proj_size=(proj_size, 0))
        self.num_layers, self.batch_first = num_layers, batch_first
        self.dropout, self.bidirectional = dropout, bidirectional
        settings = num_layers, bias, batch_first, dropout, bidirectional
        self._set_up(Recurrence(self._cell, input_size, hidden_size, *settings), dtype)

    def forward(self, input: Tensor, hx: Any = None) -> tuple[Tensor, Any]:
        """The top layer's hidden state at each step, and every layer's last state."""
        if input.ndim != 2 or differ(input.shape[1], self.input_size):
            return self._read(input, hx, ())
        batch = int(not self.batch_first)  # one sequence has no such axis
        output, state = self._read(ops.expand_dims(input, batch), hx, (1,))
        return output.squeeze(batch), state


class RNN(_Stack):
    """h = tanh(W x + b + U h + c), along (steps, batch, input_size). It returns (output, h)."""

    _cell = "rnn"

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        *,
        dtype: Any = None,
    ) -> None:
        self.nonlinearity = one_of("nonlinearity", nonlinearity, ["tanh", "relu"])
        settings = num_layers, bias, batch_first, dropout, bidirectional
        super().__init__(input_size, hidden_size, *settings, dtype=dtype)


class GRU(_Stack):
    """Gated recurrent units, along (steps, batch, input_size). It returns (output, h)."""

    _cell = "gru"


class LSTM(_Stack):
    """Long short-term memory, along (steps, batch, input_size). It returns (output, (h, c))."""

    _cell = "lstm"


class _Cell(_Recurrent):
    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, *, dtype: Any = None
    ) -> None:
        self._set_up(Recurrence(self._cell, input_size, hidden_size, bias=bias), dtype, "_l0")

    def forward(self, input: Tensor, hx: Any = None) -> Any:
        """The next state, from (batch, input_size) and a state of (batch, hidden_size)."""
        if input.ndim not in (1, 2) or differ(input.shape[-1], self.input_size):
            problem = f"it takes [batch, {self.input_size}], not {shape_text(input.shape)}."
            raise self._misfit(input, problem, "A cell takes one step: pass x[t].", axis=-1)
        shape = (*input.shape[:-1], self.hidden_size)
        for h in _states(hx) or []:
            if not fits(h, shape):
                problem = f"its state must be {shape_text(shape)}, not {shape_text(h.shape)}."
                raise self._misfit(h, problem, "Give it a row of hidden_size for each sample.")
        new_axes = (0,) if input.ndim == 2 else (0, 1)
        return self._read(ops.expand_dims(input, new_axes), hx, new_axes)[1]


class RNNCell(_Cell):
    """One step of an RNN. It returns h."""

    _cell = "rnn"

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        *,
        dtype: Any = None,
    ) -> None:
        self.nonlinearity = one_of("nonlinearity", nonlinearity, ["tanh", "relu"])
        super().__init__(input_size, hidden_size, bias, dtype=dtype)

    def extra_repr(self) -> str:
        return super().extra_repr() + ", nonlinearity=relu" * (self.nonlinearity == "relu")


class GRUCell(_Cell):
    """One step of a GRU. It returns h."""

    _cell = "gru"


class LSTMCell(_Cell):
    """One step of an LSTM. It returns (h, c)."""

    _cell = "lstm"


def _states(hx: Any) -> list[Tensor] | None:
    if hx is None:
        return None
    return [as_tensor(h) for h in (hx if isinstance(hx, tuple | list) else [hx])]
