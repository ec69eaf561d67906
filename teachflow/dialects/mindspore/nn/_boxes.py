"""The boxes of `show(cell, x)`. For the shapes it calls the Cell, listens, and undoes the call."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from teachflow.core.journal import undone
from teachflow.dialects.mindspore._compiling import listeners
from teachflow.dialects.mindspore._tensor import Tensor
from teachflow.graphs.nests import leaves
from teachflow.watching.losses import unobserved
from teachflow_widgets.boxes import Box, Call, Weight

Calls = Mapping[int, list[Call]]  # by the id of the Cell


def preview(cell: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Calls:
    calls: Calls = defaultdict(list)

    def note(called: Any, inputs: Any, result: Any) -> None:
        calls[id(called)].append(Call(_shapes(inputs), _shapes(result)))

    with listeners.pushed(note), unobserved(), undone():
        cell(*args, **kwargs)
    return calls


def _shapes(nest: Any) -> list[Any]:
    return [x.shape for x in leaves(nest) if isinstance(x, Tensor)]


def boxes(root: Any, calls: Calls | None = None) -> Box:
    weights: dict[int, Weight] = {}

    def box(name: str, cell: Any, around: tuple[int, ...]) -> Box:
        around = (*around, id(cell))  # a Cell may keep its parent as an attribute
        parts = [(key, part) for key, part in cell.name_cells().items() if id(part) not in around]
        children = [box(key, part, around) for key, part in parts]
        inside = {w for child in children for each in child.walk() for w in each.weights}
        own = [
            weights.setdefault(id(p), Weight(key, p.shape, p.requires_grad))
            for key, p in cell.parameters_and_names(expand=False)
        ]
        called = None if calls is None else calls[id(cell)]
        return Box(name, type(cell).__name__, called, [w for w in own if w not in inside], children)

    return box("", root, ())
