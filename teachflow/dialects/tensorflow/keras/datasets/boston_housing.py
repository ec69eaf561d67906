"""Districts of Boston in the 1970s, float64 [n, 13], and their median prices of a house."""

from typing import Any

import numpy as np

from teachflow.core.arguments import non_negative
from teachflow.dialects.tensorflow._names import publish
from teachflow.dialects.tensorflow.keras._cache import cached
from teachflow.files.archives import read_npz

_SHA256 = "f553886a1f8d56431e820c5b82552d9d95cfcb96d1e678153f8839538947dff5"


def load_data(path: Any = "boston_housing.npz", test_split: float = 0.2, seed: int = 113) -> Any:
    x, y = read_npz(cached("boston_housing.npz", _SHA256, path), "Keras's housing data", "x", "y")
    cut = int(len(x) * (1 - non_negative("test_split", test_split, below=1)))
    parts = np.split(np.random.RandomState(seed).permutation(len(x)), [cut])
    return tuple((x[rows], y[rows]) for rows in parts)


__all__ = ["load_data"]
publish(globals())
