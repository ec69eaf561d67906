"""mindspore.dataset: rows of named columns, on the stages of `teachflow/data`.

Start with `_dataset.py`.
"""

from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset import config
from teachflow.dialects.mindspore.dataset._dataset import Dataset
from teachflow.dialects.mindspore.dataset._dataset import zip_datasets as zip
from teachflow.dialects.mindspore.dataset._sampling import RandomSampler, SequentialSampler, Shuffle
from teachflow.dialects.mindspore.dataset._sources import GeneratorDataset, NumpySlicesDataset

__all__ = [
    "Dataset", "GeneratorDataset", "NumpySlicesDataset", "RandomSampler", "SequentialSampler",
    "Shuffle", "config", "zip",
]  # fmt: skip
publish(globals())
