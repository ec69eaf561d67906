"""Groups of two or three layers that are so common that they have a name."""

from collections.abc import Callable
from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, all_or_none, new_name, sequences
from teachflow.dialects.paddle.v2._picture_networks import (
    img_conv_group,
    simple_img_conv_pool,
    vgg_16_network,
)
from teachflow.dialects.paddle.v2._sequences import gru
from teachflow.dialects.paddle.v2.activation import Activation, Linear, SequenceSoftmax, Tanh
from teachflow.dialects.paddle.v2.layer import (
    addto,
    concat,
    expand,
    fc,
    first_seq,
    grumemory,
    last_seq,
    lstmemory,
    pooling,
    scaling,
)
from teachflow.dialects.paddle.v2.pooling import Sum
from teachflow.dialects.surface import refuse_unless_default, strict
from teachflow.ops.sequences import sequence_context

__all__ = [
    "bidirectional_gru", "bidirectional_lstm", "img_conv_group", "sequence_conv_pool",
    "simple_attention", "simple_gru", "simple_gru2", "simple_img_conv_pool", "simple_lstm",
    "text_conv_pool", "vgg_16_network",
]  # fmt: skip


def simple_lstm(
    input: Layer,
    size: int,
    name: str | None = None,
    reverse: bool = False,
    mat_param_attr: Any = None,
    bias_param_attr: Any = None,
    inner_param_attr: Any = None,
    act: Activation | None = None,
    gate_act: Activation | None = None,
    state_act: Activation | None = None,
    mixed_layer_attr: Any = None,
    lstm_cell_attr: Any = None,
) -> Layer:
    """An LSTM, after a projection of every word to its four blocks. A row for each word."""
    name, words = new_name(name, "lstm"), sequences("simple_lstm", input)
    width, transform = 4 * whole_number("size", size), f"lstm_transform_{name}"
    with all_or_none():
        blocks = fc(words, width, Linear(), transform, mat_param_attr, False, mixed_layer_attr)
        attrs = bias_param_attr, inner_param_attr, lstm_cell_attr
        return lstmemory(blocks, name, size, reverse, act, gate_act, state_act, *attrs)


def simple_gru(
    input: Layer,
    size: int,
    name: str | None = None,
    reverse: bool = False,
    mixed_param_attr: Any = None,
    mixed_bias_param_attr: Any = None,
    mixed_layer_attr: Any = None,
    gru_bias_attr: Any = None,
    gru_param_attr: Any = None,
    act: Activation | None = None,
    gate_act: Activation | None = None,
    gru_layer_attr: Any = None,
    naive: bool = False,
) -> Layer:
    """A GRU, after a projection of every word to its three blocks. A row for each word."""
    # In v2 this attribute acts inside the loop over words, where dropout would hit the state.
    refuse_unless_default("simple_gru", gru_layer_attr=(gru_layer_attr, None))
    name, words = new_name(name, "simple_gru"), sequences("simple_gru", input)
    attrs = mixed_param_attr, mixed_bias_param_attr or False, mixed_layer_attr
    with all_or_none():
        blocks = fc(words, 3 * whole_number("size", size), Linear(), f"{name}_transform", *attrs)
        owner, own = f"{name}@{name}_recurrent_group", (gru_bias_attr, gru_param_attr)
        return add(gru([blocks], size, name, owner, reverse, *own, act, gate_act))


def simple_gru2(
    input: Layer, size: int, name: str | None = None, reverse: bool = False,
    mixed_param_attr: Any = None, mixed_bias_attr: Any = None, gru_param_attr: Any = None,
    gru_bias_attr: Any = None, act: Activation | None = None, gate_act: Activation | None = None,
    mixed_layer_attr: Any = None, gru_cell_attr: Any = None,
) -> Layer:  # fmt: skip
    """`simple_gru` with other names for its parameters."""
    name, words = new_name(name, "simple_gru2"), sequences("simple_gru2", input)
    attrs = mixed_param_attr, mixed_bias_attr or False, mixed_layer_attr
    with all_or_none():
        blocks = fc(words, 3 * whole_number("size", size), Linear(), f"{name}_transform", *attrs)
        own = gru_bias_attr, gru_param_attr, gru_cell_attr
        return grumemory(blocks, size, name, reverse, act, gate_act, *own)


def sequence_conv_pool(
    input: Layer,
    context_len: int,
    hidden_size: int,
    name: str | None = None,
    context_start: int | None = None,
    pool_type: Any = None,
    *,
    fc_param_attr: Any = None,
    fc_bias_attr: Any = None,
    fc_act: Activation | None = None,
) -> Layer:
    """An fc over each `context_len` neighbouring words, and then one row for each sentence."""
    name, words = new_name(name, "sequence_conv_pooling"), sequences("sequence_conv_pool", input)
    width = whole_number("context_len", context_len) * words.size
    start = -(context_len - 1) // 2 if context_start is None else context_start

    def compute(x: Value) -> Tensor:
        return sequence_context(x.rows, x.lengths, context_len, start)

    with all_or_none():
        windows = add(Layer(f"{name}_conv_proj", "context", [words], width, compute))
        found = fc(windows, hidden_size, fc_act, f"{name}_conv_fc", fc_param_attr, fc_bias_attr)
        return pooling(found, pool_type, name)


def simple_attention(
    encoded_sequence: Layer, encoded_proj: Layer, decoder_state: Layer,
    transform_param_attr: Any = None, softmax_param_attr: Any = None,
    weight_act: Activation | None = None, name: str | None = None,
) -> Layer:  # fmt: skip
    """A mean of the sequence's rows, weighed by how well each row's projection suits the state."""
    name, size = new_name(name, "simple_attention"), sequences("encoded_proj", encoded_proj).size
    with all_or_none():
        query = fc(decoder_state, size, Linear(), f"{name}_transform", transform_param_attr, False)
        queries = expand(query, encoded_sequence, f"{name}_expand")
        both = addto([queries, encoded_proj], weight_act or Tanh(), f"{name}_combine")
        weights = fc(both, 1, SequenceSoftmax(), f"{name}_softmax", softmax_param_attr, False)
        scaled = scaling(encoded_sequence, weights, f"{name}_scaling")
        return pooling(scaled, Sum(), f"{name}_pooling")


def _bidirectional(kind: str, one_way: Callable[..., Layer]) -> Callable[..., Layer]:
    def network(
        input: Layer, size: int, name: str | None = None, return_seq: bool = False,
        concat_attr: Any = None, concat_act: Activation | None = None, **settings: Any,
    ) -> Layer:  # fmt: skip
        """Both directions side by side. A setting for one of them starts with fwd_ or bwd_."""
        name = new_name(name, kind)
        forward, backward = (
            {key.removeprefix(own): x for key, x in settings.items() if not key.startswith(other)}
            for own, other in [("fwd_", "bwd_"), ("bwd_", "fwd_")]
        )
        with all_or_none():
            a = one_way(input, size, f"{name}_fw", False, **forward)
            b = one_way(input, size, f"{name}_bw", True, **backward)
            if not return_seq:
                a, b = last_seq(a, f"{name}_fw_last"), first_seq(b, f"{name}_bw_last")
            return concat([a, b], concat_act, name, concat_attr)

    return network


bidirectional_lstm = _bidirectional("bidirectional_lstm", strict(simple_lstm, "bidirectional_lstm"))
bidirectional_gru = _bidirectional("bidirectional_gru", strict(simple_gru2, "bidirectional_gru"))
text_conv_pool = sequence_conv_pool
publish(globals())
