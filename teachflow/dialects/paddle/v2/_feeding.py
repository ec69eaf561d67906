"""Turns a list of samples into arrays. Each data layer takes one column of it.

Sequences are laid end to end, with no padding: [[2, 3], [5]] becomes [2, 3, 5] and lengths [2, 1].
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from teachflow.core.arguments import brief
from teachflow.core.errors import OutOfRangeError, ShapeError, UsageError, WrongTypeError
from teachflow.dialects.paddle.v2._graph import Layer


class Feeder:
    def __init__(self, layers: Sequence[Layer], feeding: Any) -> None:
        data = [layer for layer in layers if layer.kind == "data"]
        self._columns = _columns(data, feeding)
        self._paired = [
            (layer.parents[0].sequence, other.sequence)
            for layer in layers
            for other in layer.parents[1 : layer.aligned]
            if other.sequence != layer.parents[0].sequence
        ]

    def __call__(self, batch: Any) -> tuple[dict[str, Any], int]:
        """The feed for a batch, and how many samples it has."""
        samples = list(batch) if isinstance(batch, Iterable) else []
        if not samples:
            raise UsageError(f"A batch is a list of one or more samples, not {batch!r:.40}.")
        feed = {}
        for layer, column in self._columns.items():
            items = [_entry(sample, column, layer) for sample in samples]
            if layer.sequence:
                items = [_tokens(sequence, layer) for sequence in items]
                feed[f"{layer.name}.lengths"] = np.array([len(x) for x in items], "int64")
                items = [token for sequence in items for token in sequence]
            if layer.sparse:
                feed |= _sparse([_listed(item, layer) for item in items], layer)
            else:
                feed[layer.name] = (_ids if layer.is_id else _vectors)(items, layer)
        for first, second in self._paired:
            for a, b in zip(feed[f"{first}.lengths"], feed[f"{second}.lengths"]):
                if a != b:
                    raise ShapeError(
                        f"A sample has {a} tokens for {first!r}, but {b} for {second!r}.",
                        "They go token by token. For a language model: (ids[:-1], ids[1:]).",
                    )
        return feed, len(samples)


def _columns(data: list[Layer], feeding: Any) -> dict[Layer, int]:
    names = [layer.name for layer in data]
    if isinstance(feeding, list | tuple | None):
        feeding = {name: column for column, name in enumerate(feeding or names)}
    for name in names:
        if not isinstance(feeding, Mapping) or not isinstance(feeding.get(name), Integral):
            raise UsageError(
                f"feeding does not say which column of a sample goes to {name!r}.",
                f"Write, for example, feeding={ {name: i for i, name in enumerate(names)} }.",
            )
    return {layer: feeding[layer.name] for layer in data}


_BATCHES = "Each sample is a tuple, with an entry for each data layer. paddle.batch groups them."


def _entry(sample: Any, column: int, layer: Layer) -> Any:
    try:
        return sample[column]
    except (TypeError, LookupError):
        problem = f"{layer.name!r} reads entry {column} of each sample, but one is {brief(sample)}."
        raise UsageError(problem, _BATCHES) from None


def _listed(entry: Any, layer: Layer) -> list[Any]:
    if isinstance(entry, str) or not isinstance(entry, Iterable):
        raise WrongTypeError(f"{layer.name!r} takes a list, but got {brief(entry)}.", _BATCHES)
    return list(entry)


def _tokens(sequence: Any, layer: Layer) -> list[Any]:
    if not (tokens := _listed(sequence, layer)):
        raise UsageError(f"{layer.name!r} got an empty sequence.", "Leave that sample out.")
    return tokens


def _ids(items: list[Any], layer: Layer) -> Any:
    array = _numbers(items, 1, "iub")
    if array is None:
        raise WrongTypeError(
            f"{layer.name!r} takes whole numbers, but got {brief(_first_bad(items, 1, 'iub'))}.",
            "Look each word or class up in a dictionary, and feed its id: for a one-hot row, its "
            "argmax. To predict a quantity, use dense_vector and square_error_cost.",
        )
    outside = array[(array < 0) | (array >= layer.size)]
    if outside.size:
        raise OutOfRangeError(
            f"{layer.name!r} takes ids from 0 to {layer.size - 1}, but got {outside[0]}.",
            "Give its data type the size of the dictionary that made these ids.",
        )
    return array.ravel().astype("int64")


def _vectors(items: list[Any], layer: Layer) -> Any:
    items = [list(x) if isinstance(x, Iterator) else x for x in items]  # Python 2's map gave a list
    array = _numbers(items, layer.size, "iubf")
    if array is None:
        bad = _first_bad(items, layer.size, "iubf")
        count = f", which has {np.size(bad)}" if isinstance(bad, np.ndarray) else ""
        raise ShapeError(
            f"{layer.name!r} takes {layer.size} numbers at a time, but got {brief(bad)}{count}.",
            _BATCHES,
        )
    return array.astype("float32")


def _sparse(rows: list[list[Any]], layer: Layer) -> dict[str, Any]:
    """The feed of `SparseRows`."""
    entries, counts = [entry for row in rows for entry in row], list(map(len, rows))
    values = np.ones(len(entries), "float32")
    if entries and layer.sparse == "float":
        if (pairs := _numbers(entries, 2, "iubf")) is None:
            bad = brief(_first_bad(entries, 2, "iubf"))
            raise WrongTypeError(f"{layer.name!r} takes (position, value) pairs, not {bad}.")
        entries, values[:] = [position for position, _ in entries], pairs[:, 1]
    columns = _ids(entries, layer) if entries else np.zeros(0, "int64")
    return {
        f"{layer.name}.counts": np.array(counts, "int64"),
        f"{layer.name}.positions": np.stack([np.repeat(range(len(rows)), counts), columns], 1),
        f"{layer.name}.values": values,
    }


def _numbers(items: list[Any], width: int, kinds: str) -> Any:
    """(items, width), or None if they are not so many numbers of these kinds."""
    try:
        array = np.array(items).reshape(len(items), width)
    except ValueError:
        return None
    return array if array.dtype.kind in kinds else None


def _first_bad(items: list[Any], width: int, kinds: str) -> Any:
    return next((item for item in items if _numbers([item], width, kinds) is None), items)
