"""Small real data sets that come with teachflow. Nothing is downloaded.

>>> x, y = diabetes("train")
>>> x.shape, y.shape
((353, 10), (353, 1))

Each folder in `bundled/` holds the licence and the credit of its data.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.data.idx import file_names, read_mnist
from teachflow.text.corpus import read_corpus
from teachflow_widgets.translation import figure_label

__all__ = [
    "DIABETES_FEATURES", "FASHION_MNIST_CLASSES", "Samples", "austen", "diabetes", "fashion_mnist",
    "penguins_csv", "tang_couplets",
]  # fmt: skip

_BUNDLED = Path(__file__).parent / "bundled"
_SPLITS = "train", "test"
_DIABETES_TRAINING_ROWS = 353

DIABETES_FEATURES = ("age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")
FASHION_MNIST_CLASSES = (
    figure_label("T-shirt/top"),
    figure_label("Trouser"),
    figure_label("Pullover"),
    figure_label("Dress"),
    figure_label("Coat"),
    figure_label("Sandal"),
    figure_label("Shirt"),
    figure_label("Sneaker"),
    figure_label("Bag"),
    figure_label("Ankle boot"),
)


class Samples(NamedTuple):
    """A row of `x` for each sample, and what to predict from it in the same row of `y`."""

    x: Any
    y: Any


def diabetes(split: str = "train", standardize: bool = True) -> Samples:
    """Ten measurements of a patient, float32 [n, 10], and the disease a year later, [n, 1].

    353 patients are for training and 89 for testing. Standardizing gives each measurement mean 0
    and spread 1 among the training patients. From Efron, Hastie, Johnstone and Tibshirani (2004).
    """
    one_of("split", split, _SPLITS)
    table = np.loadtxt(_BUNDLED / "diabetes" / "diabetes.csv", delimiter=",", skiprows=1)
    x, y = table[:, :-1], table[:, -1:]
    train, test = slice(_DIABETES_TRAINING_ROWS), slice(_DIABETES_TRAINING_ROWS, None)
    if standardize:
        x = (x - x[train].mean(axis=0)) / x[train].std(axis=0)
    rows = train if split == "train" else test
    return Samples(x[rows].astype("float32"), y[rows].astype("float32"))


def fashion_mnist(split: str = "train") -> Samples:
    """Grey pictures of clothes, float32 [n, 1, 28, 28] in [0, 1], and their classes, int64 [n, 1].

    These are the first 3,000 training and 500 test pictures of Xiao, Rasul and Vollgraf (2017).
    `FASHION_MNIST_CLASSES` names the classes.
    """
    one_of("split", split, _SPLITS)
    images, labels = read_mnist(*(_BUNDLED / "fashion_mnist" / name for name in file_names(split)))
    return Samples(images[:, None].astype("float32") / 255, labels[:, None].astype("int64"))


def penguins_csv() -> Path:
    """The path of a table for `Dataset.from_csv`: 344 penguins of 3 species, with some gaps.

    From Gorman, Williams and Fraser (2014), as published by Horst, Hill and Gorman.
    """
    return _BUNDLED / "penguins" / "penguins.csv"


def tang_couplets(split: str = "train") -> list[list[str]]:
    """Couplets of Tang poems, each a list of 12 characters: five, a comma, five and a full stop.

    17,036 are for training, and 1,892 from other poems for testing. They come from the collection
    chinese-poetry, in simplified characters, and use only its 2,000 commonest.
    """
    one_of("split", split, _SPLITS)
    return read_corpus(_BUNDLED / "tang_couplets" / f"{split}.txt")


def austen(split: str = "train") -> list[list[str]]:
    """Sentences of Pride and Prejudice and Persuasion, each a list of 4 to 50 words and marks.

    10,875 are for training, and 882 from other chapters for testing. They come from Julia Silge's
    janeaustenr, in lower case and without quotation marks.
    """
    one_of("split", split, _SPLITS)
    return read_corpus(_BUNDLED / "austen" / f"{split}.txt")
