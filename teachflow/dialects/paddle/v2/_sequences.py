"""The layers that know where a sentence ends: recurrent ones, those that pool, and the CRF."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.sequences import gru_weights
from teachflow.dialects.paddle.v2._graph import (
    Layer,
    Value,
    add,
    as_layer,
    ids,
    new_name,
    sequences,
    vectors,
)
from teachflow.dialects.paddle.v2._weights import Weight, bias, given, weight
from teachflow.dialects.paddle.v2.activation import Activation, Sigmoid, Softmax, Tanh
from teachflow.dialects.paddle.v2.pooling import Max, Pooling
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops import recurrent
from teachflow.ops.crf import crf_loss, viterbi
from teachflow.ops.stepping import repeat_rows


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
    width = _state_size("lstmemory", words, 4, size)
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


def grumemory(
    input: Layer, size: int | None = None, name: str | None = None, reverse: bool = False,
    act: Activation | None = None, gate_act: Activation | None = None, bias_attr: Any = None,
    param_attr: Any = None, layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """A GRU. Its input is already projected, to three times its own size."""
    name, words = new_name(name, "gru"), sequences("grumemory", input)
    layer = gru([words], size, name, name, reverse, bias_attr, param_attr, act, gate_act)
    return add(layer, layer_attr)


def gru_step(
    input: Layer, output_mem: Layer, size: int | None = None, act: Activation | None = None,
    name: str | None = None, gate_act: Activation | None = None, bias_attr: Any = None,
    param_attr: Any = None, layer_attr: Any = None,
) -> Layer:  # fmt: skip
    """One step of a GRU from the state `output_mem`, for use in a `recurrent_group`."""
    name, pair = new_name(name, "gru_step"), [vectors("gru_step", x) for x in (input, output_mem)]
    size = size or output_mem.size
    return add(gru(pair, size, name, name, False, bias_attr, param_attr, act, gate_act), layer_attr)


def gru(
    parents: list[Layer], size: int | None, name: str, owner: str, reverse: bool, bias_attr: Any,
    param_attr: Any, act: Activation | None, gate_act: Activation | None,
) -> Layer:  # fmt: skip
    """A GRU that is not yet in the graph. With a state as its second parent, it takes one step."""
    width = _state_size("A GRU", parents[0], 3, size)
    gate, candidate = _activation("gate_act", gate_act, Sigmoid()), _activation("act", act, Tanh())

    def compute(x: Value, *others: Any) -> Tensor:
        w, *b = others[len(parents) - 1 :]
        rows, parts = x.rows + b[0] if b else x.rows, gru_weights(w)
        parts[0].name, parts[1].name = f"{name}.gate_weight", f"{name}.candidate_weight"
        if parents[1:]:
            out = recurrent.gru_step(rows, others[0].rows, *parts, gate=gate, candidate=candidate)
        else:
            out = ops.gru(rows, x.lengths, *parts, reverse=reverse, gate=gate, candidate=candidate)
        out.gates.name = f"{name}.gates"
        return out.hidden

    weights = [weight(f"{owner}.w0", (width, 3 * width), param_attr)]
    weights += bias(owner, (1, 3 * width), bias_attr)
    return Layer(name, "gru", parents, width, compute, weights)


def _state_size(where: str, words: Layer, blocks: int, size: int | None) -> int:
    width, spare = divmod(words.size, blocks)
    if spare or size not in (None, width):
        ready = "simple_lstm" if blocks == 4 else "simple_gru"
        raise ShapeError(
            f"{where} needs an input of {blocks} times its size, but {words.name!r} has "
            f"{words.size}.",
            f"Put an fc of that size before it, or use networks.{ready}, which has one.",
        )
    return width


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


def expand(
    input: Layer, expand_as: Layer, name: str | None = None, layer_attr: Any = None
) -> Layer:
    """Each sample's one row, repeated for every token that the sample has in `expand_as`."""
    if vectors("expand", input).sequence or not as_layer("expand", expand_as).sequence:
        raise UsageError("expand takes one row for each sample, and then a layer of sequences.")

    def compute(like: Value, x: Value) -> Tensor:
        return repeat_rows(x.rows, like.lengths)

    name = new_name(name, "expand_layer")
    return add(
        Layer(name, "expand", [expand_as, input], input.size, compute, aligned=1), layer_attr
    )


def crf(
    input: Layer, label: Layer, size: int | None = None, weight: None = None,
    param_attr: Any = None, name: str | None = None,
) -> Layer:  # fmt: skip
    """The cost of each sequence's tags, given a score for each tag of each token."""
    refuse_unless_default("crf", weight=(weight, None))
    name, parents = (
        new_name(name, "crf_layer"),
        [sequences("crf", input), ids("crf's label", label)],
    )

    def compute(x: Value, tags: Value, moves: Tensor) -> Tensor:
        return crf_loss(x.rows, x.lengths, moves, tags.rows)

    moves = _moves(name, input, size, param_attr)
    return add(Layer(name, "crf_cost", parents, 1, compute, moves), pools=True)


def crf_decoding(
    input: Layer, size: int, label: Layer | None = None, param_attr: Any = None,
    name: str | None = None,
) -> Layer:  # fmt: skip
    """The best tags, as the field "id". With a `label`, its value is 1 where a tag is wrong."""
    kind, name = "crf_decoding", new_name(name, "crf_decoding_layer")
    parents = [sequences(kind, input), *([ids(f"The label of {kind}", label)] if label else [])]

    def compute(x: Value, *others: Any) -> Value:
        best = viterbi(x.rows, x.lengths, others[-1])
        if not label:
            return Value(best)
        return Value(ops.cast(best != others[0].rows, "float32")[:, None], fields={"id": best})

    moves = _moves(name, input, size, param_attr)
    return add(Layer(name, kind, parents, 1 if label else size, compute, moves, is_id=not label))


def _moves(name: str, scores: Layer, tags: int | None, attr: Any) -> list[Weight]:
    if tags not in (None, scores.size):
        raise ShapeError(f"A CRF of {tags} tags needs that many scores, not {scores.size}.")
    return [weight(f"{name}.w0", (scores.size + 2, scores.size), attr)]
