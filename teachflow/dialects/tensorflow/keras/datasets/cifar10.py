"""Photographs, uint8 [n, 32, 32, 3], and their classes, uint8 [n, 1]."""

from typing import Any

from teachflow.data.cifar import read_archive
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached

_SHA256 = "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce"
_NAMES = [
    "cifar-10-batches-py-target_archive",  # in Keras 3
    "cifar-10-batches-py.tar.gz",  # in Keras 2
    "cifar-10-python.tar.gz",
]


def load_data() -> Any:
    path = cached("cifar-10-python.tar.gz", _SHA256, *_NAMES)
    splits = (read_archive(path, 10, split, by_name=True) for split in ("train", "test"))
    return tuple((images.transpose(0, 2, 3, 1), labels[:, None]) for images, labels in splits)


__all__ = ["load_data"]
publish(globals())
