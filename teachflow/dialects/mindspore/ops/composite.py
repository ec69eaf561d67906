"""`ops.composite`, known as `C`: operators that take functions."""

from collections.abc import Callable
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.dialects.mindspore._gradients import GradOperation
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore._tensor import Function, Tensor
from teachflow.dialects.mindspore.ops._arrays import ones_like, zeros_like
from teachflow.dialects.mindspore.ops._maths import clip_by_value
from teachflow.dialects.mindspore.ops._products import clip_by_global_norm
from teachflow.graphs.recompiling import rewritten

_TYPES: dict[str, Any] = {
    "Tensor": Tensor, "Number": int | float, "Int": int, "Float": float, "Bool": bool,
    "String": str, "Tuple": tuple, "List": list, "Dictionary": dict, "None": type(None),
    "Function": Callable,
}  # fmt: skip


class MultitypeFuncGraph:
    """One name for several functions. The types of a call's arguments choose among them."""

    def __init__(self, name: str, read_value: bool = False) -> None:
        self.name = name
        self._entries: list[tuple[list[Any], Function]] = []

    def register(self, *type_names: str) -> Callable[[Function], Function]:
        """A decorator: use this function for arguments of these types, such as "Tensor"."""
        for name in type_names:
            if name not in _TYPES:
                raise UsageError(f"There is no type {name!r:.40}.", f"Use {', '.join(_TYPES)}.")

        def decorate(function: Function) -> Function:
            self._entries.append(([_TYPES[name] for name in type_names], function))
            return function

        return decorate

    def __call__(self, *args: Any) -> Any:
        for types, function in self._entries:
            if len(types) == len(args) and all(map(isinstance, args, types)):
                return rewritten(function)(*args)
        given = ", ".join(type(x).__name__ for x in args)
        raise UsageError(f"{self.name} has no function for ({given}).", "Register one.")


class HyperMap:
    """Apply a function to the items of some sequences in step, and so on down if they nest."""

    def __init__(self, ops: Function | None = None, reverse: bool = False) -> None:
        self.ops, self.reverse = ops, reverse

    def __call__(self, *args: Any) -> Any:
        function, *sequences = args if self.ops is None else (self.ops, *args)
        return self._map(rewritten(function), *sequences)

    def _map(self, function: Function, *values: Any) -> Any:
        if not all(isinstance(value, tuple | list) for value in values):
            return function(*values)
        if len(set(map(len, values))) != 1:
            raise WrongTypeError(f"HyperMap needs equal lengths, not {list(map(len, values))}.")
        order = -1 if self.reverse else 1
        results = [self._map(function, *items) for items in list(zip(*values))[::order]][::order]
        return results if isinstance(values[0], list) else tuple(results)


__all__ = [
    "GradOperation", "HyperMap", "MultitypeFuncGraph", "clip_by_global_norm", "clip_by_value",
    "ones_like", "zeros_like",
]  # fmt: skip
publish(globals())
