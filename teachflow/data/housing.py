"""Reads the Boston housing table: 506 rows of 14 numbers, with spaces between."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.files.streams import PIECE, opened, read_up_to

_ROWS, _COLUMNS = 506, 14


def read_housing(path: Path) -> Any:
    """float64 (506, 14): thirteen features of a district, then the price of its houses."""
    with opened(path, "the original housing.data") as stream:
        data = read_up_to(stream, PIECE)
        if len(data) == PIECE:
            raise ValueError(f"it is far too long for {_ROWS} rows")
        lines = enumerate(data.decode("utf-8-sig").splitlines(), 1)
        # Some copies wrap each row over two lines, so only the total counts.
        numbers = [_number(word, line) for line, text in lines for word in text.split()]
        if len(numbers) != _ROWS * _COLUMNS:
            raise ValueError(f"it has {len(numbers):,} numbers, not {_ROWS} rows of {_COLUMNS}")
    return np.array(numbers).reshape(_ROWS, _COLUMNS)


def _number(word: str, line: int) -> float:
    try:
        number = float(word)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError(
            f"line {line} has {word[:24]!r}, where only numbers such as 6.575 belong, with spaces "
            "between them and no header"
        )
    return number
