"""Modules that only hold others, or parameters."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.variable import Parameter
from teachflow.nn.module import Module
from teachflow.nn.tree import Row


class ModuleList(Row, Module):
    """Modules in a list. Those in a plain Python list would not count as parts."""

    def __init__(self, modules: Iterable[Module] | None = None) -> None:
        self._fill(modules or ())

    def forward(self, *inputs: Any, **keywords: Any) -> Any:
        raise UsageError(
            "A ModuleList only holds layers, and cannot be called.",
            "In forward, loop over it and call each layer. Or use nn.Sequential.",
        )

    def _printed_children(self) -> list[str]:
        """Neighbours that print alike share a line."""
        lines, first = [], 0
        for text, run in groupby(map(repr, self)):
            count = len(list(run))
            many = f"({first}-{first + count - 1}): {count} x {text}"
            lines.append(many if count > 1 else f"({first}): {text}")
            first += count
        return lines


class ModuleDict(Module):
    """Modules by name. Those in a plain Python dict would not count as parts."""

    def __init__(self, modules: Any = None) -> None:
        self.update(modules or {})

    def update(self, modules: Any) -> None:
        for name, module in dict(modules).items():
            self[name] = module

    def __setitem__(self, name: str, module: Module) -> None:
        if not isinstance(module, Module):
            raise WrongTypeError(f"A ModuleDict holds layers, not {module!r:.60}.")
        is_taken = isinstance(name, str) and name not in self and hasattr(self, name)
        if not isinstance(name, str) or not name or "." in name or is_taken:
            raise UsageError(
                f"{name!r:.40} cannot name a layer.",
                "Choose a string that has no dot, and is not the name of one of Module's methods.",
            )
        setattr(self, name, module)

    def __getitem__(self, name: str) -> Any:
        return dict(self._named_children())[name]

    def __delitem__(self, name: str) -> None:
        self.pop(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return len(self._named_children())

    def pop(self, name: str) -> Any:
        module = self[name]
        delattr(self, name)
        return module

    def keys(self) -> list[str]:
        return [name for name, _ in self._named_children()]

    def values(self) -> list[Module]:
        return self.children()

    def items(self) -> list[tuple[str, Module]]:
        return self._named_children()


class Sequential(Row, Module):
    """Modules, each applied to the result of the one before. One dict gives them names."""

    def __init__(self, *modules: Any) -> None:
        has_names = len(modules) == 1 and isinstance(modules[0], Mapping)
        self._fill(modules[0] if has_names else modules)

    def forward(self, x: Any) -> Any:
        return self._chain(x)


class ParameterList(Module):
    """Parameters in a list."""

    def __init__(self, parameters: Iterable[Parameter] = ()) -> None:
        for parameter in parameters:
            self.append(parameter)

    def append(self, parameter: Parameter) -> None:
        new = parameter if isinstance(parameter, Parameter) else Parameter(parameter)
        setattr(self, str(len(self)), new)

    def __len__(self) -> int:
        return len(self._own_weights())

    def __getitem__(self, index: int) -> Any:
        return self._own_weights()[index][1]
