"""MNIST and CIFAR, whose files pack thousands of small pictures and are read whole."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.data import cifar, idx
from teachflow.data.files import find
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._files import FolderDataset
from teachflow.files.reading import FileError, quoted


class PackedDataset(FolderDataset):
    _files: ClassVar[dict[str, list[str]]]  # of each usage, in the order of MindSpore's "all"
    _labels: ClassVar = {"label": 10}  # their columns, and how many classes each has

    def __init__(
        self,
        dataset_dir: Any,
        usage: str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: None = None,
    ) -> None:
        usage = one_of("usage", usage or "all", ["train", "test", "all"])
        with self._opening(dataset_dir, False, cache=cache) as folder:
            # Tutorials keep each split in a folder of its own, so "all" is whichever are there.
            there = [s for s, names in self._files.items() if any(find(folder, n) for n in names)]
            splits = (there or ["train"]) if usage == "all" else [usage]
            files = [self._found(folder, self._files[split]) for split in splits]
            parts = [part for paths in files for part in self._unpacked(paths)]
        images, *labels = map(np.concatenate, zip(*parts))
        table = {name: values.astype(np.uint32) for name, values in zip(self._labels, labels)}
        sampling = num_samples, shuffle, sampler, num_shards, shard_id
        self._slice_rows({"image": images.transpose(0, 2, 3, 1), **table}, *sampling)

    def _found(self, folder: Path, names: list[str]) -> list[Path]:
        return [_needed(folder, name) for name in names]

    def _unpacked(self, paths: list[Path]) -> list[Sequence[Any]]:
        """For each file of pictures: those, with their channels first, and then their labels."""
        return [cifar.read_binary_batch(path, *self._labels.values()) for path in paths]


class MnistDataset(PackedDataset):
    """Rows of `image`, uint8 [28, 28, 1], and `label`, uint32."""

    _holds = (
        "train-images-idx3-ubyte and train-labels-idx1-ubyte, or the two that start with t10k, "
        "or all four, gzipped or not"
    )
    _files: ClassVar = {split: idx.file_names(split) for split in ("test", "train")}

    def _unpacked(self, paths: list[Path]) -> list[Sequence[Any]]:
        images, labels = idx.read_mnist(*paths)
        return [(images[:, None], labels)]


class FashionMnistDataset(MnistDataset):
    """Pictures of clothes, in the files and the columns of MNIST."""


class Cifar10Dataset(PackedDataset):
    """Rows of `image`, uint8 [32, 32, 3], and `label`, uint32."""

    _holds = "the binary version: any of data_batch_1.bin to data_batch_5.bin and test_batch.bin"
    _files: ClassVar = {
        "train": [f"data_batch_{number}.bin" for number in range(1, 6)],
        "test": ["test_batch.bin"],
    }

    def _found(self, folder: Path, names: list[str]) -> list[Path]:
        """As in MindSpore, the batches that are there."""
        return super()._found(folder, [name for name in names if find(folder, name)] or names)


class Cifar100Dataset(PackedDataset):
    """Rows of `image`, uint8 [32, 32, 3], and `coarse_label` and `fine_label`, uint32."""

    _holds = "the binary version: train.bin, or test.bin, or both"
    _files: ClassVar = {"test": ["test.bin"], "train": ["train.bin"]}
    _labels: ClassVar = {"coarse_label": 20, "fine_label": 100}


def _needed(folder: Path, name: str) -> Path:
    if path := find(folder, name):
        return path
    raise FileError(f"There is no file {quoted(folder / name.removesuffix('.gz'))}.")


__all__ = ["Cifar10Dataset", "Cifar100Dataset", "FashionMnistDataset", "MnistDataset"]
publish(globals())
