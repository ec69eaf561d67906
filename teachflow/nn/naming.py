"""What the views call a Module: its model's name, and its path in there, as in `net: head.0`.

A model is the outermost Module that is called. It goes by the user's variable, or else its class.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from teachflow.core.grouping import within
from teachflow.core.mode import Stack
from teachflow.core.naming import variable_holding
from teachflow.core.program import current_block
from teachflow.core.watch import observers

_models: Stack[dict[int, str]] = Stack("models")  # for each being called, its parts' names by id
_taken: WeakKeyDictionary[Any, WeakValueDictionary[str, Any]] = WeakKeyDictionary()


@contextmanager
def named(module: Any) -> Iterator[None]:
    """Inside, ops belong to this Module."""
    names = _models.innermost({})
    if id(module) not in names:
        if names and not any(module._walk_weights()):  # such as an nn.ReLU() that `forward` makes
            yield
            return
        model = _name_of_model(module)
        names = {id(m): f"{model}: {path}" if path else model for path, m in module._walk_modules()}
    with _models.pushed(names), within(layer=names[id(module)]):
        yield


def _name_of_model(module: Any) -> str:
    """No two have the same in one Program, or in one view."""
    block = current_block()
    taken = _taken.setdefault(block.root if block else observers()[0], WeakValueDictionary())
    if known := [name for name, other in taken.items() if other is module]:
        return known[0]
    variable = variable_holding(module)
    stem = module._tree_path or type(module).__name__
    name = stem = stem if variable in ("", "self") else variable
    for number in range(2, len(taken) + 2):
        name = f"{stem} ({number})" if name in taken else name
    taken[name] = module
    return name
