"""Shows an array's numbers briefly, and says what was left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teachflow_widgets.markup import shape_text
from teachflow_widgets.prose import listed
from teachflow_widgets.translation import ptr, tr, translatable

Array = NDArray[Any]
MOST_ROWS, MOST_COLUMNS = 6, 4


@dataclass(frozen=True)
class Table:
    name: str
    type: str
    rows: tuple[tuple[str, ...], ...]
    notes: tuple[str, ...]


def table(name: str, array: Array, digits: int = 4) -> Table:
    """All the numbers if they are few; otherwise the first corner, and a summary of the whole."""
    kind = f"{shape_text(array.shape)} {dtype_text(array.dtype)}"
    if array.size == 0:
        return Table(name, kind, (), (tr("no numbers"),))
    matrix = np.atleast_2d(array[(0,) * max(array.ndim - 2, 0)])
    height = MOST_ROWS if len(matrix) <= MOST_ROWS else MOST_ROWS - 2
    width = MOST_COLUMNS if matrix.shape[1] <= MOST_COLUMNS else MOST_COLUMNS - 1
    corner = matrix[:height, :width]

    digits -= corner.shape[1] < matrix.shape[1]  # a wide table needs the room
    more_columns = ("…",) if width < matrix.shape[1] else ()
    columns = [_aligned([number_text(x, digits) for x in column]) for column in corner.T]
    rows = [(*row, *more_columns) for row in zip(*columns)]
    if height < len(matrix):
        rows.append(("⋮",) * len(columns) + ("⋱",) * len(more_columns))
    notes = []
    if corner.size < array.size:
        notes = [
            tr("first {shown} of {all:,}", shown=corner.size, all=array.size),
            *range_notes(array),
        ]
        notes.append(trouble_text(array))
    return Table(name, kind, tuple(rows), tuple(filter(None, notes)))


def positions(shown: Table, array: Array) -> list[int | None]:
    """Which cell of the array stands at each place of its table. Dots stand for none."""
    width = array.shape[-1] if array.ndim else 1
    return [
        None if text in "…⋮⋱" else i * width + j
        for i, row in enumerate(shown.rows)
        for j, text in enumerate(row)
    ]


def _aligned(column: list[str]) -> list[str]:
    """Pad on the right, so that the decimal points stand below each other."""
    tails = [len(number) - (number + ".").index(".") for number in column]
    return [number + " " * (max(tails) - tail) for number, tail in zip(column, tails)]


def number_text(number: Any, digits: int = 4) -> str:
    if isinstance(number, str):
        return repr(str(number))
    if not isinstance(number, float | np.floating):
        return str(number)
    if np.isnan(number):
        return "NaN"
    whole = 10**digits <= abs(float(number)) < 1e7  # 26004 reads better than 2.6e+04
    return f"{number:.0f}" if whole else f"{number + 0:.{digits}g}"  # adding 0 turns -0 into 0


def range_text(array: Array) -> str:
    return ptr("between clauses", ", ").join(range_notes(array))


def range_notes(array: Array) -> list[str]:
    if array.dtype.kind == "U":
        return []
    finite = array[np.isfinite(array)]
    if finite.size == 0:
        return []
    low, high, mean = finite.min(), finite.max(), finite.mean(dtype="float64")
    return [
        tr("{low} to {high}", low=number_text(low, 3), high=number_text(high, 3)),
        tr("mean {mean}", mean=number_text(mean, 3)),
    ]


def trouble_text(array: Array) -> str:
    if array.dtype.kind == "U":
        return ""
    counts = {
        translatable("{count:,} NaN"): np.isnan(array).sum(),
        translatable("{count:,} infinite"): np.isinf(array).sum(),
    }
    return listed(tr(words, count=count) for words, count in counts.items() if count)


def dtype_text(dtype: np.dtype[Any]) -> str:
    """NumPy calls text `<U7` or `|S7`, by its length."""
    return "string" if dtype.kind in "US" else str(dtype)
