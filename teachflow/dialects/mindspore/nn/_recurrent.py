"""RNN, GRU and LSTM, whose weights are laid out as in `teachflow.nn`."""

from dataclasses import field, fields
from typing import Any

from teachflow.core.arguments import one_of
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import as_type, promoted, unwrap
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.common.parameter import ParameterTuple
from teachflow.dialects.mindspore.nn._layer import Layer, weights
from teachflow.nn.recurrence import Recurrence


class _Recurrent(Layer):
    nonlinearity = "tanh"

    input_size: int
    hidden_size: int
    num_layers: int = 1
    has_bias: bool = True
    batch_first: bool = False
    dropout: float = 0.0
    bidirectional: bool = False
    dtype: Any = float32

    def __post_init__(self) -> None:
        one_of("nonlinearity", self.nonlinearity, ["tanh", "relu"])
        settings = [getattr(self, setting.name) for setting in fields(self)[:7]]
        self._recurrence = Recurrence(self._cell, *settings)
        kinds = zip(*(shapes.items() for shapes in self._recurrence.shapes()))
        self._lists = ["w_ih_list", "w_hh_list", "b_ih_list", "b_hh_list"][: 2 + 2 * self.has_bias]
        for attribute, kind in zip(self._lists, kinds):
            made = [weights(None, shape, self.dtype, self.hidden_size) for _, shape in kind]
            for parameter, (name, _) in zip(made, kind):
                parameter.name = name
            setattr(self, attribute, ParameterTuple(made))

    def construct(self, x: Any, hx: Any = None, seq_length: Any = None) -> Any:
        """The hidden state at each step, and the last state of each layer and direction."""
        lists = [promoted(x, *getattr(self, attribute)) for attribute in self._lists]
        steps, each_pass = lists[0][0], list(zip(*lists))[1:]
        states = hx if isinstance(hx, tuple) else [hx]
        starts = None if hx is None else [as_type(unwrap(h), steps.dtype) for h in states]
        lengths = None if seq_length is None else unwrap(seq_length)
        is_fast = self.nonlinearity == "tanh" and steps.dtype == "float32"  # as in ops.tanh
        activation = "fast_tanh" if is_fast else self.nonlinearity
        return self._recurrence.read(steps, starts, each_pass, self.training, activation, lengths)


class RNN(_Recurrent):
    """h = tanh(W x + U h + biases)"""

    _cell = "rnn"
    nonlinearity: str = field(default="tanh", kw_only=True)


class GRU(_Recurrent):
    """The rows of its weights are three blocks: reset, update, candidate."""

    _cell = "gru"


class LSTM(_Recurrent):
    """The rows of its weights are four blocks: input, forget, candidate, output."""

    _cell = "lstm"


__all__ = ["GRU", "LSTM", "RNN"]
publish(globals())
