"""Describes an element of a pipeline: its shape, its value, and perhaps its picture.

An element is any nest of tuples, lists and dicts, around arrays, numbers, text and other things.
"""

from itertools import islice
from typing import Any

import numpy as np

from teachflow.data.pipeline import Declared
from teachflow_kernels.arrays import TEXT
from teachflow_kernels.text import unpack
from teachflow_widgets.markup import shape_text
from teachflow_widgets.numbers import dtype_text, number_text
from teachflow_widgets.translation import ptr, tr

MOST_LINES, MOST_NUMBERS = 4, 6
MOST_ON_A_CHIP = 13  # characters
FLAT_PICTURES = {784: (28, 28), 3072: (3, 32, 32)}  # as readers give MNIST and CIFAR


def shape_lines(value: Any) -> list[str]:
    """A line for each part of an element."""
    lines = _shape_lines(value)
    if len(lines) > MOST_LINES:
        return [
            *lines[: MOST_LINES - 1],
            ptr("parts of an element", "and {count} more", count=len(lines) - MOST_LINES + 1),
        ]
    return lines


def _shape_lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{key}: {line}" for key, part in value.items() for line in _shape_lines(part)]
    if isinstance(value, tuple):
        return [line for part in value for line in _shape_lines(part)]
    if isinstance(value, list) and value:
        first = _shape_lines(value[0])
        if len(first) == 1:
            return [tr("list of {count} × {item}", count=len(value), item=first[0])]
        return [tr("list of {count}, each:", count=len(value)), *first]
    if isinstance(value, np.ndarray | np.generic):
        dtype = "string" if value.dtype == TEXT else dtype_text(value.dtype)
        return [f"{shape_text(value.shape)} {dtype}"]
    if isinstance(value, Declared):  # its words are English, as errors use them too
        words = value.words.replace("any shape,", tr("any shape,"))
        inner = words.removeprefix("dataset of ")
        return [words if inner == words else tr("dataset of {element}", element=inner)]
    return [type(value).__name__]


def value_text(value: Any, depth: int = 0) -> str:
    """The start of the value, on one line."""
    value = _plain(value)
    if isinstance(value, np.ndarray) and value.ndim > 1 and value.size > MOST_NUMBERS**2:
        return tr("{shape} array", shape=shape_text(value.shape))
    if isinstance(value, dict):
        parts = [f"{k}: {value_text(v, depth + 1)}" for k, v in islice(value.items(), MOST_NUMBERS)]
        return f"{{{', '.join(parts)}}}"
    if isinstance(value, np.ndarray | list | tuple):
        shown = [value_text(part, depth + 1) for part in value[: max(MOST_NUMBERS - depth, 0)]]
        inside = ", ".join(shown + ["…"] * (len(shown) < len(value)))
        return (f"({inside})" if isinstance(value, tuple) else f"[{inside}]")[:200]
    if isinstance(value, str | bytes):
        return repr(value[:40]) + "…" * (len(value) > 40)
    is_number = isinstance(value, int | float | np.generic | None)
    return number_text(value, 3) if is_number else type(value).__name__.lstrip("_")


def short_text(value: Any) -> str:
    """The value as it fits on a chip: one word, or a few numbers or letters. Else nothing."""
    parts = [_plain(part) for part in _leaves(value)]
    if len(parts) == 1 and isinstance(parts[0], str | bytes):
        word = _word(parts[0][:32])
        return word if len(word) <= 7 else word[:6] + "…"
    is_row = len(parts) == 1 and isinstance(parts[0], np.ndarray | list)
    items = parts[0][:MOST_ON_A_CHIP] if is_row else parts
    if not all(isinstance(item, int | float | np.generic | str | bytes) for item in items):
        return ""
    words = f"[{' '.join(map(_word, items))}]" if is_row else ",".join(map(_word, items))
    return words if len(words) <= MOST_ON_A_CHIP else ""


def _word(item: Any) -> str:
    return item.decode(errors="replace") if isinstance(item, bytes) else number_text(item, 3)


def picture_in(value: Any) -> Any:
    """The element's first part that looks like a picture, with its channels last; or None."""
    for part in _leaves(value):
        if type(part).__module__.startswith("PIL."):
            part = np.asarray(
                part if part.mode[0] in "IF" else part.convert("RGB")
            )  # it would clip
        if not isinstance(part, np.ndarray) or part.dtype.kind not in "biuf":
            continue
        if part.ndim == 1:
            part = part.reshape(FLAT_PICTURES.get(part.size, -1))
        if part.ndim == 3 and (part.shape[2] not in (1, 3, 4) or len(part) < 4):
            part = part.transpose(1, 2, 0)
        if part.ndim == 3 and part.shape[2] == 1:
            part = part[..., 0]
        if part.ndim > 1 and part.shape[2:] in [(), (3,), (4,)] and min(part.shape[:2]) >= 4:
            return part
    return None


def member(batch: Any, number: int, size: int) -> Any:
    """One sample's share of a batch, or None if it can no longer be told from the others'."""
    if isinstance(batch, dict | tuple):
        parts = [member(part, number, size) for part in _leaves(batch)]
        return tuple(part for part in parts if part is not None) or None
    has_rows = isinstance(batch, list) or (isinstance(batch, np.ndarray) and batch.ndim > 0)
    return batch[number] if has_rows and len(batch) == size else None


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict | tuple):
        parts = value.values() if isinstance(value, dict) else value
        return [leaf for part in parts for leaf in _leaves(part)]
    return [value]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype == TEXT:
        value = unpack(value)
    return value[()] if isinstance(value, np.ndarray) and value.ndim == 0 else value
