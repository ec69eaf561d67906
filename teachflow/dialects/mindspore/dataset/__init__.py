"""mindspore.dataset: rows of named columns, on the stages of `teachflow/data`.

Start with `_dataset.py`.
"""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import config, text, transforms, vision
from teachflow.dialects.mindspore.dataset._batching import BatchInfo
from teachflow.dialects.mindspore.dataset._dataset import Dataset
from teachflow.dialects.mindspore.dataset._dataset import zip_datasets as zip
from teachflow.dialects.mindspore.dataset._files_objects import CocoDataset, VOCDataset
from teachflow.dialects.mindspore.dataset._files_packed import (
    Cifar10Dataset,
    Cifar100Dataset,
    FashionMnistDataset,
    MnistDataset,
)
from teachflow.dialects.mindspore.dataset._files_pictures import CelebADataset, ImageFolderDataset
from teachflow.dialects.mindspore.dataset._lines import TextFileDataset
from teachflow.dialects.mindspore.dataset._sampling import (
    DistributedSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
    Shuffle,
    SubsetRandomSampler,
    SubsetSampler,
    WeightedRandomSampler,
)
from teachflow.dialects.mindspore.dataset._sources import GeneratorDataset, NumpySlicesDataset

__all__ = [
    "BatchInfo",
    "CelebADataset",
    "Cifar10Dataset",
    "Cifar100Dataset",
    "CocoDataset",
    "Dataset",
    "DistributedSampler",
    "FashionMnistDataset",
    "GeneratorDataset",
    "ImageFolderDataset",
    "MnistDataset",
    "NumpySlicesDataset",
    "RandomSampler",
    "Sampler",
    "SequentialSampler",
    "Shuffle",
    "SubsetRandomSampler",
    "SubsetSampler",
    "TextFileDataset",
    "VOCDataset",
    "WeightedRandomSampler",
    "config",
    "text",
    "transforms",
    "vision",
    "zip",
]  # fmt: skip
publish(globals())
