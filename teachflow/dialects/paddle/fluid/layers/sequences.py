"""The layers that know where sentences end. Their input is declared with `lod_level=1`."""

from typing import Any

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import UsageError
from teachflow.dialects.paddle.fluid._builder import Builder, checked_variables
from teachflow.dialects.paddle.fluid._dtypes import var_type
from teachflow.dialects.paddle.fluid._program import default_main_program
from teachflow.dialects.paddle.fluid._variable import Variable
from teachflow.dialects.paddle.fluid.operators.sequences import UNIT_ACTIVATIONS
from teachflow.dialects.paddle.fluid.param_attr import to_param_attr
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.sequences import token_width

__all__ = [
    "crf_decoding", "dynamic_gru", "dynamic_lstm", "gru_unit", "linear_chain_crf", "sequence_conv",
    "sequence_expand", "sequence_expand_as", "sequence_first_step", "sequence_last_step",
    "sequence_mask", "sequence_pad", "sequence_pool", "sequence_reverse", "sequence_softmax",
    "sequence_unpad",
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


def sequence_reverse(x: Variable, name: str | None = None) -> Variable:
    return Builder("sequence_reverse", name).op(X=x)


def sequence_expand(x: Variable, y: Variable, ref_level: int = -1, name: Any = None) -> Variable:
    """Each row of x, repeated for every token of the sequence of y that has its number."""
    one_of("ref_level", ref_level, [-1, 0])
    return Builder("sequence_expand", name).op(Y=y, X=x)


def sequence_expand_as(x: Variable, y: Variable, name: str | None = None) -> Variable:
    return Builder("sequence_expand_as", name).op(Y=y, X=x)


def sequence_mask(
    x: Variable, maxlen: Any = None, dtype: Any = "int64", name: Any = None
) -> Variable:
    """For each length in x, that many ones and then zeros: `maxlen` in all, or else the longest."""
    given = isinstance(maxlen, Variable)
    size: Any = {"MaxLenTensor": maxlen} if given else {"maxlen": -1 if maxlen is None else maxlen}
    return Builder("sequence_mask", name).op(X=x, out_dtype=var_type(dtype), **size)


def sequence_pad(
    x: Variable, pad_value: Variable, maxlen: int | None = None, name: str | None = None
) -> tuple[Variable, Variable]:
    """The sequences as [batch, steps, ...], and their lengths."""
    steps = -1 if maxlen is None else maxlen
    outputs = Builder("sequence_pad", name).ops(X=x, PadValue=pad_value, padded_length=steps)
    return outputs["Out"][0], outputs["Length"][0]


def sequence_unpad(x: Variable, length: Variable, name: str | None = None) -> Variable:
    return Builder("sequence_unpad", name).op(X=x, Length=length)


def linear_chain_crf(
    input: Variable, label: Variable, param_attr: Any = None, length: Variable | None = None
) -> Variable:
    """The loss of each sequence's tags. With `length`, the sequences are a padded batch."""
    layer, tags = Builder("linear_chain_crf"), checked_variables("crf", input)[0].shape[-1]
    moves = layer.parameter(param_attr, [tags + 2, tags], input.dtype)
    return layer.op(Emission=input, Transition=moves, Label=label, Length=length)


def crf_decoding(
    input: Variable, param_attr: Any, label: Variable | None = None, length: Variable | None = None
) -> Variable:
    """The best tags, by the parameter of `linear_chain_crf`, or whether each is its label."""
    if not (name := to_param_attr(param_attr).name):
        raise UsageError("crf_decoding finds its parameter by name.", "Use ParamAttr(name='crfw').")
    moves = default_main_program().global_block().var(name)
    return Builder("crf_decoding").op(Emission=input, Transition=moves, Label=label, Length=length)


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


def gru_unit(
    input: Variable, hidden: Variable, size: int, param_attr: Any = None, bias_attr: Any = None,
    activation: str = "tanh", gate_activation: str = "sigmoid", origin_mode: bool = False,
) -> tuple[Variable, ...]:  # fmt: skip
    """One step of a GRU: the new state, the reset old one, and the gates. `size` is the input's."""
    layer, [x] = Builder("gru_unit"), checked_variables("gru_unit", input)
    own = unit_settings(layer, size, x.dtype, param_attr, bias_attr, activation, gate_activation)
    outputs = layer.ops(Input=x, HiddenPrev=hidden, origin_mode=origin_mode, **own)
    return tuple(variable for [variable] in outputs.values())


def unit_settings(
    layer: Builder, size: int, dtype: Any, weight: Any, bias: Any, *activations: str
) -> dict[str, Any]:
    """The parameters and the activations of a `gru_unit` operator."""
    width = whole_number("size", size) // 3
    numbers = [
        UNIT_ACTIVATIONS.index(one_of("activation", a, UNIT_ACTIVATIONS)) for a in activations
    ]
    return {
        "Weight": layer.parameter(weight, [width, 3 * width], dtype),
        "Bias": None
        if bias is False
        else layer.parameter(bias, [1, 3 * width], dtype, is_bias=True),
        **dict(zip(["activation", "gate_activation"], numbers)),
    }
