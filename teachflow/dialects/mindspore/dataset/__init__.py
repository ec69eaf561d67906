"""mindspore.dataset: rows of named columns, on the stages of `teachflow/data`.

Start with `_dataset.py`.
"""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import config, vision
from teachflow.dialects.mindspore.dataset._dataset import Dataset
from teachflow.dialects.mindspore.dataset._dataset import zip_datasets as zip
from teachflow.dialects.mindspore.dataset._files_packed import (
    Cifar10Dataset,
    Cifar100Dataset,
    FashionMnistDataset,
    MnistDataset,
)
from teachflow.dialects.mindspore.dataset._sampling import RandomSampler, SequentialSampler, Shuffle
from teachflow.dialects.mindspore.dataset._sources import GeneratorDataset, NumpySlicesDataset

__all__ = [
    "Cifar10Dataset",
    "Cifar100Dataset",
    "Dataset",
    "FashionMnistDataset",
    "GeneratorDataset",
    "MnistDataset",
    "NumpySlicesDataset",
    "RandomSampler",
    "SequentialSampler",
    "Shuffle",
    "config",
    "vision",
    "zip",
]  # fmt: skip
publish(globals())
