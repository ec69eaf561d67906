"""Attention with several heads, and the transformer's encoder that is built from it."""

from copy import deepcopy
from functools import reduce
from math import inf
from typing import Any

from teachflow import ops
from teachflow.core.arguments import flag, one_of, refuse_unless_default, whole_number
from teachflow.core.errors import ShapeError, UsageError, WrongTypeError, shape_text
from teachflow.core.grouping import operator
from teachflow.core.tensor import Tensor
from teachflow.nn import init
from teachflow.nn.activations import Dropout
from teachflow.nn.containers import ModuleList
from teachflow.nn.layer import zeros
from teachflow.nn.linear import Linear
from teachflow.nn.module import Module, as_input
from teachflow.nn.normalization import LayerNorm
from teachflow.ops.attending import attention_weights
from teachflow.ops.composing import composite
from teachflow.ops.functions import as_dtype
from teachflow.ops.layers import linear
from teachflow.ops.shapes import fits


@composite
def split_heads(x: Tensor, heads: int) -> Tensor:
    """From [batch, time, width] to [batch, heads, time, width / heads]."""
    return ops.reshape(x, [None, None, heads, (x.shape[2] or 0) // heads]).swapaxes(1, 2)


@composite
def join_heads(x: Tensor) -> Tensor:
    """The reverse of `split_heads`."""
    return ops.reshape(x.swapaxes(1, 2), [None, None, (x.shape[1] or 0) * (x.shape[3] or 0)])


def head_width(width: int, heads: int) -> int:
    if width % heads:
        raise UsageError(
            f"A width of {width} cannot be divided equally among {heads} heads.",
            "Make the width a multiple of the number of heads.",
        )
    return width // heads


class MultiheadAttention(Module):
    """Several attentions side by side, each on its own projection of the query, key and value.

    It returns the output and the weights. Inputs are [time, batch, width] unless `batch_first`. As
    in PyTorch, True in a mask means "may not look": the opposite of `ops.attention`.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        *,
        dtype: Any = None,
    ) -> None:
        extras = {"add_bias_kv": (add_bias_kv, False), "add_zero_attn": (add_zero_attn, False)}
        refuse_unless_default("MultiheadAttention", **extras)
        self.embed_dim = width = whole_number("embed_dim", embed_dim)
        self.num_heads = whole_number("num_heads", num_heads)
        self.head_dim = head_width(width, num_heads)
        self.kdim = width if kdim is None else whole_number("kdim", kdim)
        self.vdim = width if vdim is None else whole_number("vdim", vdim)
        self.dropout, self.batch_first = Dropout(dropout).p, batch_first
        is_packed = self.kdim == self.vdim == width  # then one weight holds all three projections
        self.in_proj_weight = zeros((3 * width, width), dtype) if is_packed else None
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            None if is_packed else zeros((width, n), dtype) for n in (width, self.kdim, self.vdim)
        )
        self.in_proj_bias = zeros((3 * width,), dtype) if bias else None
        self.out_proj = Linear(width, width, bias, dtype=dtype)
        for _, parameter in self._own_weights():
            (init.xavier_uniform_ if parameter.ndim == 2 else init.zeros_)(parameter)
        if self.out_proj.bias is not None:
            init.zeros_(self.out_proj.bias)

    def forward(
        self,
        query: Any,
        key: Any,
        value: Any,
        key_padding_mask: Any = None,
        need_weights: bool = True,
        attn_mask: Any = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        inputs = [as_input(x) for x in (query, key, value)]
        is_batched = inputs[0].ndim == 3
        q, k, v = (split_heads(x, self.num_heads) for x in self._projected(inputs))
        masks = self._mask(q, k, attn_mask, key_padding_mask, is_batched)
        with operator("attention"):
            weights = attention_weights(q, k, *masks, causal=flag("is_causal", is_causal))
            if self.training and self.dropout:
                weights = ops.dropout(weights, self.dropout)
            heads = weights @ v
        out = self.out_proj(join_heads(heads))
        if not is_batched:
            out = out[0]
        elif not self.batch_first:
            out = out.swapaxes(0, 1)
        if not need_weights:
            return out, None
        weights = weights.mean(1) if average_attn_weights else weights
        return out, weights if is_batched else weights[0]

    def _projected(self, inputs: list[Tensor]) -> list[Tensor]:
        """The query, key and value, each as [batch, time, embed_dim]."""
        ranks, widths = {x.ndim for x in inputs}, (self.embed_dim, self.kdim, self.vdim)
        q, k, v = inputs
        if ranks == {2}:
            q, k, v = (x[None] for x in inputs)
        elif ranks == {3} and not self.batch_first:
            q, k, v = (x.swapaxes(0, 1) for x in inputs)
        if not (
            fits(k, (None, None, self.kdim))
            and fits(q, (k.shape[0], None, self.embed_dim))
            and fits(v, (*k.shape[:2], self.vdim))
        ):
            layout = "[batch, time, width]" if self.batch_first else "[time, batch, width]"
            raise ShapeError(
                "MultiheadAttention: the query, key and value are "
                f"{', '.join(shape_text(x.shape) for x in inputs)}.",
                f"With batch_first={self.batch_first} each is {layout}. Their widths must be "
                f"{widths}, their batches equal, and the key as long as the value.",
            )
        with operator("in_proj"):
            weights: Any = [self.q_proj_weight, self.k_proj_weight, self.v_proj_weight]
            if self.in_proj_weight is not None:
                weights = ops.split(self.in_proj_weight, 3)
            biases = [None] * 3 if self.in_proj_bias is None else ops.split(self.in_proj_bias, 3)
            return list(map(linear, (q, k, v), weights, biases))

    def _mask(self, q: Tensor, k: Tensor, pairs: Any, padding: Any, is_batched: bool) -> list[Any]:
        """PyTorch's two masks as one for `attention_weights`, or as none."""
        (batch, _, queries, _), keys, masks = q.shape, k.shape[2], []
        if pairs is not None:
            each_head = (batch and batch * self.num_heads, queries, keys)
            mask = _checked_mask("attn_mask", pairs, (queries, keys), each_head)
            if mask.ndim == 3:
                mask = ops.reshape(mask[None], [-1, self.num_heads, None, None])
            masks.append(mask)
        if padding is not None:
            shape = (batch, keys) if is_batched else (keys,)
            masks.append(_checked_mask("key_padding_mask", padding, shape)[..., None, None, :])
        if not masks:
            return []
        if all(mask.dtype == bool for mask in masks):
            return [~reduce(ops.logical_or, masks)]
        added = [ops.where(mask, -inf, 0.0) if mask.dtype == bool else mask for mask in masks]
        return [reduce(ops.add, [as_dtype(mask, q.dtype) for mask in added])]


def _checked_mask(name: str, given: Any, *shapes: tuple[int | None, ...]) -> Tensor:
    mask = as_input(given)
    if mask.dtype.kind not in "bf":
        raise WrongTypeError(
            f"{name} cannot be {mask.dtype}.",
            "Give booleans, with True where attention is masked, or floats to add to the scores.",
        )
    if not any(fits(mask, shape) for shape in shapes):
        raise ShapeError(
            f"{name} is {shape_text(mask.shape)}, not {' or '.join(map(shape_text, shapes))}.",
            "attn_mask is [queries, keys], and key_padding_mask is [batch, keys]. "
            "An input with its batch first needs batch_first=True.",
        )
    return mask


class TransformerEncoderLayer(Module):
    """Self-attention and then a two-layer network, each added to its input and normalized."""

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Any = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        bias: bool = True,
        *,
        dtype: Any = None,
    ) -> None:
        shared: dict[str, Any] = {"bias": bias, "dtype": dtype}
        self.self_attn = MultiheadAttention(
            d_model, nhead, dropout, batch_first=batch_first, **shared
        )
        self.linear1 = Linear(d_model, dim_feedforward, **shared)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, **shared)
        self.norm1 = LayerNorm(d_model, layer_norm_eps, **shared)
        self.norm2 = LayerNorm(d_model, layer_norm_eps, **shared)
        self.dropout1, self.dropout2 = Dropout(dropout), Dropout(dropout)
        if not callable(activation):
            one_of("activation", activation, ["relu", "gelu"])
        self.activation, self.norm_first = activation, norm_first

    def forward(
        self,
        src: Tensor,
        src_mask: Any = None,
        src_key_padding_mask: Any = None,
        is_causal: bool = False,
    ) -> Any:
        def attend(x: Tensor) -> Any:
            masks = {"attn_mask": src_mask, "key_padding_mask": src_key_padding_mask}
            out, _ = self.self_attn(x, x, x, **masks, need_weights=False, is_causal=is_causal)
            return self.dropout1(out)

        def feed_forward(x: Tensor) -> Any:
            act = self.activation if callable(self.activation) else getattr(ops, self.activation)
            return self.dropout2(self.linear2(self.dropout(act(self.linear1(x)))))

        if self.norm_first:
            x = src + attend(self.norm1(src))
            return x + feed_forward(self.norm2(x))
        x = self.norm1(src + attend(src))
        return self.norm2(x + feed_forward(x))


class TransformerEncoder(Module):
    """Copies of one encoder layer, one after another. They all start from its weights."""

    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Module | None = None,
        enable_nested_tensor: bool = True,  # these two tune a shortcut that only PyTorch has
        mask_check: bool = True,
    ) -> None:
        self.num_layers = whole_number("num_layers", num_layers)
        self.layers = ModuleList(deepcopy(encoder_layer) for _ in range(num_layers))
        self.norm = norm

    def forward(
        self,
        src: Tensor,
        mask: Any = None,
        src_key_padding_mask: Any = None,
        is_causal: bool | None = None,
    ) -> Any:
        masks = {"src_mask": mask, "src_key_padding_mask": src_key_padding_mask}
        for layer in self.layers:  # by name, as PyTorch calls a layer of your own
            src = layer(src, **masks, is_causal=False if is_causal is None else is_causal)
        return src if self.norm is None else self.norm(src)
