"""Cells that only hold others: a list of them, and a chain that calls each in turn."""

from collections.abc import Iterable
from typing import Any

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.nn.cell import Cell
from teachflow.nn.tree import Row


class CellList(Row, Cell):
    """Cells in a list. Those in a plain Python list would not count as parts."""

    def __init__(self, cells: Iterable[Cell] = (), auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        self._fill(cells)


class SequentialCell(Row, Cell):
    """Cells, each applied to the result of the one before. They may come in a list or a dict."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        self._fill(args[0] if len(args) == 1 and isinstance(args[0], list | tuple | dict) else args)

    def construct(self, input_data: Any) -> Any:
        return self._chain(input_data)


__all__ = ["CellList", "SequentialCell"]
publish(globals())
