"""How are MNIST and CIFAR read? A file packs thousands of small pictures, so it is read whole."""

from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.data import cifar, idx
from teachflow.data.files import find
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._files import FolderDataset
from teachflow.dialects.mindspore.dataset._rows import Row
from teachflow.files.reading import FileError, quoted


class PackedDataset(FolderDataset):
    _files: dict[str, list[str]]  # of each usage, in the order of MindSpore's "all"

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
        with self._opening(dataset_dir, cache=cache) as folder:
            parts = [self._unpacked(folder, name) for name in self._names(folder, usage)]
        table = {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}

        def read(number: int) -> Row:
            return {column: values[number, ...] for column, values in table.items()}

        sampling = num_samples, shuffle, sampler, num_shards, shard_id
        self._number_rows(list(table), len(table["image"]), read, *sampling)

    def _names(self, folder: Path, usage: str) -> list[str]:
        """Tutorials keep each split in a folder of its own, so "all" is whichever are there."""
        if usage != "all":
            return self._files[usage]
        there = [names for names in self._files.values() if self._started(folder, names)]
        return [name for names in there or [self._files["train"]] for name in names]

    def _started(self, folder: Path, names: list[str]) -> bool:
        return any(find(folder, name) for name in names)

    def _unpacked(self, folder: Path, name: str) -> Row:
        raise NotImplementedError


class MnistDataset(PackedDataset):
    """Rows of `image`, uint8 [28, 28, 1], and `label`, uint32."""

    _holds = (
        "train-images-idx3-ubyte and train-labels-idx1-ubyte, or the two that start with t10k, "
        "or all four, gzipped or not"
    )
    _files = {"test": ["t10k"], "train": ["train"]}  # noqa: RUF012

    def _started(self, folder: Path, names: list[str]) -> bool:
        return super()._started(folder, _idx_pair(folder, *names))

    def _unpacked(self, folder: Path, name: str) -> Row:
        images, labels = idx.read_mnist(*(_needed(folder, n) for n in _idx_pair(folder, name)))
        return {"image": images[..., None], "label": labels.astype(np.uint32)}


class FashionMnistDataset(MnistDataset):
    """Pictures of clothes, in the files and the columns of MNIST."""


class Cifar10Dataset(PackedDataset):
    """Rows of `image`, uint8 [32, 32, 3], and `label`, uint32."""

    _holds = "the binary version: data_batch_1.bin to data_batch_5.bin, or test_batch.bin, or both"
    _files = {  # noqa: RUF012
        "train": [f"data_batch_{number}.bin" for number in range(1, 6)],
        "test": ["test_batch.bin"],
    }

    def _unpacked(self, folder: Path, name: str) -> Row:
        images, labels = cifar.read_binary_batch(_needed(folder, name), 10)
        return {"image": images.transpose(0, 2, 3, 1), "label": labels.astype(np.uint32)}


class Cifar100Dataset(PackedDataset):
    """Rows of `image`, uint8 [32, 32, 3], and `coarse_label` and `fine_label`, uint32."""

    _holds = "the binary version: train.bin, or test.bin, or both"
    _files = {"test": ["test.bin"], "train": ["train.bin"]}  # noqa: RUF012

    def _unpacked(self, folder: Path, name: str) -> Row:
        images, coarse, fine = cifar.read_binary_labelled(_needed(folder, name), [20, 100])
        labels = {"coarse_label": coarse.astype(np.uint32), "fine_label": fine.astype(np.uint32)}
        return {"image": images.transpose(0, 2, 3, 1), **labels}


def _idx_pair(folder: Path, split: str) -> list[str]:
    """Some unpackers restore the names that MNIST's author used, with a dot before `idx`."""
    names = [f"{split}-images-idx3-ubyte", f"{split}-labels-idx1-ubyte"]
    dotted = [name.replace("-idx", ".idx") for name in names]
    return [other if find(folder, other) else name for name, other in zip(names, dotted)]


def _needed(folder: Path, name: str) -> Path:
    if path := find(folder, name):
        return path
    raise FileError(f"There is no file {quoted(folder / name)}.")


__all__ = [
    "Cifar10Dataset",
    "Cifar100Dataset",
    "FashionMnistDataset",
    "MnistDataset",
    "PackedDataset",
]  # fmt: skip
publish(globals())
