"""Which Cells only hold others? A list of them, and a chain that calls each in turn."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from teachflow.core.errors import OutOfRangeError, WrongTypeError
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.cell import Cell


class _Row(Cell):
    """Its Cells are attributes named "0", "1"..., unless they came with names."""

    def _fill(self, cells: Iterable[Any], names: Iterable[str] = ()) -> None:
        cells = list(map(self._checked_cell, cells))
        for name in self._names():
            delattr(self, name)
        for name, cell in zip(list(names) or map(str, range(len(cells))), cells):
            setattr(self, name, cell)

    def _checked_cell(self, cell: Any) -> Cell:
        if not isinstance(cell, Cell):
            raise WrongTypeError(
                f"A {type(self).__name__} holds Cells, not {cell!r:.60}.",
                "Give instances of layers, such as nn.ReLU().",
            )
        return cell

    def _names(self) -> list[str]:
        return list(self.name_cells())

    def _given_names(self) -> list[str]:
        return [] if all(name.isdigit() for name in self._names()) else self._names()

    def __iter__(self) -> Iterator[Cell]:
        return iter(self.name_cells().values())

    def __len__(self) -> int:
        return len(self._names())

    def _checked(self, index: int) -> int:
        if not -len(self) <= index < len(self):
            raise OutOfRangeError(f"There is no Cell number {index} among {len(self)}.")
        return index

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return list(self)[self._checked(index)]
        part = type(self)()
        vars(part).update(list(self.name_cells().items())[index])  # and their names stay
        return part

    def __setitem__(self, index: int, cell: Cell) -> None:
        cells = list(self)
        cells[self._checked(index)] = cell
        self._fill(cells, self._names())

    def __delitem__(self, index: int | slice) -> None:
        cells, names = list(self), self._given_names()
        del cells[index if isinstance(index, slice) else self._checked(index)]
        if names:
            del names[index]
        self._fill(cells, names)

    def append(self, cell: Cell) -> None:
        names = self._names()  # those of a slice do not start at "0"
        free = next(name for name in map(str, count(len(names))) if name not in names)
        setattr(self, free, self._checked_cell(cell))


class CellList(_Row):
    """Cells in a list. Those in a plain Python list would not count as parts."""

    def __init__(self, cells: Iterable[Cell] = (), auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self._fill(cells)

    def insert(self, index: int, cell: Cell) -> None:
        self._fill([*list(self)[:index], cell, *list(self)[index:]])

    def extend(self, cells: Iterable[Cell]) -> CellList:
        self._fill([*self, *cells])
        return self

    __iadd__ = extend


class SequentialCell(_Row):
    """Cells, each applied to the result of the one before. They may come in a list or a dict."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        given = args[0] if len(args) == 1 and isinstance(args[0], list | tuple | dict) else args
        self._fill(*((given.values(), given) if isinstance(given, dict) else (given, ())))

    def construct(self, input_data: Any) -> Any:
        for cell in self:
            input_data = cell(input_data)
        return input_data


__all__ = ["CellList", "SequentialCell"]
publish(globals())
