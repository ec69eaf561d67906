"""The layers that know where a sentence ends: the recurrent ones, and those that pool."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.sequences import gru_weights
from teachflow.dialects.paddle.v2._graph import Layer, Value, add, new_name, sequences
from teachflow.dialects.paddle.v2._weights import bias, given, weight
from teachflow.dialects.paddle.v2.activation import Activation, Sigmoid, Softmax, Tanh
from teachflow.dialects.paddle.v2.pooling import Max, Pooling


def lstmemory(
    input: Layer,
    name: str | None = None,
    size: int | None = None,
    reverse: bool = False,
    act: Activation | None = None,
    gate_act: Activation | None = None,
    state_act: Activation | None = None,
    bias_attr: Any = None,
    param_attr: Any = None,
    layer_attr: Any = None,
) -> Layer:
    """An LSTM with peepholes. Its input is already projected, to four times its own size."""
    name, words = new_name(name, "lstmemory"), sequences("lstmemory", input)
    width, spare = divmod(words.size, 4)
    if spare or size not in (None, width):
        raise ShapeError(
            f"lstmemory needs an input of 4 times its size, but {words.name!r} has {words.size}.",
            "Put an fc of that size before it, or use networks.simple_lstm, which has one.",
        )
    activations = {
        "gate": _activation("gate_act", gate_act, Sigmoid()),
        "candidate": _activation("act", act, Tanh()),
        "cell": _activation("state_act", state_act, Tanh()),
    }

    def compute(x: Value, w: Tensor, b: Tensor | None = None) -> Tensor:
        rows, peepholes, matrix = x.rows, None, ops.reshape(w, [width, 4 * width])
        matrix.name = f"{name}.weight"
        if b is not None:  # Paddle keeps the peepholes at the end of the bias
            b, rest = ops.split(b, [4 * width, 3 * width], axis=1)
            rows, peepholes = rows + b, ops.reshape(rest, [3, width])
            peepholes.name = f"{name}.peepholes"
        out = ops.lstm(rows, x.lengths, matrix, peepholes, None, None, reverse, **activations)
        out.cell.name, out.gates.name = f"{name}.cell", f"{name}.gates"
        return out.hidden

    weights = [weight(f"{name}.w0", (width, width, 4), param_attr)]
    weights += bias(name, (1, 7 * width), bias_attr)
    return add(Layer(name, "lstm", [words], width, compute, weights), layer_attr)


def gru_group(
    words: Layer,
    name: str,
    reverse: bool,
    bias_attr: Any,
    param_attr: Any,
    act: Activation | None,
    gate_act: Activation | None,
) -> Layer:
    """A GRU, not yet in the graph. Its input is already projected, to three times its size."""
    width, owner = words.size // 3, f"{name}@{name}_recurrent_group"
    gate, candidate = _activation("gate_act", gate_act, Sigmoid()), _activation("act", act, Tanh())

    def compute(x: Value, w: Tensor, b: Tensor | None = None) -> Tensor:
        rows, parts = x.rows if b is None else x.rows + b, gru_weights(w)
        parts[0].name, parts[1].name = f"{name}.gate_weight", f"{name}.candidate_weight"
        out = ops.gru(rows, x.lengths, *parts, reverse=reverse, gate=gate, candidate=candidate)
        out.gates.name = f"{name}.gates"
        return out.hidden

    weights = [weight(f"{owner}.w0", (width, 3 * width), param_attr)]
    weights += bias(owner, (1, 3 * width), bias_attr)
    return Layer(name, "gru", [words], width, compute, weights)


def _activation(argument: str, value: Any, default: Activation) -> str:
    if isinstance(value, Softmax):
        raise UsageError(
            f"A recurrent layer cannot have Softmax as its {argument}.", "Put it on the fc after."
        )
    return str(given(argument, value, Activation, default).name)


def last_seq(input: Layer, name: str | None = None, layer_attr: Any = None) -> Layer:
    """The last row of each sequence."""
    return _pool("last_seq", input, "last", new_name(name, "last_seq"), layer_attr)


def first_seq(input: Layer, name: str | None = None, layer_attr: Any = None) -> Layer:
    """The first row of each sequence."""
    return _pool("first_seq", input, "first", new_name(name, "first_seq"), layer_attr)


def pooling(
    input: Layer, pooling_type: Any = None, name: str | None = None, layer_attr: Any = None
) -> Layer:
    """One row for each sequence: unless told otherwise, the largest number in each column."""
    how = given("pooling_type", pooling_type, Pooling, Max()).kind
    return _pool("pooling", input, how, new_name(name, "seq_pooling"), layer_attr)


def _pool(kind: str, input: Layer, how: str, name: str, layer_attr: Any) -> Layer:
    words = sequences(kind, input)
    layer = Layer(
        name, kind, [words], words.size, lambda x: ops.sequence_pool(x.rows, x.lengths, how)
    )
    return add(layer, layer_attr, pools=True)
