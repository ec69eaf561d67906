"""The operators that work within each sequence, and so read a variable's LoD."""

from typing import Any

from teachflow import ops
from teachflow.core.errors import ShapeError, UsageError, shape_text
from teachflow.core.tensor import Tensor
from teachflow.dialects.paddle.fluid.operators.table import Lod, translates
from teachflow.dialects.surface import refuse_unless_default
from teachflow.ops.crf import crf_loss, viterbi
from teachflow.ops.dynamic import size_along
from teachflow.ops.offsets import outer_offsets
from teachflow.ops.recurrent import check_projected, gru_step
from teachflow.ops.stepping import from_padded, to_padded

UNIT_ACTIVATIONS = ["identity", "sigmoid", "tanh", "relu"]  # gru_unit knows them by number


def sequences_of(where: str, x: Tensor, lod: Lod | None) -> Lod:
    if lod is None:
        raise UsageError(
            f"{where} needs sequences, but {x.name!r} is a plain batch of rows.",
            "Declare the input with lod_level=1, outside dygraph mode. Pooling leaves one row for "
            "each sequence, so it comes after the other sequence layers.",
        )
    return lod


@translates("sequence_pool", reads_lod=True)
def sequence_pool(
    X: Tensor,
    lod: Lod | None,
    pooltype: str = "AVERAGE",
    is_test: bool = False,
    pad_value: float = 0.0,
) -> dict[str, Any]:
    offsets, level = sequences_of("sequence_pool", X, lod)
    return {
        "Out": ops.sequence_pool(X, offsets, pooltype.lower(), pad_value),
        "MaxIndex": None,
        # Words pool into sentences, which still form paragraphs.
        "lod": Lod(outer_offsets(offsets), level - 1) if level > 1 else None,
    }


@translates("sequence_softmax", row_wise=True, reads_lod=True)
def sequence_softmax(
    X: Tensor, lod: Lod | None, use_cudnn: bool = False, data_format: str = "AnyLayout"
) -> Tensor:
    if any(size not in (1, None) for size in X.shape[1:]):
        raise ShapeError(
            f"sequence_softmax needs one score for each token, but got {shape_text(X.shape)}.",
            "Reduce each row to a score first, with fc(x, 1). For each row's own, use softmax.",
        )
    return ops.sequence_softmax(X, sequences_of("sequence_softmax", X, lod).offsets)


@translates("sequence_conv", row_wise=True, reads_lod=True)
def sequence_conv(
    X: Tensor,
    Filter: Tensor,
    lod: Lod | None,
    contextLength: int,
    contextStart: int = 0,
    contextStride: int = 1,
    paddingTrainable: bool = False,
) -> Tensor:
    refuse_unless_default(
        "sequence_conv",
        filter_stride=(contextStride, 1),
        paddingTrainable=(paddingTrainable, False),
    )
    offsets = sequences_of("sequence_conv", X, lod).offsets
    return ops.sequence_conv(X, offsets, Filter, contextLength, contextStart)


@translates("lstm", row_wise=True, reads_lod=True)
def lstm(
    Input: Tensor,
    Weight: Tensor,
    Bias: Tensor,
    lod: Lod | None,
    H0: Tensor | None = None,
    C0: Tensor | None = None,
    use_peepholes: bool = True,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    cell_activation: str = "tanh",
    candidate_activation: str = "tanh",
) -> dict[str, Any]:
    offsets, size = sequences_of("dynamic_lstm", Input, lod).offsets, len(Weight)
    check_projected(Input, 4, size)
    peepholes = None
    if use_peepholes:  # Paddle keeps them at the end of the bias
        Bias, rest = ops.split(Bias, [4 * size, 3 * size], axis=1)
        peepholes = ops.reshape(rest, [3, size])
    hidden, cell, gates = ops.lstm(
        Input + Bias,
        offsets,
        Weight,
        peepholes,
        H0,
        C0,
        reverse=is_reverse,
        gate=gate_activation,
        candidate=candidate_activation,
        cell=cell_activation,
    )
    return {"Hidden": hidden, "Cell": cell, "BatchGate": gates, "BatchCellPreAct": None}


def gru_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Paddle's (size, 3 · size) is two matrices, one after the other in memory, not in columns."""
    size = len(weight)
    gates, candidate = ops.split(ops.reshape(weight, [3 * size, size]), [2 * size, size], axis=0)
    return ops.reshape(gates, [size, 2 * size]), candidate


@translates("gru", row_wise=True, reads_lod=True)
def gru(
    Input: Tensor,
    Weight: Tensor,
    lod: Lod | None,
    Bias: Tensor | None = None,
    H0: Tensor | None = None,
    is_reverse: bool = False,
    gate_activation: str = "sigmoid",
    activation: str = "tanh",
    origin_mode: bool = False,
) -> dict[str, Any]:
    offsets = sequences_of("dynamic_gru", Input, lod).offsets
    check_projected(Input, 3, len(Weight))
    hidden, gates = ops.gru(
        Input if Bias is None else Input + Bias,
        offsets,
        *gru_weights(Weight),
        H0,
        reverse=is_reverse,
        update_keeps=origin_mode,
        gate=gate_activation,
        candidate=activation,
    )
    return {"Hidden": hidden, "BatchGate": gates, "BatchResetHiddenPrev": None, "BatchHidden": None}


@translates("gru_unit")
def gru_unit(
    Input: Tensor, HiddenPrev: Tensor, Weight: Tensor, Bias: Tensor | None = None,
    activation: int = 2, gate_activation: int = 1, origin_mode: bool = False,
) -> dict[str, Any]:  # fmt: skip
    check_projected(Input, 3, size := len(Weight))
    hidden, gates = gru_step(
        Input if Bias is None else Input + Bias, HiddenPrev, *gru_weights(Weight),
        update_keeps=origin_mode, gate=UNIT_ACTIVATIONS[gate_activation],
        candidate=UNIT_ACTIVATIONS[activation],
    )  # fmt: skip
    return {"Hidden": hidden, "ResetHiddenPrev": gates[:, size:-size] * HiddenPrev, "Gate": gates}


@translates("linear_chain_crf", reads_lod=True)
def linear_chain_crf(
    Emission: Tensor,
    Transition: Tensor,
    Label: Tensor,
    lod: Lod | None,
    Length: Tensor | None = None,
) -> dict[str, Any]:
    if Length is None:
        lengths = sequences_of("linear_chain_crf", Emission, lod).offsets
    else:
        lengths = Length.reshape(-1)
        Emission, Label = from_padded(Emission, lengths), from_padded(Label, lengths)
    losses = crf_loss(Emission, lengths, Transition, Label)[:, None]
    return {"LogLikelihood": losses, "Alpha": None, "EmissionExps": None, "TransitionExps": None}


@translates("crf_decoding", row_wise=True, reads_lod=True)
def crf_decoding(
    Emission: Tensor, Transition: Tensor, lod: Lod | None, Label: Tensor | None = None,
    Length: Tensor | None = None,
) -> dict[str, Any]:  # fmt: skip
    """With labels, it gives 1 where the best tag is the label, and 0 elsewhere."""
    if Length is None:
        lengths, rows = sequences_of("crf_decoding", Emission, lod).offsets, Emission
    else:
        rows = from_padded(Emission, lengths := Length.reshape(-1))
        Label = Label if Label is None else from_padded(Label, lengths)
    path = viterbi(rows, lengths, Transition)
    path = path if Label is None else ops.cast(path == Label.reshape(-1), "int64")
    if Length is None:
        return {"ViterbiPath": path[:, None]}
    return {"ViterbiPath": to_padded(path, lengths, size_along(Emission, 1), 0)}
