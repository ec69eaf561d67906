"""GRU and LSTM, which remember earlier words in a state. Gates decide what changes in it.

Both layers take `x` already multiplied by their input weights, with any bias added, and return a
row for each word. To carry on where a call ended, as text generation does, hand the next call
`h0=sequence_pool(hidden, lengths, "last")`. With `reverse`, a sentence is read from its last word,
and each result stays in its word's row.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from teachflow.core.arguments import one_of
from teachflow.core.autodiff import Gradients, flat
from teachflow.core.errors import Shape, ShapeError, UsageError, shape_text
from teachflow.core.op import Op
from teachflow.core.program import Node
from teachflow.core.tensor import Spec, Tensor
from teachflow.ops.creation import fill_along, or_zeros
from teachflow.ops.offsets import checked_offsets
from teachflow.ops.sequences import token_width
from teachflow.ops.shapes import INT64, Shaped, common_dtype, differ, same
from teachflow_kernels import recurrent as kernels
from teachflow_widgets.translation import translatable


class GruWords(NamedTuple):
    hidden: Tensor  # (tokens, size)
    gates: Tensor  # (tokens, 3 · size): u, r, a. For looking at: it takes no gradient


class LstmWords(NamedTuple):
    hidden: Tensor  # (tokens, size)
    cell: Tensor  # (tokens, size)
    gates: Tensor  # (tokens, 4 · size): a, i, f, o. For looking at: it takes no gradient


def gru(
    x: Any,
    lengths: Any,
    gate_weight: Any,
    candidate_weight: Any,
    h0: Any = None,
    reverse: bool = False,
    update_keeps: bool = False,
    gate: str = "sigmoid",
    candidate: str = "tanh",
) -> GruWords:
    """A gated recurrent unit. A row of `x` is three blocks: update, reset, candidate.

        u, r = gate([x_u, x_r] + h @ gate_weight)                (size, 2 · size)
        a = candidate(x_a + (r · h) @ candidate_weight)          (size, size)
        h = (1 − u) · h + u · a

    With `update_keeps`, u and 1 − u change places. `h0` is (sequences, size), or zeros.

    out = h after each token
    gradient = the chain rule through those lines, from the last step back to the first
    """
    offsets, states = _start(lengths, x, gate_weight, h0)
    settings = {"reverse": bool(reverse), "activations": _known(gate, candidate)}
    inputs = (x, offsets, *states, gate_weight, candidate_weight)
    return GruWords(*_gru.apply(*inputs, update_keeps=bool(update_keeps), **settings))


def gru_step(x: Tensor, h: Tensor, *weights: Tensor, **settings: Any) -> GruWords:
    """One step of `gru`: each row is a sequence of one token, which starts from its row of `h`."""
    ones = fill_along(x, shape=(None,), axis=0, value=1, dtype=INT64)
    return gru(x, ones, weights[0], weights[1], h, **settings)


def lstm(
    x: Any,
    lengths: Any,
    weight: Any,
    peepholes: Any = None,
    h0: Any = None,
    c0: Any = None,
    reverse: bool = False,
    gate: str = "sigmoid",
    candidate: str = "tanh",
    cell: str = "tanh",
) -> LstmWords:
    """Long short-term memory. A row of `x` is four blocks: candidate, input, forget, output.

        a, i, f, o = x + h @ weight                              (size, 4 · size)
        c = gate(i + p_i · c) · candidate(a) + gate(f + p_f · c) · c
        h = gate(o + p_o · c) · cell(c)

    The `peepholes` p, (3, size), let the gates see the cell. `h0` and `c0` are (sequences, size).
    All three are zeros unless given.

    out = h and c after each token
    gradient = the chain rule through those lines, from the last step back to the first
    """
    offsets, states = _start(lengths, x, weight, h0, c0)
    settings = {"reverse": bool(reverse), "activations": _known(gate, candidate, cell)}
    weights = [weight] if peepholes is None else [weight, peepholes]
    return LstmWords(*_lstm.apply(x, offsets, *states, *weights, **settings))


def _start(lengths: Any, x: Any, weight: Any, *states: Any) -> tuple[Tensor, list[Any]]:
    offsets = checked_offsets(lengths, x, *(state for state in states if state is not None))
    return offsets, [_zero_state(offsets, weight) if state is None else state for state in states]


def _known(*activations: str) -> tuple[str, ...]:
    return tuple(one_of("An activation", name, kernels.ACTIVATIONS) for name in activations)


def check_projected(x: Shaped, blocks: int, size: int | None) -> None:
    """The commonest mistake: to hand the layer embeddings, which it does not project itself."""
    if size is not None and differ(token_width(x), blocks * size):
        raise ShapeError(
            f"A state of size {size} needs rows of {blocks} × {size} = {blocks * size} numbers, "
            f"but they have {x.shape[1]}.",
            f"Put a fully connected layer of size {blocks * size} before this one.",
            [(0, 1)],
        )


def _words(x: Shaped, blocks: int, size: int | None, *others: tuple[str, Shaped, Shape]) -> Spec:
    """The spec of a state for each word. The `others` come with a name and the shape they need."""
    check_projected(x, blocks, size)
    for operand, (name, value, needed) in enumerate(others, 2):
        wrong = [axis for axis, pair in enumerate(zip(value.shape, needed)) if differ(*pair)]
        if wrong or len(value.shape) != 2:
            raise ShapeError(
                f"{name} has shape {shape_text(value.shape)}.",
                f"For a state of size {size}, make it {shape_text(needed)}.",
                [(operand, axis) for axis in wrong],
            )
    return Spec((x.shape[0], size), common_dtype(x, *(value for _, value, _ in others)))


def _state_size(weight: Shaped) -> int | None:
    if len(weight.shape) != 2:
        raise ShapeError(f"the weight must be a matrix, not {shape_text(weight.shape)}.")
    return weight.shape[0]


def _gru_shapes(
    x: Shaped, offsets: Shaped, h0: Shaped, gates: Shaped, candidate: Shaped, **attrs: Any
) -> list[Spec]:
    size = _state_size(gates)
    needs = [
        ("h0", h0, (None, size)),
        ("gate_weight", gates, (size, size and 2 * size)),
        ("candidate_weight", candidate, (size, size)),
    ]
    return [_words(x, 3, size, *needs), same(x)]


def _lstm_shapes(
    x: Shaped, offsets: Shaped, h0: Shaped, c0: Shaped, *weights: Shaped, **attrs: Any
) -> list[Spec]:
    size = _state_size(weights[0])
    shapes = [(None, size), (None, size), (size, size and 4 * size), (3, size)]
    state = _words(
        x, 4, size, *zip(["h0", "c0", "weight", "peepholes"], [h0, c0, *weights], shapes)
    )
    return [state, state, same(x)]


def _through_time(node: Node, arriving: Gradients, wanted: Sequence[bool]) -> Gradients:
    *g_states, g_gates = arriving
    if g_gates is not None:
        raise UsageError(
            f"The gates of {node.op.name} are for looking at, and have no gradient.",
            "Compute the loss from the states, or pass the gates through stop_gradient.",
        )
    given = *or_zeros(g_states, node.outputs), *node.outputs, *node.inputs[1:]
    backwards = _gru_grad if node.op is _gru else _lstm_grad
    g_x, *others = backwards.apply(*given, **node.attrs)
    return [g_x, None, *others]  # the offsets have none


_zero_state = Op(
    "zero_state",
    kernels.zero_state,
    lambda offsets, weight: Spec((None, _state_size(weight)), weight.dtype),
    flat,
    "0",
    shapes_from=1,
)
_gru = Op(
    "gru",
    kernels.gru,
    _gru_shapes,
    _through_time,
    translatable(
        "the previous row, moved towards the candidate as the update gate says\n"
        "update gate, reset gate and candidate, from {0} and the previous row"
    ),
)
_gru_grad = Op(
    "gru_grad",
    kernels.gru_gradient,
    lambda g, hidden, gates, offsets, *others, **attrs: [same(x) for x in (gates, *others)],
    formula=translatable(
        "{0}, carried back word by word\n"
        "what is left of {0} before the first word\n"
        "Σ over words: previous stateᵀ @ the gates' gradient\n"
        "Σ over words: (reset gate · previous state)ᵀ @ the candidate's gradient"
    ),
)
_lstm = Op(
    "lstm",
    kernels.lstm,
    _lstm_shapes,
    _through_time,
    translatable(
        "output gate · {activations[2]}(cell)\n"
        "input gate · candidate + forget gate · previous cell\n"
        "candidate and input, forget and output gates, from {0} + previous state @ {4}"
    ),
)
_lstm_grad = Op(
    "lstm_grad",
    kernels.lstm_gradient,
    lambda g_h, g_c, h, c, gates, offsets, *others, **attrs: [same(x) for x in (gates, *others)],
    formula=translatable(
        "{0}, carried back word by word\n"
        "what is left of {0} before the first word\n"
        "what is left of the cell's gradient before the first word\n"
        "Σ over words: previous stateᵀ @ the gates' gradient\n"
        "Σ over words: the cell that each gate saw · that gate's gradient"
    ),
)
