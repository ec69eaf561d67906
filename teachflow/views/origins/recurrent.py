"""The rules for recurrent layers: the gates of one unit, at one step of one sequence.

The state that the step began with is written as the numbers that it was. PyTorch's cells are in
`teachflow_kernels/recurrent_layers.py`, and Paddle's in `teachflow_kernels/recurrent.py`.
"""

from typing import Any

import numpy as np

from teachflow.core.program import Node
from teachflow.core.tensor import Tensor
from teachflow.views.origins.lines import formula, lines
from teachflow.views.origins.parts import (
    Arrays,
    Cells,
    Formula,
    Named,
    Part,
    Series,
    Unexplained,
    products,
    which_output,
)
from teachflow_kernels import ragged
from teachflow_widgets.numbers import Array
from teachflow_widgets.translation import tr, translatable

_SUM = "W·x + b + U·h + b′"
_GATE = f"sigmoid({_SUM})"
# For each block of a weight's rows, its line. `f` is the layer's activation.
_BLOCKS = {
    "rnn": {"h": f"f({_SUM})"},
    "gru": {
        "reset gate": _GATE,
        "update gate": _GATE,
        "candidate": "f(W·x + b + reset gate · (U·h + b′))",
    },
    "lstm": {
        "input gate": _GATE,
        "forget gate": _GATE,
        "candidate": f"f({_SUM})",
        "output gate": _GATE,
    },
}
_MEMORY = "c = forget gate · previous c + input gate · candidate"
_STATES = {
    "rnn": [],
    "gru": ["h = candidate + update gate · (previous h − candidate)"],
    "lstm": [_MEMORY, "squashed = f(c)", "h = output gate · f(c)"],
}
_KEPT = {  # after the states that a step began with
    "rnn": ["h"],
    "gru": [*_BLOCKS["gru"], "from the state"],
    "lstm": [*_BLOCKS["lstm"], "squashed"],
}
_OVER_GATES = translatable("{sum} over the gates (δ is the gradient of a gate's sum)")
_OVER_STEPS = translatable("{sum} over the steps and samples (δ is the gradient of a gate's sum)")
_OVER_WORDS = translatable("{sum} over the words (δ is the gradient of a gate's sum)")


def layer(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """Its outputs are each step's h, the last states, and each step's first states and gates."""
    start, lengths = node.inputs[1], node.inputs[6:]
    *place, sample, unit = (int(i) for i in np.unravel_index(at[0], arrays[y].shape))
    order = list(range(len(arrays[node.inputs[0]])))[:: -1 if node.attrs["reverse"] else 1]
    running = [t for t in order if not lengths or t < arrays[lengths[0]][sample]]

    def step(t: int) -> dict[str, Named]:
        return _step(node, arrays, t, sample, unit, is_first=t == order[0])

    def after(steps: list[int], state: int) -> Part:
        first = _cells(start, arrays, state, sample, unit)
        return step(steps[-1])["hc"[state]].part if steps else first

    if y is node.outputs[0]:
        if place[0] in running:
            return after(place, 0)
        return Formula("0", [_cells(lengths[0], arrays, sample)], np.zeros_like)  # past its end
    if y is node.outputs[1]:
        return after(running, place[0])
    (t, slot), states = place, len(arrays[start])
    if slot < states:
        return after([before for before in order[: order.index(t)] if before in running], slot)
    return step(t)[_KEPT[node.attrs["cell"]][slot - states]].part


def _step(
    node: Node, arrays: Arrays, t: int, sample: int, unit: int, is_first: bool
) -> dict[str, Named]:
    x, start, weight_ih, weight_hh, bias_ih, bias_hh = node.inputs[:6]
    cell, f = node.attrs["cell"], f"{node.attrs['activation']}("
    inputs, units = (np.arange(arrays[w].shape[1]) for w in (weight_ih, weight_hh))

    def before(state: int, which: Array | int) -> Part:
        if is_first:
            return _cells(start, arrays, state, sample, which)
        return np.atleast_1d(arrays[node.outputs[2]][t, state, sample, which])

    found: dict[str, Named] = {}
    for block, (name, symbols) in enumerate(_BLOCKS[cell].items()):
        row = block * units.size + unit
        weights, others = (
            _cells(weight_ih, arrays, row, inputs),
            _cells(weight_hh, arrays, row, units),
        )
        known: dict[str, Part] = {
            "W·x": Named(f"W·x [{name}]", products(weights, _cells(x, arrays, t, sample, inputs))),
            "U·h": Named(f"U·h [{name}]", products(others, before(0, units))),
            "b": _cells(bias_ih, arrays, row),
            "b′": _cells(bias_hh, arrays, row),
        }
        found |= lines({**known, **found}, f"{name} = {symbols.replace('f(', f)}")
    found |= lines(known, "from the state = U·h + b′")
    previous = {f"previous {s}": before(i, unit) for i, s in enumerate("hc"[: len(arrays[start])])}
    return found | lines({**previous, **found}, *(s.replace("f(", f) for s in _STATES[cell]))


def layer_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """Sums over δ, the gradient of a gate's sum, which came back through all the later steps."""
    kept, x, weight_ih = node.inputs[2:5]
    which, place = which_output(node, y), np.unravel_index(at[0], arrays[y].shape)
    deltas = _gates_gradient(node, arrays)
    if which == 1 or not np.isfinite(deltas).all():  # the identity would have spread a NaN
        raise Unexplained
    if which == 0:
        weights = _cells(weight_ih, arrays, np.arange(deltas.shape[-1]), place[2])
        return _with_deltas("Σ δ · W", _OVER_GATES, products(deltas[place[:2]], weights))
    row, size = int(place[0]), arrays[kept].shape[-1]
    deltas, (steps, samples) = deltas[..., row], np.indices(deltas.shape[:2])
    if which in (3, 5) and node.attrs["cell"] == "gru" and row >= 2 * size:
        deltas = deltas * arrays[kept][:, 1, :, row % size]  # U·h passed the reset gate
    if which > 3:
        return _with_deltas("Σ δ", _OVER_STEPS, Series(deltas.ravel()))
    if which == 2:
        name, seen = "x", _cells(x, arrays, steps, samples, place[1])
    else:
        name, seen = "previous h", _cells(kept, arrays, steps, 0, samples, place[1])
    return _with_deltas(f"Σ δ · {name}", _OVER_STEPS, products(deltas.ravel(), seen))


def _gates_gradient(node: Node, arrays: Arrays) -> Array:
    """The kernel keeps δ to itself, but gives δ @ W. So it runs once more, with W the identity."""
    if node not in arrays:
        given = [arrays[x] for x in node.inputs]
        given[4] = np.eye(len(given[4]), dtype=given[4].dtype)
        arrays[node] = node.op.kernel(*given, **node.attrs)[0]
    return np.asarray(arrays[node])


def _with_deltas(symbols: str, over: str, total: Series) -> Formula:
    return Formula("{0}", [total], lambda total: total, tr(over, sum=symbols))


def paddle_gru(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, _, h0, gate_weight, candidate_weight = node.inputs
    (word, column), size = divmod(int(at[0]), arrays[y].shape[1]), arrays[h0].shape[1]
    (block, unit), units = divmod(column, size), np.arange(size)
    gate, candidate = node.attrs["activations"]
    h = _previous(node, arrays, h0, node.outputs[0], word, units)
    resets = arrays[node.outputs[1]][word, size:-size]

    def line(name: str, f: str, block: int, product: str, total: Series) -> dict[str, Named]:
        known = {"x": _cells(x, arrays, word, block * size + unit)}
        return lines(
            {**known, product: Named(f"{product} [{name}]", total)}, f"{name} = {f}(x + {product})"
        )

    found: dict[str, Named] = {}
    for i, name in enumerate(["update gate", "reset gate"]):
        total = products(h, _cells(gate_weight, arrays, units, i * size + unit))
        found |= line(name, gate, i, "h·U", total)
    total = products(resets, h, _cells(candidate_weight, arrays, units, unit))
    found |= line("candidate", candidate, 2, "(reset gates · h)·U", total)
    if y is node.outputs[1]:
        return list(found.values())[int(block)].part
    share = "(1 − update gate)" if node.attrs["update_keeps"] else "update gate"
    previous = {"previous h": _previous(node, arrays, h0, y, word, unit)}
    return formula(f"previous h + {share} · (candidate − previous h)", {**previous, **found})


def paddle_lstm(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    x, _, h0, c0, weight, *peepholes = node.inputs
    (word, column), size = divmod(int(at[0]), arrays[y].shape[1]), arrays[h0].shape[1]
    (block, unit), units = divmod(column, size), np.arange(size)
    gate, candidate, squash = node.attrs["activations"]
    h = _previous(node, arrays, h0, node.outputs[0], word, units)
    previous = {"previous c": _previous(node, arrays, c0, node.outputs[1], word, unit)}
    names = ["candidate", "input gate", "forget gate", "output gate"]
    found: dict[str, Named] = {}
    for i, name in enumerate(names):
        total = products(h, _cells(weight, arrays, units, i * size + unit))
        known = previous | {"x": _cells(x, arrays, word, i * size + unit)}
        known["h·U"], peek = Named(f"h·U [{name}]", total), ""
        if name == "output gate":  # it comes after the new cell, which its peephole sees
            found |= lines({**previous, **found}, _MEMORY)
        if peepholes and i:
            known["peephole"] = _cells(peepholes[0], arrays, i - 1, unit)
            peek = f" + peephole · {'c' if 'c' in found else 'previous c'}"
        found |= lines({**known, **found}, f"{name} = {gate if i else candidate}(x + h·U{peek})")
    found |= lines(found, f"h = output gate · {squash}(c)")
    return found[["h", "c", names[block]][which_output(node, y)]].part


def paddle_gradient(node: Node, arrays: Arrays, y: Tensor, at: Array) -> Part:
    """Of a weight. The op's first output is δ, and those of the first states come next."""
    is_gru, which = node.op.name == "gru_grad", which_output(node, y)
    if which not in ((2, 3) if is_gru else (3,)):
        raise Unexplained
    hidden, *_, gates, offsets, h0 = (
        arrays[x] for x in node.inputs[slice(1, 5) if is_gru else slice(2, 7)]
    )
    (unit, column), size = divmod(int(at[0]), arrays[y].shape[1]), h0.shape[1]
    h, deltas = (
        ragged.previous(hidden, h0, offsets, node.attrs["reverse"])[:, unit],
        arrays[node.outputs[0]],
    )
    if is_gru and which == 3:
        total = products(deltas[:, 2 * size + column], gates[:, size + unit], h)
        return _with_deltas("Σ δ · reset gate · previous h", _OVER_WORDS, total)
    return _with_deltas("Σ δ · previous h", _OVER_WORDS, products(deltas[:, column], h))


def _previous(
    node: Node, arrays: Arrays, first: Tensor, states: Tensor, word: int, units: Array | int
) -> Part:
    """The state that a word began with: its neighbour's, or else its sequence's first."""
    offsets, shift = arrays[node.inputs[1]], np.array([1 if node.attrs["reverse"] else -1])
    neighbour = ragged.neighbours(offsets, shift)[word, 0]
    if neighbour < 0:
        return _cells(first, arrays, ragged.owners(offsets)[word], units)
    return np.atleast_1d(arrays[states][neighbour, units])


def _cells(x: Tensor, arrays: Arrays, *index: Any) -> Cells:
    """`x[index]`, for indices that broadcast."""
    return Cells(x, np.ravel(np.ravel_multi_index(index, arrays[x].shape)))
