"""Readers of CIFAR, whose sample is a photograph, float32 [3072] in [0, 1], and its class."""

import itertools
from collections.abc import Iterator
from typing import Any

from teachflow.data.cifar import read_archive
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader

__all__ = ["test10", "test100", "train10", "train100"]

_SITE = "https://dataset.bj.bcebos.com/cifar"
CIFAR10_URL, CIFAR10_MD5 = f"{_SITE}/cifar-10-python.tar.gz", "c58f30108f718f92721af3b95e74349a"
CIFAR100_URL, CIFAR100_MD5 = f"{_SITE}/cifar-100-python.tar.gz", "eb9058c3a382ffc7106e4002c42a8d85"


def train10(cycle: bool = False) -> Reader:
    """With `cycle`, an epoch never ends."""
    return _reader(10, "train", cycle)


def test10(cycle: bool = False) -> Reader:
    return _reader(10, "test", cycle)


def train100() -> Reader:
    return _reader(100, "train")


def test100() -> Reader:
    return _reader(100, "test")


def _reader(classes: int, split: str, cycle: bool = False) -> Reader:
    instead = "teachflow.datasets.fashion_mnist(), grey pictures of shape [1, 28, 28]"
    file = {CIFAR10_URL: CIFAR10_MD5} if classes == 10 else {CIFAR100_URL: CIFAR100_MD5}
    [path] = cached("cifar", file, instead)
    images, labels = read_archive(path, classes, split)

    def samples() -> Iterator[tuple[Any, int]]:
        rows = range(len(images))
        for row in itertools.cycle(rows) if cycle else rows:
            yield images[row].ravel().astype("float32") / 255, int(labels[row])

    return samples


publish(globals())
