"""A stack of recurrent layers without its weights, for `nn` and the dialects alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from teachflow import ops
from teachflow.core.arguments import non_negative, whole_number
from teachflow.core.errors import ShapeError, WrongTypeError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.ops.composing import named
from teachflow.ops.creation import fill_along
from teachflow.ops.layers import recurrent_layer
from teachflow.ops.shapes import differ, fits
from teachflow_kernels.recurrent_layers import CELLS


@dataclass
class Recurrence:
    cell: str  # "rnn", "gru" or "lstm"
    input_size: int
    hidden_size: int
    num_layers: int = 1
    bias: bool = True
    batch_first: bool = False
    dropout: float = 0.0
    bidirectional: bool = False

    def __post_init__(self) -> None:
        for name in "input_size", "hidden_size", "num_layers":
            whole_number(name, getattr(self, name))
        if {type(self.bias), type(self.batch_first), type(self.bidirectional)} != {bool}:
            raise WrongTypeError(
                "The bias, batch_first and bidirectional are True or False.",
                "Give the settings after num_layers by name, as in batch_first=True.",
            )
        non_negative("dropout", self.dropout, below=1)

    def shapes(self) -> Iterator[dict[str, tuple[int, ...]]]:
        """For each layer and direction, the names and the shapes of its weights."""
        rows, ways = CELLS[self.cell].blocks * self.hidden_size, 1 + self.bidirectional
        for layer in range(self.num_layers):
            width = ways * self.hidden_size if layer else self.input_size
            weights = {"weight_ih": (rows, width), "weight_hh": (rows, self.hidden_size)}
            shapes = weights | ({"bias_ih": (rows,), "bias_hh": (rows,)} if self.bias else {})
            for way in ["", "_reverse"][:ways]:
                yield {f"{stem}_l{layer}{way}": shape for stem, shape in shapes.items()}

    def read(
        self,
        x: Tensor,
        starts: Sequence[Tensor] | None,
        weights: Sequence[Sequence[Any]],
        training: bool,
        activation: str = "tanh",
        lengths: Tensor | None = None,
        backwards: bool = False,
    ) -> tuple[Tensor, Any]:
        """The top layer's hidden state at each step, and every layer's last state."""
        self._check(x, starts)
        x = ops.swapaxes(x, 0, 1) if self.batch_first else x
        ends: list[list[Tensor]] = []
        for layer in range(self.num_layers):
            x = ops.dropout(x, self.dropout) if layer and self.dropout and training else x
            outputs = []
            for reverse in [False, True] if self.bidirectional else [backwards]:
                start = self._start(x, starts, len(ends))
                given = [*weights[len(ends)], *self._missing_biases(x)]
                given += [] if lengths is None else [lengths]
                settings = {"cell": self.cell, "activation": activation, "reverse": reverse}
                hidden, end, gates = recurrent_layer.apply(x, start, *given, **settings)
                named(gates, "gates")
                outputs.append(hidden)
                ends.append(ops.split(end, 2) if self.cell == "lstm" else [end])
            x = ops.concat(outputs, -1) if self.bidirectional else outputs[0]
        last = [ops.concat(parts) if parts[1:] else parts[0] for parts in zip(*ends)]
        state = tuple(last) if self.cell == "lstm" else last[0]
        return ops.swapaxes(x, 0, 1) if self.batch_first else x, state

    def _start(self, x: Tensor, starts: Sequence[Tensor] | None, number: int) -> Tensor:
        if starts is not None:
            return ops.stack([state[number] for state in starts])
        shape = CELLS[self.cell].states, None, self.hidden_size  # None is the batch
        return fill_along(x, shape=shape, axis=1, value=0, dtype=x.dtype)

    def _missing_biases(self, x: Tensor) -> list[Tensor]:
        rows = CELLS[self.cell].blocks * self.hidden_size
        return [] if self.bias else [ops.fill([rows], 0, x.dtype)] * 2

    def _check(self, x: Tensor, starts: Sequence[Tensor] | None) -> None:
        if x.ndim != 3 or differ(x.shape[2], self.input_size):
            axes = "batch, steps" if self.batch_first else "steps, batch"
            fix = "Make input_size the size of its last axis." if x.ndim == 3 else ""
            if x.dtype.kind in "iu":
                fix = "Pass ids through an Embedding first."
            raise ShapeError(
                f"The input must be [{axes}, {self.input_size}], not {shape_text(x.shape)}.",
                fix,
            )
        count, batch = CELLS[self.cell].states, x.shape[not self.batch_first]
        shape = self.num_layers * (1 + self.bidirectional), batch, self.hidden_size
        if starts is not None and [fits(h, shape) for h in starts] != [True] * count:
            raise ShapeError(
                f"hx must be {'a pair (h, c), each' if count > 1 else 'one tensor'} of shape "
                f"{shape_text(shape)}, not {' and '.join(shape_text(h.shape) for h in starts)}.",
                "A state is [layers × directions, batch, hidden_size], even with batch_first.",
            )
