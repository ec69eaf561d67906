"""Handwritten digits, uint8 [n, 28, 28], and their values, uint8 [n]."""

from typing import Any

from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached
from teachflow.files.archives import read_npz

_SHA256 = "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1"


def load_data(path: Any = "mnist.npz") -> Any:
    file = cached("mnist.npz", _SHA256, path)
    arrays = read_npz(file, "Keras's MNIST", "x_train", "y_train", "x_test", "y_test")
    return tuple(arrays[:2]), tuple(arrays[2:])


__all__ = ["load_data"]
publish(globals())
