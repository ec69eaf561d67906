"""The text of a tensor's `repr`. `print` shows NumPy's instead."""

from typing import Any

from teachflow.graphs.nests import leaves

_EDGE = 3  # a longer axis of a matrix shows this many items at each end
_DECIMALS = {2: 4, 4: 8, 8: 8}  # by the bytes in a float


def value_text(array: Any) -> str:
    """What follows `value=`."""
    if not array.ndim:
        return f" {float(array):g}" if array.dtype.kind == "f" else f" {array[()]}"
    if not array.size:
        return "\n" if array.ndim > 1 else " "
    texts = _texts(array)
    width = max(map(len, leaves(texts)))
    if array.ndim > 1:
        return "\n" + _nested(texts, width, 1)
    per_line = 12 if array.dtype.kind == "f" else 24
    items = [text.rjust(width) for text in texts]
    lines = [", ".join(items[at : at + per_line]) for at in range(0, len(items), per_line)]
    return " [" + ", \n ".join(lines) + "]"


def _texts(array: Any, shorten: bool = False) -> Any:
    """Nested lists of the numbers' texts, with None where some are left out."""
    if not array.ndim:
        if array.dtype.kind == "f":
            decimals = _DECIMALS[array.dtype.itemsize]
            return f"{float(array): .{decimals}e}".rjust(decimals + 7)
        return str(array).rjust(5 if array.dtype.kind == "b" else 0)
    shorten = shorten or array.ndim > 1
    rows = [*array[:_EDGE], None, *array[-_EDGE:]] if shorten and len(array) > 2 * _EDGE else array
    return [None if row is None else _texts(row, shorten) for row in rows]


def _nested(texts: Any, width: int, depth: int) -> str:
    if isinstance(texts[0], str):
        row = ", ".join("..." if text is None else text.rjust(width) for text in texts)
        return f"[{row.replace(', ...,', ' ...')}]"
    rows = ["..." if part is None else _nested(part, width, depth + 1) + "," for part in texts]
    return "[" + ("\n" + " " * depth).join(rows).removesuffix(",") + "]"
