"""Attention between two sequences."""

import math
from dataclasses import KW_ONLY
from functools import reduce
from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.core.tensor import Tensor
from teachflow.dialects.tensorflow.keras._layer import Computing
from teachflow.dialects.tensorflow.keras._tensors import on_core, to_tensors, where
from teachflow.dialects.tensorflow.keras.layers._core import Dropout, Weighted
from teachflow.graphs.nests import leaves
from teachflow.ops.attending import attention_weights
from teachflow.ops.reductions import element_count


class _Projection(Weighted):
    """A Dense from the last `axes` axes of its input to several of its result."""

    axes: int
    sizes: Any

    def build(self, input_shape: Any) -> None:
        self.kernel = self._add("kernel", (*input_shape[-self.axes :], *self.sizes))
        self._add_bias(self.sizes)

    def call(self, inputs: Any) -> Any:
        old, new = "ab"[: self.axes], "cd"[: len(self.sizes)]
        return self._finish(ops.einsum(f"...{old},{old}{new}->...{new}", inputs, self.kernel))


def _attention_weights(q: Tensor, k: Tensor, masks: Any, is_causal: bool, blanks: bool) -> Tensor:
    """A query that may see no key attends to them all or, with `blanks`, to none."""
    masks = masks and [reduce(ops.logical_and, [mask.astype("bool") for mask in masks])]
    weights = attention_weights(q, k, *masks, causal=bool(is_causal))
    if blanks or not masks:
        return weights
    return ops.where(weights.sum(-1, keepdims=True) == 0, 1 / element_count(k, axis=-2), weights)


_weigh = on_core(_attention_weights, "attention")


class MultiHeadAttention(Weighted):
    num_heads: int
    key_dim: int
    value_dim: int | None = None
    dropout: float = 0.0
    _: KW_ONLY
    output_shape: Any = None
    seed: int | None = None
    _without, supports_masking = ("activation",), True

    def _set_up(self) -> None:
        self._dropout = Dropout(self.dropout, seed=self.seed, name="dropout")

    def build(self, query_shape: Any, value_shape: Any = None, key_shape: Any = None) -> None:
        shared = {name: getattr(self, name) for name in self._settings.keys() & Weighted._settings}
        del shared["name"]
        shared |= {"dtype": self.dtype, "trainable": self.trainable, "activity_regularizer": None}

        def projection(name: str, axes: int, sizes: Any, shape: Any) -> _Projection:
            layer = _Projection(axes, sizes, name=name, **shared)
            layer.build(shape)
            return layer

        keys, values = (
            (self.num_heads, self.key_dim),
            (self.num_heads, self.value_dim or self.key_dim),
        )
        self.query_dense = projection("query", 1, keys, query_shape)
        self.key_dense = projection("key", 1, keys, key_shape or value_shape)
        self.value_dense = projection("value", 1, values, value_shape)
        self.output_dense = projection(
            "attention_output", 2, leaves(self.output_shape or query_shape[-1]), values
        )

    def call(
        self,
        query: Any,
        value: Any,
        key: Any = None,
        query_mask: Any = None,
        value_mask: Any = None,
        key_mask: Any = None,
        attention_mask: Any = None,
        return_attention_scores: bool = False,
        use_causal_mask: bool = False,
    ) -> Any:
        key = value if key is None else key
        if {len(x.shape) for x in (query, key, value)} != {3}:
            raise ShapeError(
                "teachflow's MultiHeadAttention takes only sequences: (batch, steps, features).",
                "Reshape a picture so that its pixels, or its patches, are the steps.",
            )
        projected = self.query_dense(query), self.key_dense(key), self.value_dense(value)
        q, k, v = (ops.swapaxes(x, 1, 2) for x in projected)  # (batch, heads, steps, features)
        masks = [mask[:, None, None] for mask in leaves([value_mask, key_mask])]
        masks += [mask[:, None, :, None] for mask in leaves(query_mask)]
        for mask in leaves(to_tensors(attention_mask, None)):
            masks.append(mask[:, None] if len(mask.shape) == 3 else mask)
        weights = _weigh(q, k, masks, use_causal_mask, self.dropout or return_attention_scores)
        kept = self._dropout(weights) if self.dropout else weights
        output = self.output_dense(ops.swapaxes(kept @ v, 1, 2))
        return (output, weights) if return_attention_scores else output


class Attention(Computing):
    """Takes [query, value] or [query, value, key], and scores by dot products."""

    use_scale: bool = False
    _: KW_ONLY
    dropout: float = 0.0
    seed: int | None = None

    def build(self, input_shape: Any) -> None:
        self.scale = self.add_weight("scale", (), "ones") if self.use_scale else 1
        self._dropout = Dropout(self.dropout, seed=self.seed, name="dropout")

    def call(
        self,
        inputs: Any,
        mask: Any = None,
        return_attention_scores: bool = False,
        use_causal_mask: bool = False,
    ) -> Any:
        (query, value, *_), (asked, offered, *_) = inputs, mask or (None, None)
        scaled = query * self.scale * math.sqrt(query.shape[-1])  # which the op divides by
        masks = [mask[:, None] for mask in leaves(offered)]
        weights = self._dropout(_weigh(scaled, inputs[-1], masks, use_causal_mask, False))
        output = weights @ value if asked is None else where(asked[..., None], weights @ value, 0)
        return (output, weights) if return_attention_scores else output

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return mask and mask[0]
