"""VOC and COCO, whose rows are a picture and arrays with a row for each object in it."""

from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of
from teachflow.data import annotations
from teachflow.data.annotations import VocObject
from teachflow.data.pictures import listed
from teachflow.dialects.mindspore._names import publish
from teachflow.dialects.mindspore.dataset._files import FolderDataset, class_ids
from teachflow.dialects.mindspore.dataset._rows import Row
from teachflow.files.reading import FileError, quoted, to_path

_VOC_LISTS = {"Segmentation": "Segmentation", "Detection": "Main"}
_COCO_COLUMNS = {
    "Detection": ["bbox", "category_id", "iscrowd"],
    "Stuff": ["segmentation", "iscrowd"],
    "Panoptic": ["bbox", "category_id", "iscrowd", "area"],
    "Keypoint": ["keypoints", "num_keypoints"],
    "Captioning": ["captions"],
}


class VOCDataset(FolderDataset):
    """Rows of `image`, and either `target` or else `bbox`, `label`, `difficult` and `truncate`.

    A box is (left, top, width, height). Detection leaves out the pictures that have no object.
    """

    _holds = (
        "JPEGImages/NAME.jpg; for Detection, Annotations/NAME.xml and ImageSets/Main/USAGE.txt; "
        "for Segmentation, SegmentationClass/NAME.png and ImageSets/Segmentation/USAGE.txt"
    )

    def __init__(
        self,
        dataset_dir: Any,
        task: str = "Segmentation",
        usage: str = "train",
        class_indexing: dict[str, int] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: None = None,
        extra_metadata: bool = False,
        decrypt: None = None,
    ) -> None:
        lists = _VOC_LISTS[one_of("task", task, _VOC_LISTS)]
        refused = {"cache": cache, "extra_metadata": extra_metadata, "decrypt": decrypt}
        if task == "Segmentation":
            refused["class_indexing"] = bool(class_indexing)
        with self._opening(dataset_dir, decode, **refused) as folder:
            names = annotations.read_voc_list(listed(folder / "ImageSets" / lists, f"{usage}.txt"))
            found = self._detections(folder, names, class_indexing) if lists == "Main" else []

        def segmented(number: int) -> Row:
            image = self._listed(folder / "JPEGImages", f"{names[number]}.jpg")
            target = self._listed(folder / "SegmentationClass", f"{names[number]}.png")
            return {"image": image, "target": target}

        def detected(number: int) -> Row:
            name, objects = found[number]
            return {"image": self._listed(folder / "JPEGImages", f"{name}.jpg"), **objects}

        sampling = num_samples, shuffle, sampler, num_shards, shard_id
        if found:
            self._number_rows(["image", *found[0][1]], len(found), detected, *sampling)
        else:
            self._number_rows(["image", "target"], len(names), segmented, *sampling)

    def _detections(self, folder: Path, names: list[str], wanted: Any) -> list[tuple[str, Row]]:
        notes = folder / "Annotations"
        every = [annotations.read_voc_objects(listed(notes, f"{n}.xml")) for n in names]
        ids = self._class_ids = class_ids(wanted, {one.name for some in every for one in some})
        kept = [[one for one in some if one.name in ids] for some in every]
        if not any(kept):
            raise FileError(f"No file in {quoted(notes)} has an object of the classes asked for.")
        return [(name, _voc_columns(some, ids)) for name, some in zip(names, kept) if some]


def _voc_columns(objects: list[VocObject], ids: dict[str, int]) -> Row:
    boxes = np.array([one.box for one in objects], np.float32)
    boxes[:, 2:] -= boxes[:, :2]
    return {
        "bbox": boxes,
        "label": np.array([[ids[one.name]] for one in objects], np.uint32),
        "difficult": np.array([[one.difficult] for one in objects], np.uint32),
        "truncate": np.array([[one.truncated] for one in objects], np.uint32),
    }


class CocoDataset(FolderDataset):
    """Rows of `image` and the task's columns. Pictures that have no annotation are left out."""

    _holds = (
        "the pictures. annotation_file is JSON, with `images` (id, file_name), `annotations` "
        "(image_id and the task's fields) and `categories` (id, name)"
    )

    def __init__(
        self,
        dataset_dir: Any,
        annotation_file: Any,
        task: str = "Detection",
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | None = None,
        decode: bool = False,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: None = None,
        extra_metadata: bool = False,
        decrypt: None = None,
    ) -> None:
        columns = _COCO_COLUMNS[one_of("task", task, _COCO_COLUMNS)]
        refused = {"cache": cache, "extra_metadata": extra_metadata, "decrypt": decrypt}
        with (
            self._opening(dataset_dir, decode, **refused) as folder,
            annotations.reading_coco(to_path(annotation_file), f"a COCO file for {task}") as coco,
        ):
            facts = ["id", "isthing"] if task == "Panoptic" else ["id"]
            self._class_ids = {one["name"]: [one[f] for f in facts] for one in coco.categories}
            found = []
            for name, notes in coco.pictures:
                if task == "Panoptic":
                    notes = [segment for note in notes for segment in note["segments_info"]]
                if notes:
                    found.append(
                        (name, {column: _coco_column(column, notes) for column in columns})
                    )
            if not found:
                raise ValueError("it has no annotation")

        def read(number: int) -> Row:
            name, objects = found[number]
            return {"image": self._listed(folder, name), **objects}

        sampling = num_samples, shuffle, sampler, num_shards, shard_id
        self._number_rows(["image", *columns], len(found), read, *sampling)


def _coco_column(column: str, notes: list[dict[str, Any]]) -> Any:
    if column == "captions":
        return np.array([[str(note["caption"])] for note in notes])
    values = [note[column] for note in notes]
    if column == "segmentation":  # outlines, or the run lengths of a mask; -1 fills the short ones
        rows = [
            row for one in values for row in ([one["counts"]] if isinstance(one, dict) else one)
        ]
        width = max(map(len, rows), default=0)
        values = [row + [-1] * (width - len(row)) for row in rows]
    if column == "bbox" and any(np.shape(box) != (4,) for box in values):
        raise ValueError("a bbox is not four numbers")
    array = np.array(values, np.float64)
    if not np.isfinite(array).all():
        raise ValueError(f"a value of {column} is no number")
    if column in ("bbox", "keypoints", "segmentation"):
        return array.astype(np.float32)
    if array.min() < 0 or array.max() >= 2**32:
        raise ValueError(f"a value of {column} is negative or too large")
    return array.astype(np.uint32).reshape(len(notes), 1)


__all__ = ["CocoDataset", "VOCDataset"]
publish(globals())
