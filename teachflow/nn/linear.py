"""Layers that are one table of weights: Linear multiplies by it, and Embedding looks rows up."""

from typing import Any, Self

from teachflow import ops
from teachflow.core.arguments import refuse_unless_default, whole_number
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.core.variable import Parameter
from teachflow.nn import init
from teachflow.nn.layer import Layer, zeros
from teachflow.ops.layers import linear
from teachflow.ops.shapes import differ


class Linear(Layer):
    """input @ weight.T + bias, with a weight that is (out_features, in_features)."""

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, *, dtype: Any = None
    ) -> None:
        self.in_features = whole_number("in_features", in_features)
        self.out_features = whole_number("out_features", out_features)
        self.weight = zeros((out_features, in_features), dtype)
        self.bias = zeros((out_features,), dtype) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        self._start_evenly(self.in_features)

    def forward(self, input: Tensor) -> Tensor:
        if not input.shape or differ(input.shape[-1], self.weight.shape[1]):
            problem = (
                f"in_features is {self.in_features}, but the input is {shape_text(input.shape)}."
            )
            fix = "Make in_features the size of the input's last axis."
            fix += " If these are pictures, put nn.Flatten() before it." * (input.ndim > 2)
            fix += " If each sample is one number, pass x[:, None]." * (input.ndim == 1)
            raise self._misfit(input, problem, fix, axis=-1)
        return linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        sizes = f"in_features={self.in_features}, out_features={self.out_features}"
        return f"{sizes}, bias={self.bias is not None}"


class Embedding(Layer):
    """A row of numbers for each id. That of `padding_idx` starts as zeros, and does not learn."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        max_norm: None = None,
        *,
        sparse: bool = False,
        dtype: Any = None,
    ) -> None:
        refuse_unless_default("Embedding", max_norm=(max_norm, None))
        self.num_embeddings = whole_number("num_embeddings", num_embeddings)
        self.embedding_dim = whole_number("embedding_dim", embedding_dim)
        if padding_idx is not None and padding_idx not in range(-num_embeddings, num_embeddings):
            raise UsageError(f"padding_idx is {padding_idx}, among only {num_embeddings} rows.")
        self.padding_idx = None if padding_idx is None else int(padding_idx) % num_embeddings
        self.weight = zeros((num_embeddings, embedding_dim), dtype)
        self.reset_parameters()

    @classmethod
    def from_pretrained(
        cls, embeddings: Any, freeze: bool = True, padding_idx: int | None = None
    ) -> Self:
        """With these rows, which do not learn unless `freeze` is false."""
        weight = Parameter(embeddings, trainable=not freeze)
        if weight.ndim != 2:
            raise ShapeError(f"The embeddings must be a matrix, not {shape_text(weight.shape)}.")
        layer = cls(len(weight), weight.shape[1] or 0, padding_idx)
        layer.weight = weight
        return layer

    def reset_parameters(self) -> None:
        init.normal_(self.weight)
        if self.padding_idx is not None:
            table = self.weight.numpy()
            table[self.padding_idx] = 0
            init.constant_(self.weight, table)

    def forward(self, input: Tensor) -> Tensor:
        rows = ops.take(self.weight, input)
        if self.padding_idx is None:
            return rows
        is_padding = ops.expand_dims(ops.cast(input, "int64") == self.padding_idx, -1)
        return ops.where(is_padding, ops.stop_gradient(rows), rows)

    def extra_repr(self) -> str:
        padding = "" if self.padding_idx is None else f", padding_idx={self.padding_idx}"
        return f"{self.num_embeddings}, {self.embedding_dim}{padding}"
