"""Which Cells only hold others? Lists of them, and wrappers that add a loss or a gradient."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from teachflow.core.errors import DTypeError, OutOfRangeError
from teachflow.dialects.mindspore._gradients import GradOperation
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.common.parameter import ParameterTuple
from teachflow.dialects.mindspore.nn.cell import Cell


class _Row(Cell):
    """Its Cells are attributes named "0", "1"..., unless they came with names."""

    def _fill(self, cells: Iterable[Any], names: Iterable[str] = ()) -> None:
        cells = list(cells)
        for cell in cells:
            if not isinstance(cell, Cell):
                raise DTypeError(
                    f"A {type(self).__name__} holds Cells, not {cell!r:.60}.",
                    "Give instances of layers, such as nn.ReLU().",
                )
        for name in self._names():
            delattr(self, name)
        for name, cell in zip(list(names) or map(str, range(len(cells))), cells):
            setattr(self, name, cell)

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
        self._fill([*self, cell], [*self._names(), str(len(self))])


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


class WithLossCell(Cell):
    """`loss_fn(backbone(data), label)`"""

    def __init__(self, backbone: Cell, loss_fn: Any) -> None:
        super().__init__(auto_prefix=False)
        for part in (backbone, loss_fn):
            if isinstance(part, type):
                raise DTypeError(
                    f"{part.__name__} is a class, but an instance is needed here.",
                    f"Add the brackets: {part.__name__}().",
                )
        self._backbone, self._loss_fn = backbone, loss_fn

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        return self._backbone


class WithGradCell(Cell):
    """The gradients of a network's trainable parameters, through its loss if one is given."""

    def __init__(self, network: Cell, loss_fn: Any = None, sens: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = network, loss_fn, sens
        self.network_with_loss = network if loss_fn is None else WithLossCell(network, loss_fn)
        self.weights = ParameterTuple(network.trainable_params())
        self.network_with_loss.set_train()

    def construct(self, *inputs: Any) -> Any:
        sens = [] if self.sens is None else [self.sens]
        gradient = GradOperation(get_by_list=True, sens_param=bool(sens))
        return gradient(self.network_with_loss, self.weights)(*inputs, *sens)


__all__ = ["CellList", "SequentialCell", "WithGradCell", "WithLossCell"]
publish(globals())
