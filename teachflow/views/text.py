"""Turns a beam search and an unrolled layer into the words, scores and arrays of their views."""

import numpy as np

from teachflow.text import Continuation, Search, Unrolled
from teachflow.text.unrolling import Layer
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.translation import ptr, tr
from teachflow_widgets.words import beam, unrolled

_GUESSES = 3
_ROWS = {"gru": "urah", "lstm": "ifoach"}
_GATES = "urifo"


def draw_search(search: Search) -> Drawing:
    def plain(path: Continuation, dropped: bool = False) -> beam.Path:
        return beam.Path(*path, "finished" if path.finished else "dropped" if dropped else "kept")

    steps = [
        [*map(plain, step.kept + step.finished), *(plain(path, True) for path in step.dropped)]
        for step in search.steps
    ]
    steps = [sorted(tried, key=lambda path: -path.score) for tried in steps]
    return beam.draw_beam(search.prefix, search.beam_size, steps, [*map(plain, search)])


def draw_layer(reading: Unrolled) -> Drawing:
    layer, formulas = reading.layer, _formulas(reading.layer)
    names = _names()
    rows = [
        unrolled.Row(
            names[symbol],
            symbol,
            layer.values[symbol],
            is_gate=symbol in _GATES and layer.settings["activations"][0] == "sigmoid",
            start=layer.starts.get(symbol),
            formula=formulas.get(symbol, ""),
        )
        for symbol in _ROWS[layer.op]
    ]
    known = reading.vocabulary.words
    guesses = [
        [(known[n], p[n]) for n in np.argsort(-p, kind="stable")[:_GUESSES] if p[n] > 0]
        for p in reading.probabilities
    ]
    reverse = layer.settings["reverse"]
    return unrolled.draw_unrolled(reading.name, reading.words, rows, guesses, reverse)


def _names() -> dict[str, str]:
    return {
        "u": tr("update gate"),
        "r": tr("reset gate"),
        "i": tr("input gate"),
        "f": tr("forget gate"),
        "o": tr("output gate"),
        "a": tr("candidate"),
        "c": ptr("of a recurrent layer", "cell"),
        "h": ptr("of a recurrent layer", "state"),
    }


def _formulas(layer: Layer) -> dict[str, str]:
    if layer.op == "lstm":
        squash = layer.settings["activations"][2]
        return {"c": "{f} · {c′} + {i} · {a}", "h": "{o} · " + squash + "({c})"}
    if layer.settings["update_keeps"]:
        return {"h": "{u} · {h′} + (1 − {u}) · {a}"}
    return {"h": "(1 − {u}) · {h′} + {u} · {a}"}
