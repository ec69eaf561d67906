"""Readers of MNIST, whose sample is a digit's picture, float32 [784] in [-1, 1], and its value."""

import numpy as np

from teachflow.data.datasets import fashion_mnist
from teachflow.data.idx import file_names, read_mnist
from teachflow.dialects.paddle._names import publish
from teachflow.dialects.paddle.dataset.common import cached
from teachflow.dialects.paddle.reader import Reader
from teachflow.dialects.surface import note_quirk

__all__ = ["test", "train"]

URL_PREFIX = "https://dataset.bj.bcebos.com/mnist/"
_MD5 = {  # of the pictures, and of the labels
    "train": ["f68b3c2dcbeaaa9fbdd348bbdeb94873", "d53e105ee54ea40749a09fcbcd1e9432"],
    "test": ["9fb629c4189551a2d022fa330f9573f3", "ec29112dd5afa0611ce80d1b7f02629c"],
}


def train() -> Reader:
    return _reader("train")


def test() -> Reader:
    return _reader("test")


def _reader(split: str) -> Reader:
    instead = "teachflow.datasets.fashion_mnist(), clothes of the same size"
    urls = [URL_PREFIX + name for name in file_names(split)]
    paths = cached("mnist", dict(zip(urls, _MD5[split])), instead)
    images, labels = read_mnist(*paths)
    clothes = fashion_mnist(split).y[:, 0]  # its files have the same names as MNIST's
    if np.array_equal(labels[: len(clothes)], clothes):
        note_quirk(f"The files in {paths[0].parent} are Fashion-MNIST: clothes, not digits.")
    return lambda: (
        (image.ravel().astype("float32") / 255 * 2 - 1, int(label))
        for image, label in zip(images, labels)
    )


publish(globals())
