"""Reads the IDX files of MNIST and Fashion-MNIST: a short header, then one byte a number.

The header is the bytes 0, 0, 8 and the number of axes, then each axis's size, big end first.
"""

import math
import struct
from pathlib import Path
from typing import IO, Any

import numpy as np

from teachflow.files.reading import DATA, FileError, quoted
from teachflow.files.streams import opened, read_up_to

_BYTES = 8  # the format's code for unsigned bytes
_CLASSES = 10


def file_names(split: str) -> list[str]:
    """Of the "train" or "test" pictures, and of their labels."""
    stem = "train" if split == "train" else "t10k"
    return [f"{stem}-images-idx3-ubyte.gz", f"{stem}-labels-idx1-ubyte.gz"]


def read_mnist(images_path: Path, labels_path: Path) -> tuple[Any, Any]:
    """Pictures, uint8 (n, 28, 28), and the class of each, uint8 (n,)."""
    with opened(images_path, "an IDX file of pictures") as stream:
        images = _items(stream, (28, 28))
    with opened(labels_path, "an IDX file of labels") as stream:
        labels = _items(stream, ())
        if (labels >= _CLASSES).any():
            raise ValueError(f"{labels.max()} is no class from 0 to {_CLASSES - 1}")
    if len(images) != len(labels):
        raise FileError(
            f"{quoted(images_path)} has {len(images)} pictures, but {quoted(labels_path.name)} "
            f"has {len(labels)} labels.",
            "Take both files from the same split of the same data set.",
        )
    return images, labels


def _items(stream: IO[bytes], item: tuple[int, ...]) -> Any:
    """A uint8 array of shape (count, *item)."""
    rank = 1 + len(item)
    header = stream.read(4 + 4 * rank)
    if len(header) < 4 + 4 * rank or header[:4] != bytes([0, 0, _BYTES, rank]):
        raise ValueError("it does not start with the header of one")
    shape = struct.unpack(f">{rank}I", header[4:])
    if shape[1:] != item:
        raise ValueError(f"its items are {list(shape[1:])}, not {list(item)}")
    size = math.prod(shape)
    if size > DATA.size:
        raise ValueError(f"its header promises {size:,} bytes, and teachflow reads at most {DATA}")
    data = read_up_to(stream, size + 1)  # reaching the end makes gzip test its checksum
    if len(data) != size:
        found = "more" if len(data) > size else f"only {len(data):,}"
        raise ValueError(f"its header promises {size:,} bytes, but it has {found}")
    return np.frombuffer(data, np.uint8).reshape(shape)
