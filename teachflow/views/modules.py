"""The boxes of `show(module, x)`. For the shapes it makes the call, listens, and undoes it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from teachflow.core.errors import WrongTypeError
from teachflow.core.journal import undone
from teachflow.core.literals import is_tensor
from teachflow.graphs.nests import leaves
from teachflow.nn.tree import Tree, call_listeners
from teachflow.watching.losses import unobserved
from teachflow_widgets.boxes import Box, Call, Weight

Calls = Mapping[int, list[Call]]  # by the id of the module


def preview(module: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Calls:
    calls: Calls = defaultdict(list)

    def note(called: Any, inputs: Any, result: Any) -> None:
        calls[id(called)].append(
            Call(_shapes(inputs) or _shapes_of_lists(inputs[0]), _shapes(result))
        )

    if not callable(module):
        raise WrongTypeError(f"{type(module).__name__} has no __call__.", "Write show(module).")
    with call_listeners.pushed(note), unobserved(), undone():
        module(*args, **kwargs)
    return calls


def known_calls(root: Tree) -> Calls | None:
    """A Keras model knows its shapes without an example."""
    known = {id(module): module._known_shapes() for _, module in root._walk_modules()}
    calls = {key: [Call(*shapes)] if shapes else [] for key, shapes in known.items()}
    return calls if any(calls.values()) else None


def _shapes(nest: Any) -> list[Any]:
    return [tuple(x.shape) for x in leaves(nest) if is_tensor(x) or isinstance(x, np.ndarray)]


def _shapes_of_lists(arguments: Sequence[Any]) -> list[Any]:
    lists = [x for x in arguments if isinstance(x, list)]
    return [np.array(x, object).shape for x in lists if all(map(np.isscalar, leaves(x)))]


def boxes(root: Tree, calls: Calls | None = None) -> Box:
    weights: dict[int, Weight] = {}

    def box(name: str, module: Tree, around: tuple[int, ...]) -> Box:
        around = (*around, id(module))  # a module may keep its parent as an attribute
        parts = [(key, part) for key, part in module._named_children() if id(part) not in around]
        children = [box(key, part, around) for key, part in parts]
        inside = {w for child in children for each in child.walk() for w in each.weights}
        own = [
            weights.setdefault(id(w), Weight(key, tuple(w.shape), module._is_trained(w)))
            for key, w in module._own_weights()
        ]
        own = [w for w in own if w not in inside]
        called = None if calls is None else calls[id(module)]
        return Box(name, type(module).__name__, called, own, children)

    return box("", root, ())
