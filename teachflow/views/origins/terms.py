"""Translates the terms in a working. The rules keep them in English, as they compute with them."""

import re

from teachflow_widgets.translation import ptr, tr, translatable

_GATES = [
    translatable("reset gates"),
    translatable("reset gate"),
    translatable("update gate"),
    translatable("input gate"),
    translatable("forget gate"),
    translatable("output gate"),
    translatable("candidate"),
]
_AGES = {
    "new": translatable("new {name}"),
    "old": translatable("old {name}"),
    "previous": translatable("previous {name}"),
}


def in_readers_words(symbols: str) -> str:
    """A function, as in `mean(g)`, and a variable, such as `mean_square`, keep their names."""
    terms = {gate: tr(gate) for gate in _GATES} | _terms()
    symbols = re.sub(rf"\b({'|'.join(terms)})\b(?!\()", lambda term: terms[term[0]], symbols)
    return re.sub(rf"\b({'|'.join(_AGES)}) (\w+)", lambda m: tr(_AGES[m[1]], name=m[2]), symbols)


def _terms() -> dict[str, str]:
    return {
        "from the state": tr("from the state"),
        "through the mean": tr("through the mean"),
        "through the variance": tr("through the variance"),
        "bias correction": tr("bias correction"),
        "count": ptr("in a formula", "count"),
        "decay": ptr("in a formula", "decay"),
        "kept": ptr("in a formula", "kept"),
        "mean": ptr("in a formula", "mean"),
        "offset": ptr("in a formula", "offset"),
        "peephole": ptr("in a formula", "peephole"),
        "rate": ptr("in a formula", "rate"),
        "scale": ptr("in a formula", "scale"),
        "score": ptr("in a formula", "score"),
        "squashed": ptr("in a formula", "squashed"),
        "variance": ptr("in a formula", "variance"),
        "weight": ptr("in a formula", "weight"),
    }
