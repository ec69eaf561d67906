"""A working of several named lines, from the symbols that a textbook would use.

The same symbols are shown, are filled in with a cell's numbers, and compute each line's value.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np

from teachflow.views.origins.parts import Formula, Named, Part
from teachflow_kernels.elementwise import fast_tanh
from teachflow_kernels.recurrent import ACTIVATIONS

Known = Mapping[str, Part | float]  # by its symbol; a float is a setting

_FUNCTIONS = {name: f.of for name, f in ACTIVATIONS.items()}
_FUNCTIONS |= {"sqrt": np.sqrt, "fast_tanh": fast_tanh}
_IN_PYTHON = str.maketrans({"−": "-", "·": "*", "²": "**2"})


def formula(symbols: str, known: Known) -> Formula:
    operands: dict[str, Part] = {}

    def blank(symbol: re.Match[str]) -> str:
        meaning = known[symbol[0]]
        if isinstance(meaning, float | int):
            return f"{meaning:.7g}"
        operands[symbol[0]] = meaning
        return f"{{{list(operands).index(symbol[0])}}}"

    names = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    template = re.sub(rf"(?<![A-Za-z_])({names})(?![A-Za-z_])", blank, symbols)
    return Formula(template, list(operands.values()), _computer(template), symbols)


def lines(known: Known, *equations: str) -> dict[str, Named]:
    """Each equation is `name = symbols`, and may use the names of those before it."""
    found: dict[str, Named] = {}
    for equation in equations:
        name, symbols = equation.split(" = ")
        found[name] = Named(name, formula(symbols, {**known, **found}))
    return found


@cache
def _computer(template: str) -> Callable[..., Any]:
    """A template holds only this package's own text, and numbers."""
    code = re.sub(r"\{(\d+)\}", r"x[\1]", template.translate(_IN_PYTHON))
    compute: Callable[..., Any] = eval(f"lambda *x: {code}", dict(_FUNCTIONS))
    return compute
