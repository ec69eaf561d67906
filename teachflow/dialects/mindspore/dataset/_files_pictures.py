"""Folders of pictures, whose labels are read at once and each picture when it is needed."""

from typing import Any

import numpy as np

from teachflow.core.arguments import one_of, strings
from teachflow.data import annotations, pictures
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._files import FolderDataset, class_ids
from teachflow.dialects.mindspore.dataset._rows import Row
from teachflow.files.reading import FileError, quoted

_CELEBA_SPLITS = ["train", "valid", "test"]


class ImageFolderDataset(FolderDataset):
    """Rows of `image` and `label`, int32. The classes are numbered in the order of their names."""

    _holds = "a folder for each class, with its pictures inside: cat/1.jpg, dog/1.jpg and so on"

    def __init__(
        self,
        dataset_dir: Any,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        sampler: Any = None,
        extensions: list[str] | None = None,
        class_indexing: dict[str, int] | None = None,
        decode: bool = False,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: None = None,
        decrypt: None = None,
    ) -> None:
        suffixes = _suffixes(extensions)
        with self._opening(dataset_dir, decode, cache=cache, decrypt=decrypt) as folder:
            classes = pictures.class_folders(folder, suffixes)
            ids = class_ids(class_indexing, classes)
            if missing := [name for name in ids if name not in classes]:
                raise FileError(
                    f"class_indexing names a missing folder, {quoted(folder / missing[0])}."
                )
            files = [(path, ids[name]) for name in classes if name in ids for path in classes[name]]
            if not files:
                raise FileError(
                    f"No folder in {quoted(folder)} has a file that ends in {' '.join(suffixes)}."
                )
        self._class_ids, self._classes = ids, len(ids)

        def read(number: int) -> Row:
            path, label = files[number]
            return {"image": self._picture(path), "label": np.array(label, np.int32)}

        sampling = num_samples, shuffle, sampler, num_shards, shard_id
        self._number_rows(["image", "label"], len(files), read, *sampling)


class CelebADataset(FolderDataset):
    """Rows of `image` and `attr`: a uint32 1 or 0 for each attribute."""

    _holds = (
        "list_attr_celeba.txt, the pictures that it lists (perhaps in img_align_celeba/) and, "
        "for a usage other than 'all', list_eval_partition.txt"
    )

    def __init__(
        self,
        dataset_dir: Any,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        usage: str = "all",
        sampler: Any = None,
        decode: bool = False,
        extensions: list[str] | None = None,
        num_samples: int | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: None = None,
        decrypt: None = None,
    ) -> None:
        suffixes = _suffixes(extensions)
        one_of("usage", usage, [*_CELEBA_SPLITS, "all"])
        with self._opening(dataset_dir, decode, cache=cache, decrypt=decrypt) as folder:
            names, marks = annotations.read_celeba_attributes(folder / "list_attr_celeba.txt")
            kept = [
                n
                for n, name in enumerate(names)
                if not extensions or name.lower().endswith(suffixes)
            ]
            if usage != "all":
                splits = annotations.read_celeba_splits(folder / "list_eval_partition.txt", names)
                kept = [number for number in kept if _CELEBA_SPLITS[splits[number]] == usage]
            if not kept:
                raise FileError(
                    f"{quoted(folder)} has no picture for this usage and these extensions."
                )
        unpacked = folder / "img_align_celeba"
        home = unpacked if unpacked.is_dir() and not (folder / names[0]).exists() else folder

        def read(number: int) -> Row:
            line = kept[number]
            return {"image": self._listed(home, names[line]), "attr": marks[line].astype(np.uint32)}

        sampling = num_samples, shuffle, sampler, num_shards, shard_id
        self._number_rows(["image", "attr"], len(kept), read, *sampling)


def _suffixes(extensions: Any) -> tuple[str, ...]:
    given = strings("extensions", extensions or pictures.SUFFIXES, "Give a list: ['.jpg'].")
    return tuple(map(str.lower, given))


__all__ = ["CelebADataset", "ImageFolderDataset"]
publish(globals())
