"""Slots, through which a traced branch or loop changes the user's Python variables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import CellType
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError, shape_text
from teachflow.core.literals import as_tensors, is_tensor
from teachflow.core.tensor import Tensor
from teachflow.graphs.jumps import PREFIX, RESULT
from teachflow.graphs.nests import map_structure
from teachflow.graphs.trace import current_trace, to_core

UNSET: Any = object()
CHOICE = PREFIX + "choice"  # the value of an expression with two branches
_TITLES = {RESULT: "What the function returns", CHOICE: "The result"}


class Disagreement(UsageError, WrongTypeError):
    """Two branches, or two turns of a loop, give one name values that a graph cannot unite."""


@dataclass(eq=False)
class Slot:
    """Somewhere to assign to: a variable's cell, an attribute, or an item of a list or a dict."""

    name: str
    owner: Any
    key: Any

    @property
    def is_variable(self) -> bool:
        return isinstance(self.owner, CellType)

    @property
    def label(self) -> str:
        return self.name.removeprefix(PREFIX)

    def __str__(self) -> str:
        return _TITLES.get(self.name, repr(self.label))

    def get(self) -> Any:
        with suppress(LookupError, AttributeError, ValueError):
            if isinstance(self.owner, list | dict):
                return self.owner[self.key]
            return getattr(self.owner, self.key)
        return UNSET

    def set(self, value: Any) -> None:
        if value is UNSET:
            if self.is_variable:
                del self.owner.cell_contents
        elif isinstance(self.owner, list | dict):
            self.owner[self.key] = value
        else:
            setattr(self.owner, self.key, value)

    def lose(self, problem: str, fix: str) -> None:
        """It can have no value from here on. That is an error only if something then reads it."""
        trace = current_trace()
        if trace is None or self.name == RESULT or not self.is_variable:
            raise Disagreement(f"{self} {problem}", fix)
        trace.lost[self.name] = f"{self} {problem}", fix
        self.set(UNSET)


def slots(variables: Any, *parts: tuple[str, Callable[[], Any]]) -> Callable[[], list[Slot]]:
    """`variables` is a lambda that mentions them. Each part is a name, and finds (owner, key)."""

    def find() -> list[Slot]:
        cells = zip(variables.__code__.co_freevars, variables.__closure__ or ())
        found = [Slot(name, cell, "cell_contents") for name, cell in cells]
        for name, locate in parts:
            with suppress(NameError, LookupError, AttributeError):  # its owner is yet to be made
                found.append(Slot(name, *locate()))
                if name.endswith("]") and not isinstance(found[-1].owner, list | dict):
                    raise UsageError(
                        f"{name} is set in a branch or loop that depends on a tensor.",
                        "Compute a new tensor there, and give it a plain name.",
                    )
        return found

    return find


def holder(name: str, value: Any = UNSET) -> Slot:
    """A Slot for a value that has no variable, such as that of an expression."""
    return Slot(name, {} if value is UNSET else {name: value}, name)


def as_alike(values: Sequence[Any]) -> list[Tensor]:
    """Tensors for the values. A number takes the dtype of a tensor, or a float, among them."""
    leader = max(values, key=lambda x: (not is_number(x), isinstance(x, float)))
    tensor = to_core(leader)
    others = [x if is_number(x) and x is not leader else to_core(x) for x in values]
    return as_tensors([tensor, *others])[1:]


def is_number(value: Any) -> bool:
    return type(value) in (bool, int, float)


def placeholder(like: Tensor) -> Tensor:
    """Something of the right kind, for a way through the graph on which nothing will read it."""
    return Tensor.holding(np.zeros([size or 0 for size in like.shape], like.dtype))


def described(value: Any) -> str:
    def leaf(x: Any) -> str:
        if not is_tensor(x):
            return f"{x!r:.30}"
        return f"{getattr(x.dtype, 'name', x.dtype)}{shape_text(x.shape)}"

    return str(map_structure(leaf, value)).replace("'", "")[:80]
