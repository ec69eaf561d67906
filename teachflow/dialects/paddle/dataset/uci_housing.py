"""Readers of Boston's house prices: 13 scaled features, float64 [13], and a price, [1]."""

from typing import Any

import numpy as np

from teachflow.data.housing import read_housing
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader

__all__ = ["feature_names", "test", "train"]

URL = "http://paddlemodels.bj.bcebos.com/uci_housing/housing.data"
MD5 = "d4accdce7a25600298819f8e28e8d593"
feature_names = [
    "CRIM", "ZN", "INDUS", "CHAS", "NOX", "RM", "AGE", "DIS", "RAD", "TAX", "PTRATIO", "B", "LSTAT",
]  # fmt: skip
_TRAINING_ROWS = 404  # 80%


def train() -> Reader:
    return _reader(slice(_TRAINING_ROWS))


def test() -> Reader:
    return _reader(slice(_TRAINING_ROWS, None))


def _reader(rows: slice) -> Reader:
    instead = "teachflow.datasets.diabetes(), with 10 features where this has 13"
    table = read_housing(*cached("uci_housing", {URL: MD5}, instead))
    features, prices = _scaled(table[:, :-1])[rows], table[rows, -1:]
    return lambda: zip(features.copy(), prices.copy())


def _scaled(features: Any) -> Any:
    """As in Paddle, the test rows count towards the mean and the range too."""
    return (features - features.mean(axis=0)) / np.ptp(features, axis=0)


publish(globals())
