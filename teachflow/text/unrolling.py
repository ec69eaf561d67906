"""Watches a GRU or an LSTM as it reads a sentence.

`unroll` gathers its gates and states after each word, and `teachflow.show` draws them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.program import Node
from teachflow.core.watch import Observer
from teachflow.text.generating import NextWord, prefix_ids, probabilities
from teachflow.text.vocabulary import Sentence, Vocabulary
from teachflow_kernels.arrays import Array, host_copy
from teachflow_widgets.translation import tr

# In the order of each op's inputs and outputs. See ops/recurrent.py.
_STATES = {"gru": "h", "lstm": "hc"}
_GATES = {"gru": "ura", "lstm": "aifo"}
_KEPT = {"gru": "hrua", "lstm": "hcifao"}  # by `recurrent_layer`: the states before, and the gates


class Layer(NamedTuple):
    """One run of a recurrent op."""

    op: str
    settings: dict[str, Any]
    starts: dict[str, Any]  # each state before the first word, (size,)
    values: dict[str, Any]  # each gate and state, (words, size)


@dataclass(frozen=True, repr=False, eq=False)
class Unrolled:
    """A layer's reading of a sentence, for `teachflow.show`. Arrays have a row for each word."""

    words: tuple[str, ...]
    probabilities: Any  # of the word that comes next
    vocabulary: Vocabulary
    layer: Layer
    name: str

    @property
    def values(self) -> dict[str, Any]:
        """The gates and states, under the letters that `ops.gru` and `ops.lstm` use."""
        return self.layer.values

    def __repr__(self) -> str:
        return f"<{self.name} unrolled over {len(self.words)} words, for teachflow.show>"


def unroll(
    next_word: NextWord, vocabulary: Vocabulary, sentence: Sentence, layer: int = -1
) -> Unrolled:
    """Give the model one more word at a time. `layer` picks among stacked layers, as in a list."""
    ids = prefix_ids(vocabulary, sentence)
    with _LayerObserver() as seen:
        last = probabilities(next_word, vocabulary, ids)
    count = len(seen.layers)
    if not count:
        raise UsageError(
            "No GRU or LSTM ran inside next_word, so there is nothing to unroll.",
            "Build the model with ops.gru or ops.lstm, or with a dialect's recurrent layer.",
        )
    if not isinstance(layer, int | np.integer) or not -count <= layer < count:
        raise UsageError(
            f"There is no layer {layer!r}: the model ran {count}.",
            f"Count from 0 to {count - 1}, or leave layer out to see the last.",
        )
    chosen = seen.layers[layer]
    if (read := len(chosen.values["h"])) != len(ids):
        raise UsageError(
            f"next_word was given {len(ids)} words, but its {chosen.op} read {read}.",
            "Have it read exactly the words that it is given, as one sequence.",
        )
    earlier = [probabilities(next_word, vocabulary, ids[:end]) for end in range(1, len(ids))]
    name = chosen.op.upper()
    if count > 1:
        name = tr("{op} layer {number} of {total}", op=name, number=layer % count + 1, total=count)
    words = tuple(vocabulary.decode(ids))
    return Unrolled(words, np.stack([*earlier, last]), vocabulary, chosen, name)


class _LayerObserver(Observer):
    def __init__(self) -> None:
        self.layers: list[Layer] = []

    def ran(self, node: Node, inputs: Sequence[Array], outputs: Sequence[Array]) -> None:
        if (op := node.op.name) in _GATES:
            *states, gates = map(host_copy, outputs)
            blocks = np.split(gates, len(_GATES[op]), axis=1)
            starts = {state: host_copy(start)[0] for state, start in zip(_STATES[op], inputs[2:])}
            values = dict(zip(_GATES[op] + _STATES[op], blocks + states))
            self.layers.append(Layer(op, dict(node.attrs), starts, values))
        elif op == "recurrent_layer" and node.attrs["cell"] in _KEPT:
            self.layers.append(_first_sample(node.attrs, inputs, outputs))


def _first_sample(attrs: Any, inputs: Sequence[Array], outputs: Sequence[Array]) -> Layer:
    """A run of the op behind `nn.GRU` and `nn.LSTM`, in the terms of `ops.gru` and `ops.lstm`."""
    cell, activation = attrs["cell"], attrs["activation"].removeprefix("fast_")
    length = int(inputs[6][0]) if inputs[6:] else None
    hidden, _, kept = map(host_copy, outputs)
    values = dict(zip(_KEPT[cell], kept[:length, :, 0].swapaxes(0, 1)), h=hidden[:length, 0])
    if cell == "lstm":
        values["c"] = values["f"] * values["c"] + values["i"] * values["a"]
    settings = {"activations": ("sigmoid", activation, activation), "update_keeps": True}
    starts = dict(zip(_STATES[cell], host_copy(inputs[1])[:, 0]))
    return Layer(cell, settings | {"reverse": attrs["reverse"]}, starts, values)
