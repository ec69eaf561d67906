"""The layers that know where sentences end. Their input is declared with `lod_level=1`."""

from typing import Any

from teachflow.core.arguments import whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.sequences import token_width

__all__ = [
    "dynamic_gru", "dynamic_lstm", "sequence_conv", "sequence_first_step", "sequence_last_step",
    "sequence_pool", "sequence_softmax",
]  # fmt: skip


def sequence_pool(
    input: Variable, pool_type: str, is_test: bool = False, pad_value: float = 0.0
) -> Variable:
    """A row for each sequence: its sum, average, sqrt, max, first or last. If empty, pad_value."""
    return Builder("sequence_pool").op(
        X=input, pooltype=str(pool_type).upper(), is_test=is_test, pad_value=float(pad_value)
    )


def sequence_first_step(input: Variable) -> Variable:
    return sequence_pool(input, "first")


def sequence_last_step(input: Variable) -> Variable:
    return sequence_pool(input, "last")


def sequence_softmax(input: Variable, use_cudnn: bool = False, name: str | None = None) -> Variable:
    """From a score for each token to weights that add up to 1 in each sequence."""
    return Builder("sequence_softmax", name).op(X=input, use_cudnn=use_cudnn)


def _width(where: str, input: Variable) -> int:
    return token_width(checked_variables(where, input)[0]._cell) or -1


def sequence_conv(
    input: Variable,
    num_filters: int,
    filter_size: int = 3,
    filter_stride: int = 1,
    padding: bool = True,
    padding_start: int | None = None,
    bias_attr: Any = None,
    param_attr: Any = None,
    act: str | None = None,
    name: str | None = None,
) -> Variable:
    """A fully connected layer over each `filter_size` neighbouring tokens, padded with zeros."""
    refuse_unless_default("sequence_conv", padding=(padding, True))  # Paddle pads regardless
    layer, size = Builder("sequence_conv", name), whole_number("filter_size", filter_size)
    shape = [size * _width("sequence_conv", input), num_filters]
    out = layer.op(
        X=input,
        Filter=layer.parameter(param_attr, shape, input.dtype),
        contextStride=filter_stride,
        contextStart=-(size // 2) if padding_start is None else padding_start,
        contextLength=size,
    )
    return layer.activate(layer.add_bias(out, bias_attr), act)


def dynamic_lstm(
    input: Variable,
    size: int,
    h_0: Variable | None = None,
    c_0: Variable | None = None,
    param_attr: Any = None,
    bias_attr: Any = None,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    cell_activation: str = "tanh",
    candidate_activation: str = "tanh",
    dtype: Any = "float32",
    name: str | None = None,
) -> tuple[Variable, Variable]:
    """The hidden state and the cell after each word. `size` is the input's width, 4 × theirs."""
    if whole_number("size", size) % 4 or size != _width("dynamic_lstm", input):
        raise UsageError(
            f"dynamic_lstm has size={size} and an input of width {input.shape[-1]}. Both must be "
            "4 times the size of the hidden state.",
            "Write dynamic_lstm(fc(x, 4 * hidden), size=4 * hidden).",
        )
    if bias_attr is False:
        raise UsageError("dynamic_lstm always has a bias.", "Leave out bias_attr=False.")
    layer, hidden = Builder("lstm", name), size // 4
    biases = (7 if use_peepholes else 4) * hidden
    outputs = layer.ops(
        Input=input,
        Weight=layer.parameter(param_attr, [hidden, size], dtype),
        Bias=layer.parameter(bias_attr, [1, biases], dtype, is_bias=True),
        H0=h_0,
        C0=c_0,
        use_peepholes=use_peepholes,
        is_reverse=is_reverse,
        gate_activation=gate_activation,
        cell_activation=cell_activation,
        candidate_activation=candidate_activation,
    )
    return outputs["Hidden"][0], outputs["Cell"][0]


def dynamic_gru(
    input: Variable,
    size: int,
    param_attr: Any = None,
    bias_attr: Any = None,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    candidate_activation: str = "tanh",
    h_0: Variable | None = None,
    origin_mode: bool = False,
) -> Variable:
    """The hidden state after each word. `size` is its width, a third of the input's."""
    if 3 * whole_number("size", size) != _width("dynamic_gru", input):
        raise UsageError(
            f"dynamic_gru has size={size}, so it needs an input of width 3 × {size} = {3 * size}, "
            f"not {input.shape[-1]}.",
            "Write dynamic_gru(fc(x, 3 * hidden), size=hidden).",
        )
    layer, dtype = Builder("gru"), input.dtype
    weight = layer.parameter(param_attr, [size, 3 * size], dtype)
    bias = None
    if bias_attr is not False:
        bias = layer.parameter(bias_attr, [1, 3 * size], dtype, is_bias=True)
    return layer.op(
        Input=input,
        Weight=weight,
        Bias=bias,
        H0=h_0,
        is_reverse=is_reverse,
        gate_activation=gate_activation,
        activation=candidate_activation,
        origin_mode=origin_mode,
    )
