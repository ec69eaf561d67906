"""Groups of two or three layers that are so common that they have a name."""

from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, all_or_none, new_name, sequences
from teachflow.dialects.paddle.v2._pictures import simple_img_conv_pool
from teachflow.dialects.paddle.v2._sequences import gru_group
from teachflow.dialects.paddle.v2.activation import Activation, Linear
from teachflow.dialects.paddle.v2.layer import fc, lstmemory, pooling
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.sequences import sequence_context

__all__ = ["sequence_conv_pool", "simple_gru", "simple_img_conv_pool", "simple_lstm"]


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
        return add(gru_group(blocks, name, reverse, gru_bias_attr, gru_param_attr, act, gate_act))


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


publish(globals())
