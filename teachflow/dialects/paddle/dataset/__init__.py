"""Paddle's data sets. `common.py` finds their files, or downloads them."""

from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset import (
    cifar,
    common,
    conll05,
    flowers,
    image,
    imdb,
    imikolov,
    mnist,
    movielens,
    uci_housing,
    wmt14,
    wmt16,
)

__all__ = [
    "cifar", "common", "conll05", "flowers", "image", "imdb", "imikolov", "mnist", "movielens",
    "uci_housing", "wmt14", "wmt16",
]  # fmt: skip
publish(globals())
