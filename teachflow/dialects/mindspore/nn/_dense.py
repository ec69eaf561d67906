"""Which layers are one table of weights? Dense multiplies by it, and Embedding looks rows up."""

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

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
        activation: Any = None,
        dtype: Any = float32,
    ) -> None:
        super().__init__()
        self.in_channels = whole_number("in_channels", in_channels)
        self.out_channels = whole_number("out_channels", out_channels)
        self.weight = weights(weight_init, (out_channels, in_channels), dtype, in_channels)
        self.bias = weights(bias_init, (out_channels,), dtype, in_channels) if has_bias else None
        self.has_bias, self.activation = has_bias, get_activation(activation)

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

    _shown = (
        "vocab_size", "embedding_size", "use_one_hot", "embedding_table", "dtype", "padding_idx",
    )  # fmt: skip

    def __init__(
        self,
        vocab_size: int,
        embedding_size: int,
        use_one_hot: bool = False,
        embedding_table: Any = "normal",
        dtype: Any = float32,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__()
        self.vocab_size = whole_number("vocab_size", vocab_size)
        self.embedding_size = whole_number("embedding_size", embedding_size)
        self.use_one_hot, self.dtype, self.padding_idx = use_one_hot, dtype, padding_idx
        self.embedding_table = weights(embedding_table, (vocab_size, embedding_size), dtype)
        if padding_idx is not None:
            if padding_idx not in range(vocab_size):
                raise UsageError(f"padding_idx is {padding_idx}, of only {vocab_size} words.")
            table = self.embedding_table.asnumpy()
            table[padding_idx] = 0
            self.embedding_table.set_data(Tensor(table))

    def construct(self, ids: Any) -> Any:
        return F.gather(self.embedding_table, ids, 0)


__all__ = ["Dense", "Embedding"]
publish(globals())
