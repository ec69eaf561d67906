"""Reads CIFAR's batches of 32 × 32 pictures, each stored as all its red, then green, then blue.

Its "Python version" is a tar of pickles, which we read in memory and without running their code.
Its "binary version" has a file for each batch. Both readers give pictures, uint8 (n, 3, 32, 32),
and the class of each, uint8 (n,).
"""

import math
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from teachflow.files import pickles
from teachflow.files.archives import members
from teachflow.files.reading import Limit, parsing
from teachflow.files.streams import opened, read_up_to

_PICTURE = (3, 32, 32)
_PIXELS = math.prod(_PICTURE)
_LIMIT = Limit(400 * 10**6, "a CIFAR file")  # twice the whole of either data set
_BATCHES = {
    (10, "train"): [f"data_batch_{number}" for number in range(1, 6)],
    (10, "test"): ["test_batch"],
    (100, "train"): ["train"],
    (100, "test"): ["test"],
}


def read_archive(path: Path, classes: int, split: str, by_name: bool = False) -> tuple[Any, Any]:
    """The "train" or "test" pictures of the Python version, in the order of the tar or by name."""
    wanted, kind = _BATCHES[classes, split], f"the Python version of CIFAR-{classes}"
    with parsing(path, kind):
        found = members(path, kind, lambda name: PurePosixPath(name).name in wanted, _LIMIT)
        batches = {PurePosixPath(name).name: _unpickled(data, classes) for name, data in found}
        if missing := [name for name in wanted if name not in batches]:
            raise ValueError(f"it lacks {', '.join(missing)}")
    images, labels = zip(*(batches[name] for name in (wanted if by_name else batches)))
    return np.concatenate(images), np.concatenate(labels)


def _unpickled(data: bytes, classes: int) -> tuple[Any, Any]:
    batch = pickles.loads(data)
    pairs = batch.items() if isinstance(batch, dict) else ()
    fields = {key.decode() if isinstance(key, bytes) else key: value for key, value in pairs}
    pixels, labels = fields.get("data"), fields.get("labels" if classes == 10 else "fine_labels")
    if (
        not isinstance(pixels, np.ndarray)
        or pixels.dtype != "uint8"
        or pixels.shape[1:] != (_PIXELS,)
    ):
        raise ValueError("a batch holds no pictures of 32 × 32 in colour")
    if not isinstance(labels, list) or len(labels) != len(pixels):
        raise ValueError("a batch has not one label for each picture")
    return pixels.reshape(-1, *_PICTURE), _labels(labels, classes)


def read_binary_batch(path: Path, *classes: int) -> list[Any]:
    """A file such as data_batch_1.bin: its pictures, and then each of the labels before them.

    `classes` says how many values each label can take: 10, or 20 and 100.
    """
    before = len(classes)
    with opened(path, f"a binary batch of CIFAR-{classes[-1]}", _LIMIT) as stream:
        data = read_up_to(stream, _LIMIT.size + 1)
        if not data or len(data) % (before + _PIXELS):
            raise ValueError(f"it does not divide into records of {before + _PIXELS:,} bytes")
        records = np.frombuffer(data, np.uint8).reshape(-1, before + _PIXELS)
        labels = [_labels(column.tolist(), most) for column, most in zip(records.T, classes)]
        return [records[:, before:].reshape(-1, *_PICTURE), *labels]


def _labels(labels: list[Any], classes: int) -> Any:
    if not all(isinstance(label, int | np.integer) and 0 <= label < classes for label in labels):
        raise ValueError(f"a label is no class from 0 to {classes - 1}")
    return np.array(labels, np.uint8)
