"""Layers that are one table of weights: Dense multiplies by it, and Embedding looks rows up."""

from dataclasses import InitVar
from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.dialects.mindspore.common.dtype import float32
from teachflow.dialects.mindspore.nn._activations import get_activation
from teachflow.dialects.mindspore.nn._layer import Layer, weights
from teachflow.dialects.mindspore.ops import functional as F


class Dense(Layer):
    """activation(x @ weight.T + bias), with a weight that is (out_channels, in_channels)."""

    in_channels: int
    out_channels: int
    weight_init: InitVar[Any] = None
    bias_init: InitVar[Any] = None
    has_bias: bool = True
    activation: Any = None
    dtype: Any = float32

    def __post_init__(self, weight_init: Any, bias_init: Any) -> None:
        inputs = whole_number("in_channels", self.in_channels)
        outputs = whole_number("out_channels", self.out_channels)
        self.weight = weights(weight_init, (outputs, inputs), self.dtype, inputs)
        self.bias = weights(bias_init, (outputs,), self.dtype, inputs) if self.has_bias else None
        self.activation = get_activation(self.activation)

    def construct(self, x: Any) -> Any:
        return self._with_weight(x, self.weight)

    def _with_weight(self, x: Any, weight: Any) -> Any:
        y = F.dense(x, weight, self.bias)
        return y if self.activation is None else self.activation(y)

    def extend_repr(self) -> str:
        text = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        text += ", has_bias=True" if self.has_bias else ""
        return text if self.activation is None else f"{text}, activation={self.activation}"


class Embedding(Layer):
    """A row of `embedding_size` numbers for each word. That of `padding_idx` starts as zeros."""

    _shown = "vocab_size embedding_size use_one_hot embedding_table dtype padding_idx"

    vocab_size: int
    embedding_size: int
    use_one_hot: bool = False
    embedding_table: Any = "normal"
    dtype: Any = float32
    padding_idx: int | None = None

    def __post_init__(self) -> None:
        rows = whole_number("vocab_size", self.vocab_size)
        shape = rows, whole_number("embedding_size", self.embedding_size)
        self.embedding_table = weights(self.embedding_table, shape, self.dtype)
        if self.padding_idx is not None:
            if self.padding_idx not in range(rows):
                raise UsageError(f"padding_idx is {self.padding_idx}, of only {rows} words.")
            table = self.embedding_table.asnumpy()
            table[self.padding_idx] = 0
            self.embedding_table.set_data(Tensor(table))

    def construct(self, ids: Any) -> Any:
        return F.gather(self.embedding_table, ids, 0)


__all__ = ["Dense", "Embedding"]
publish(globals())
