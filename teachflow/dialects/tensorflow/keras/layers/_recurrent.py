"""Recurrent layers and their cells.

A usual one runs as the one op of `nn/recurrence.py`. Any other calls its cell for each step.
"""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np

from teachflow import ops
from teachflow.core.arguments import non_negative, one_of, whole_number
from teachflow.core.errors import UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow._shapes import TensorShape
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow._tensor_array import TensorArray
from teachflow.dialects.tensorflow._tracing import while_loop
from teachflow.dialects.tensorflow.keras import activations
from teachflow.dialects.tensorflow.keras._layer import Computing, Layer
from teachflow.dialects.tensorflow.keras._settings import find, serialize
from teachflow.dialects.tensorflow.keras._tensors import on_core, stream_for, to_tensors, where
from teachflow.dialects.tensorflow.keras._weights import new_weight
from teachflow.dialects.tensorflow.keras.layers._core import Weighted, keep_mask
from teachflow.graphs.nests import leaves, map_structure, refill
from teachflow.nn.recurrence import Recurrence
from teachflow.ops.dynamic import broadcast_to, reshaped, size_along, sizes_of
from teachflow.ops.selecting import gather
from teachflow_kernels.recurrent_layers import CELLS

_FUSED = {"tanh": "tanh", "relu": "relu", "sigmoid": "sigmoid", "linear": "identity"}


class _CellSettings(Weighted):
    units: int
    activation: Any = "tanh"
    _: KW_ONLY
    recurrent_initializer: Any = "orthogonal"
    recurrent_regularizer: Any = None
    recurrent_constraint: Any = None
    dropout: float = 0.0
    recurrent_dropout: float = 0.0
    seed: int | None = None


class _GRUSettings(_CellSettings):
    units: int
    activation: Any = "tanh"
    recurrent_activation: Any = "sigmoid"
    _: KW_ONLY
    reset_after: bool = True


class _LSTMSettings(_CellSettings):
    units: int
    activation: Any = "tanh"
    recurrent_activation: Any = "sigmoid"
    _: KW_ONLY
    unit_forget_bias: bool = True


class _Cell(_CellSettings):
    _cell: ClassVar[str]
    _takes, _keeps = "batch, features", None

    def _set_up(self) -> None:
        self.output_size = whole_number("units", self.units)
        self.state_size = [self.units] * 2 if self._cell == "lstm" else self.units
        self._rates = [
            non_negative(name, getattr(self, name), 1) for name in ("dropout", "recurrent_dropout")
        ]
        self._stream = self.seed if self.seed is None else stream_for(self.seed)

    def build(self, input_shape: Any) -> None:
        width = CELLS[self._cell].blocks * self.units
        self.kernel = self._add("kernel", (input_shape[-1], width))
        self.recurrent_kernel = self._add("recurrent_kernel", (self.units, width), "recurrent")
        self._add_bias((2, width) if getattr(self, "reset_after", False) else width)
        if self.bias is not None and getattr(self, "unit_forget_bias", False):
            self.bias[self.units : 2 * self.units].assign(np.ones(self.units))

    def get_initial_state(
        self, inputs: Any = None, batch_size: Any = None, dtype: Any = None
    ) -> Any:
        return _zero_states(self, inputs if batch_size is None else batch_size)

    def _draw_keeps(self, batch: Any, training: Any) -> list[Any]:
        """What dropout multiplies the input and the state by, the same at each step."""
        pairs = zip(self._rates, (self.kernel.shape[0], self.units))
        return [
            keep_mask([batch, n], rate, self.dtype, self._stream) if rate and training else None
            for rate, n in pairs
        ]

    def call(self, inputs: Any, states: Any, training: Any = False) -> Any:
        given = leaves(to_tensors(states, self.dtype))
        keeps = self._keeps or self._draw_keeps(size_along(unwrap(inputs), 0), training)
        x, h = (v if keep is None else v * wrap(keep) for v, keep in zip((inputs, given[0]), keeps))
        new = self._step(x @ self.kernel, h, given)
        return new[0], new if isinstance(states, list | tuple) else new[0]

    def _step(self, x: Any, h: Any, states: list[Any]) -> list[Any]:
        """`x` has been through the kernel, and `h` is the hidden state after dropout."""
        raise NotImplementedError

    def _sum(self, x: Any, h: Any) -> Any:
        return x + h @ self.recurrent_kernel + (0 if self.bias is None else self.bias)

    def _is_usual(self, training: Any) -> bool:
        gates = getattr(self, "recurrent_activation", activations.sigmoid)  # type: ignore[attr-defined]
        plain = serialize(gates) == "sigmoid" and str(serialize(self.activation)) in _FUSED
        return plain and getattr(self, "reset_after", True) and not (training and self._rates[1])

    def _fused_weights(self) -> list[Tensor]:
        """As PyTorch lays them out."""
        weights = [unwrap(self.kernel).T, unwrap(self.recurrent_kernel).T]
        if self.bias is not None:
            bias = unwrap(self.bias)
            weights += list(bias) if bias.ndim == 2 else [bias, ops.zeros_like(bias)]
        return weights


class SimpleRNNCell(_Cell):
    _cell = "rnn"

    def _step(self, x: Any, h: Any, states: list[Any]) -> list[Any]:
        return [self.activation(self._sum(x, h))]


class LSTMCell(_LSTMSettings, _Cell):
    _cell = "lstm"

    def _step(self, x: Any, h: Any, states: list[Any]) -> list[Any]:
        enter, forget, new, show = ops.split(self._sum(x, h), 4, -1)
        gate = self.recurrent_activation
        memory = gate(forget) * states[1] + gate(enter) * self.activation(new)
        return [gate(show) * self.activation(memory), memory]


class GRUCell(_GRUSettings, _Cell):
    _cell = "gru"

    def _step(self, x: Any, h: Any, states: list[Any]) -> list[Any]:
        from_state, last = h @ self.recurrent_kernel, slice(2 * self.units, None)
        if self.bias is not None:
            x = x + (self.bias[0] if self.reset_after else self.bias)
            from_state = from_state + self.bias[1] if self.reset_after else from_state
        keep, reset = ops.split(self.recurrent_activation((x + from_state)[:, : last.start]), 2, -1)
        if self.reset_after:
            new = x[:, last] + reset * from_state[:, last]
        else:
            new = x[:, last] + (reset * h) @ self.recurrent_kernel[:, last]
        return [keep * states[0] + (1 - keep) * self.activation(new)]

    def _fused_weights(self) -> list[Tensor]:
        thirds = [ops.split(weight, 3) for weight in super()._fused_weights()]
        return [ops.concat([reset, update, new]) for update, reset, new in thirds]


class StackedRNNCells(Layer):
    cells: Any

    def _set_up(self) -> None:
        self.cells = [find(cell, "layers") for cell in self.cells]
        self.state_size = [cell.state_size for cell in self.cells]

    def call(self, inputs: Any, states: Any) -> Any:
        new = []
        for cell, own in zip(self.cells, states):
            inputs, state = cell(inputs, own if isinstance(own, list | tuple) else [own])
            new.append(state)
        return inputs, new


def _zero_states(cell: Any, batch: Any) -> list[Any]:
    def zeros(size: Any) -> Any:
        return wrap(broadcast_to(unwrap(0, cell.dtype), [count, *TensorShape(size)]))

    count: Any = batch if isinstance(batch, int) else unwrap(batch).astype("int64")
    sizes = cell.state_size
    return list(map_structure(zeros, sizes if isinstance(sizes, list | tuple) else [sizes]))


class _Recurrent(Computing):
    return_sequences: bool = False
    return_state: bool = False
    go_backwards: bool = False
    stateful: bool = False
    _: KW_ONLY
    zero_output_for_mask: bool = False

    _takes = "batch, steps, features"
    _cell_type: ClassVar[Any]

    def _set_up(self) -> None:
        own = self._cell_type._settings.keys() - Layer._settings
        name = f"{type(self).__name__.lower().replace('simple', 'simple_')}_cell"
        settings = {name: getattr(self, name) for name in own}
        self.cell = self._cell_type(
            **settings, name=name, dtype=self.dtype, trainable=self.trainable
        )

    def build(self, input_shape: Any) -> None:
        shape = input_shape[0] if isinstance(input_shape, list) else input_shape
        if not self.cell.built and not isinstance(self.cell, StackedRNNCells):
            self.cell.build((shape[0], shape[-1]))
        if self.stateful and shape[0] is None:
            fix = "Start with Input(batch_shape=(batch, steps, features))."
            raise UsageError("A stateful layer needs to know the size of its batches.", fix)
        sizes = leaves(self.cell.state_size) if self.stateful else []
        kept = [new_weight(self.name, "state", (shape[0], n), "zeros", self.dtype) for n in sizes]
        self._record.states = kept

    states = property(lambda self: self._record.states or None)

    def reset_state(self) -> None:
        for state in self._record.states:
            state.assign(np.zeros(state.shape))

    reset_states = reset_state

    def get_initial_state(self, batch_size: Any) -> list[Any]:
        return _zero_states(self.cell, batch_size)

    def call(
        self, sequences: Any, initial_state: Any = None, mask: Any = None, training: Any = False
    ) -> Any:
        x, cell = sequences, self.cell
        starts = self.get_initial_state(batch := size_along(unwrap(x), 0))
        if given := leaves(to_tensors(initial_state, self.dtype)) or self._record.states:
            if len(given) != len(leaves(starts)):
                raise UsageError(
                    f"{self.name} has {len(leaves(starts))} states, but got {len(given)}."
                )
            starts = refill(starts, [wrap(unwrap(state)) for state in given])
        keeps: Any = cell._draw_keeps(batch, training) if isinstance(cell, _Cell) else None
        if type(cell) in (SimpleRNNCell, GRUCell, LSTMCell) and cell._is_usual(training):
            outputs, last, ends = on_core(self._fused, type(self).__name__)(
                x, starts, mask, keeps[0]
            )
        else:
            try:
                cell._keeps = keeps
                outputs, last, ends = self._by_steps(
                    self._in_order(x), starts, self._in_order(mask)
                )
            finally:
                cell._keeps = None
        if mask is not None and self.zero_output_for_mask and self.return_sequences:
            outputs = where(self._in_order(mask)[..., None], outputs, 0)
        for state, end in zip(self._record.states, leaves(ends)):
            state.assign(end)
        result = outputs if self.return_sequences else last
        return [result, *ends] if self.return_state else result

    def _in_order(self, x: Any) -> Any:
        """Its steps in the order of reading, which is also that of the outputs."""
        return x[:, ::-1] if self.go_backwards and x is not None else x

    def _fused(self, x: Tensor, starts: list[Tensor], mask: Any, keep: Any) -> Any:
        cell, lengths = self.cell, None
        x = x if keep is None else x * keep[:, None]
        if mask is not None:  # the real steps go first, and the op stops at their number
            counts = ops.cumsum(self._in_order(mask).astype("int64"), 1)
            x, lengths = gather(x, ops.argsort((~mask).astype("int8")), 1, 1), counts[:, -1]
        layer = Recurrence(cell._cell, cell.kernel.shape[0], cell.units, 1, cell.use_bias, True)
        settings = False, _FUSED[serialize(cell.activation)], lengths, bool(self.go_backwards)
        outputs, ends = layer.read(x, [s[None] for s in starts], [cell._fused_weights()], *settings)
        ends = [end[0] for end in leaves(ends)]
        if mask is None:
            return self._in_order(outputs) if self.return_sequences else None, ends[0], ends
        places = counts[:, -1:] - ops.maximum(counts, 1) if self.go_backwards else counts - 1
        outputs = gather(outputs, ops.maximum(places, 0), 1, 1)  # a masked step repeats the last
        outputs = ops.where(counts[..., None] > 0, outputs, 0)
        return outputs, outputs[:, -1], ends

    def _by_steps(self, x: Any, starts: list[Any], mask: Any) -> Any:
        def advance(t: Any, before: Any, states: list[Any]) -> list[Any]:
            output, new = self.cell(x[:, t], refill(starts, states))
            results = [output, *leaves(new)]
            if mask is None:
                return results
            old = [ops.zeros_like(output) if before is None else before, *states]
            return [where(mask[:, t, None], *pair) for pair in zip(results, old)]

        def body(t: Any, outputs: Any, now: list[Any]) -> Any:
            now = advance(t, now[0], now[1:])
            return t + 1, outputs.write(t, now[0]), now

        steps, first = (
            wrap(unwrap(size_along(unwrap(x), 1)).astype("int32")),
            advance(0, None, leaves(starts)),
        )
        start = [1, TensorArray(first[0].dtype, steps).write(0, first[0]), first]
        _, outputs, (last, *ends) = while_loop(lambda t, *_: t < steps, body, start)
        outputs = ops.swapaxes(outputs.stack(), 0, 1)
        return (
            wrap(reshaped(unwrap(outputs), [*sizes_of(unwrap(x))[:2], *last.shape[1:]])),
            last,
            refill(starts, ends),
        )

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask if self.return_sequences else None


class RNN(_Recurrent):
    """Runs any cell: a layer with a `state_size`, whose call takes an input and the states."""

    cell: Any

    def _set_up(self) -> None:
        is_stack = isinstance(self.cell, list | tuple)
        self.cell = StackedRNNCells(self.cell) if is_stack else find(self.cell, "layers")
        if not hasattr(self.cell, "state_size"):
            raise UsageError("RNN needs a cell, such as LSTMCell(8), which has a state_size.")


class SimpleRNN(_CellSettings, _Recurrent):
    _cell_type = SimpleRNNCell


class GRU(_GRUSettings, _Recurrent):
    _cell_type = GRUCell


class LSTM(_LSTMSettings, _Recurrent):
    _cell_type = LSTMCell


class Bidirectional(Computing):
    """One copy of a recurrent layer reads forwards, and another backwards."""

    layer: Any
    merge_mode: str | None = "concat"
    _: KW_ONLY
    backward_layer: Any = None

    def _set_up(self) -> None:
        one_of("merge_mode", self.merge_mode or "None", ["concat", "sum", "ave", "mul", "None"])
        layer, backward = (
            find(vars(self).pop(name), "layers") for name in ("layer", "backward_layer")
        )
        if not isinstance(layer, _Recurrent):
            raise UsageError("Bidirectional needs a recurrent layer, such as LSTM(8).")
        config, name = layer.get_config(), layer.name.removeprefix("forward_")
        if isinstance(layer, RNN):
            config["cell"] = {**config["cell"], "class_name": type(layer.cell).__name__}
        self.forward_layer = type(layer).from_config(config | {"name": f"forward_{name}"})
        reverse = {"name": f"backward_{name}", "go_backwards": not layer.go_backwards}
        self.backward_layer = backward or type(layer).from_config(config | reverse)
        if self.backward_layer.go_backwards == layer.go_backwards:
            raise UsageError("Both layers read the same way.", "Give one go_backwards=True.")
        for part in self.forward_layer, self.backward_layer:
            part.zero_output_for_mask = layer.return_sequences
        self._record.declared = self._record.declared or layer._record.declared

    def call(self, sequences: Any, initial_state: Any = None, mask: Any = None) -> Any:
        half, results = len(initial_state or ()) // 2, []
        for layer, part in (
            (self.forward_layer, slice(half)),
            (self.backward_layer, slice(half, None)),
        ):
            result = layer(
                sequences, initial_state=(half and initial_state[part]) or None, mask=mask
            )
            results.append(result if layer.return_state else (result,))
        (a, *states), (b, *more) = results
        b = b[:, ::-1] if self.forward_layer.return_sequences else b
        merged: dict[Any, Any] = {
            "concat": lambda: [ops.concat([a, b], -1)], "sum": lambda: [a + b],
            "ave": lambda: [(a + b) / 2], "mul": lambda: [a * b], None: lambda: [a, b],
        }  # fmt: skip
        outputs = (*merged[self.merge_mode](), *states, *more)
        return outputs if outputs[1:] else outputs[0]

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return (
            [mask] * (1 if self.merge_mode else 2) if self.forward_layer.return_sequences else None
        )

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"layer": serialize(self.forward_layer)}
