"""How is a sequence read? One step at a time, each from its input and the state before it."""

from typing import Any

from teachflow import ops
from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import as_type, unwrap
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.common.parameter import ParameterTuple
from teachflow.dialects.mindspore.nn._layer import Layer, weights
from teachflow.dialects.mindspore.ops._layers import dense
from teachflow.dialects.mindspore.ops._maths import core_tanh
from teachflow.ops.composites import move_axis, stack
from teachflow.ops.gates import gru_step, lstm_step
from teachflow.ops.shapes import differ

State = list[Tensor]  # the hidden state and, in an LSTM, the memory


class _Recurrent(Layer):
    _gates, _states = 1, 1

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: Any = float32,
    ) -> None:
        super().__init__()
        if not 0 <= dropout < 1:
            raise UsageError(f"dropout is a share from 0 up to 1, not {dropout}.")
        if not all(isinstance(flag, bool) for flag in (has_bias, batch_first, bidirectional)):
            raise WrongTypeError(
                "has_bias, batch_first and bidirectional are True or False.",
                "Give the settings after num_layers by name, as in batch_first=True.",
            )
        self.input_size = whole_number("input_size", input_size)
        self.hidden_size = whole_number("hidden_size", hidden_size)
        self.num_layers = whole_number("num_layers", num_layers)
        self.has_bias, self.batch_first, self.dropout = has_bias, batch_first, dropout
        self.bidirectional, self._ways = bidirectional, ["", "_reverse"][: 1 + bidirectional]

        def for_each_pass(stem: str, first: tuple[int, ...], later: tuple[int, ...]) -> Any:
            made = []
            for layer in range(num_layers):
                for way in self._ways:
                    shape = (self._gates * hidden_size, *(later if layer else first))
                    made.append(weights(None, shape, dtype, hidden_size))
                    made[-1].name = f"{stem}_l{layer}{way}"
            return ParameterTuple(made)

        self.w_ih_list = for_each_pass("weight_ih", (input_size,), (hidden_size * len(self._ways),))
        self.w_hh_list = for_each_pass("weight_hh", (hidden_size,), (hidden_size,))
        nothing = [None] * len(self.w_ih_list)
        self.b_ih_list = for_each_pass("bias_ih", (), ()) if has_bias else nothing
        self.b_hh_list = for_each_pass("bias_hh", (), ()) if has_bias else nothing

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        raise NotImplementedError

    def construct(self, x: Any, hx: Any = None, seq_length: Any = None) -> Any:
        """The hidden state at each step, and the last state of each layer and direction."""
        steps = unwrap(x)
        if steps.ndim != 3 or steps.shape[2] != self.input_size:
            axes = "batch, steps" if self.batch_first else "steps, batch"
            raise ShapeError(f"The input must be ({axes}, {self.input_size}), not {steps.shape}.")
        steps = move_axis(steps, int(self.batch_first), 0)
        starts, lengths = self._starts(hx, steps), _lengths(seq_length, steps)
        ends: list[State] = []
        for layer in range(self.num_layers):
            if layer and self.dropout and self.training:
                steps = ops.dropout(steps, self.dropout)
            outputs = []
            for way in self._ways:
                state = [start[len(ends)] for start in starts]
                output, state = self._read(len(ends), steps, state, bool(way), lengths)
                outputs.append(output)
                ends.append(state)
            steps = ops.concat(outputs, -1)
        last = tuple(stack(parts, 0) for parts in zip(*ends))
        return move_axis(steps, 0, int(self.batch_first)), last if last[1:] else last[0]

    def _starts(self, hx: Any, steps: Tensor) -> State:
        shape: Any = (len(self.w_ih_list), steps.shape[1], self.hidden_size)
        if hx is None:
            return [ops.fill(shape, 0, steps.dtype)] * self._states
        starts = [as_type(unwrap(h), steps.dtype) for h in (hx if isinstance(hx, tuple) else [hx])]
        if [start.shape for start in starts] != [shape] * self._states:
            raise ShapeError(
                f"hx must be {self._states} of shape {shape}, not {[h.shape for h in starts]}.",
                "Each is (layers × directions, batch, hidden_size).",
            )
        return starts

    def _read(
        self, number: int, steps: Tensor, state: State, backwards: bool, lengths: Tensor | None
    ) -> tuple[Tensor, State]:
        projected = unwrap(dense(steps, self.w_ih_list[number], self.b_ih_list[number]))
        outputs, order = [], -1 if backwards else 1
        for time in range(len(steps))[::order]:
            from_hidden = unwrap(dense(state[0], self.w_hh_list[number], self.b_hh_list[number]))
            new = self._step(projected[time], from_hidden, state)
            outputs.append(new[0])
            if lengths is not None:  # past its end, a sequence keeps its state and gives zeros
                inside = (lengths > time)[:, None]
                outputs[-1] = ops.where(inside, new[0], 0)
                new = [ops.where(inside, now, before) for now, before in zip(new, state)]
            state = new
        return stack(outputs[::order], 0), state


def _lengths(seq_length: Any, steps: Tensor) -> Tensor | None:
    if seq_length is None:
        return None
    lengths = unwrap(seq_length)
    if lengths.ndim != 1 or differ(lengths.shape[0], steps.shape[1]):
        raise ShapeError(
            f"seq_length has shape {lengths.shape}, but the batch has {steps.shape[1]} sequences.",
            "Give one length for each. If the batch is the first axis, set batch_first=True.",
        )
    return lengths


class RNN(_Recurrent):
    """h = tanh(W x + U h + biases)"""

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.nonlinearity = one_of("nonlinearity", nonlinearity, ["tanh", "relu"])

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        return [(core_tanh if self.nonlinearity == "tanh" else ops.relu)(from_input + from_hidden)]


class GRU(_Recurrent):
    """The rows of its weights are three blocks: reset, update, candidate."""

    _gates = 3

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        return [gru_step(from_input, from_hidden, state[0], core_tanh)]


class LSTM(_Recurrent):
    """The rows of its weights are four blocks: input, forget, candidate, output."""

    _gates, _states = 4, 2

    def _step(self, from_input: Tensor, from_hidden: Tensor, state: State) -> State:
        return list(lstm_step(from_input, from_hidden, state[1]))


__all__ = ["GRU", "LSTM", "RNN"]
publish(globals())
