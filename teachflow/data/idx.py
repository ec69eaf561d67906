"""How are MNIST and Fashion-MNIST stored? As IDX files: a short header, then one byte a number.

The header is the bytes 0, 0, 8 and the number of axes, then each axis's size, big end first.
"""

import math
import struct
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.data.files import opened, read_up_to, refusal

_BYTES = 8  # the format's code for unsigned bytes
_CLASSES = 10


def read_idx(path: Path, item: tuple[int, ...], kind: str) -> Any:
    """A uint8 array of shape (count, *item). `kind` says what it should hold, for a refusal."""
    rank = 1 + len(item)
    with opened(path, kind) as stream:
        header = stream.read(4 + 4 * rank)
        if len(header) < 4 + 4 * rank or header[:4] != bytes([0, 0, _BYTES, rank]):
            raise refusal(path, kind, "it does not start as such a file does")
        shape = struct.unpack(f">{rank}I", header[4:])
        if shape[1:] != item:
            raise refusal(path, kind, f"its items are {list(shape[1:])}, not {list(item)}")
        size = math.prod(shape)
        data = read_up_to(stream, size + 1)  # reaching the end makes gzip test its checksum
    if len(data) != size:
        found = "more" if len(data) > size else f"only {len(data):,}"
        raise refusal(path, kind, f"its header promises {size:,} bytes, but it has {found}")
    return np.frombuffer(data, np.uint8).reshape(shape)


def read_mnist(images_path: Path, labels_path: Path) -> tuple[Any, Any]:
    """Pictures, uint8 (n, 28, 28), and the class of each, uint8 (n,)."""
    images = read_idx(images_path, (28, 28), "IDX pictures")
    labels = read_idx(labels_path, (), "IDX labels")
    if (labels >= _CLASSES).any():
        raise refusal(labels_path, "IDX labels", f"{labels.max()} is no class from 0 to 9")
    if len(images) != len(labels):
        raise UsageError(
            f"{images_path} has {len(images)} pictures, but {labels_path.name} has "
            f"{len(labels)} labels.",
            "Take both files from the same split of the same data set.",
        )
    return images, labels
