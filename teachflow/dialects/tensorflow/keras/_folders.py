"""Datasets from a folder that has a folder for each class, and from windows of a time series."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.arguments import one_of, whole_number
from teachflow.core.errors import UsageError
from teachflow.data import pictures
from teachflow.dialects.tensorflow import image, io
from teachflow.dialects.tensorflow._elementwise import minimum
from teachflow.dialects.tensorflow._selecting import gather
from teachflow.dialects.tensorflow._shaping import shape
from teachflow.dialects.tensorflow._tensor import unwrap, wrap
from teachflow.dialects.tensorflow.data import Dataset
from teachflow.dialects.tensorflow.keras._tensors import generator
from teachflow.files.reading import FileError, quoted, to_path

CHANNELS = {"grayscale": 1, "rgb": 3, "rgba": 4}
PICTURE_ENDINGS = ".bmp", ".gif", ".jpeg", ".jpg", ".png"


def class_files(
    directory: Any, endings: tuple[str, ...], names: Any = None
) -> dict[str, list[Path]]:
    found = pictures.class_folders(to_path(directory), endings)
    if absent := [name for name in names or () if name not in found]:
        raise FileError(f"{quoted(directory)} has no folder {absent[0]!r}.")
    return {name: found[name] for name in names or found}


def image_dataset_from_directory(
    directory: Any,
    labels: Any = "inferred",
    label_mode: str | None = "int",
    class_names: Any = None,
    color_mode: str = "rgb",
    batch_size: int | None = 32,
    image_size: Any = (256, 256),
    shuffle: bool = True,
    seed: int | None = None,
    validation_split: float | None = None,
    subset: str | None = None,
    interpolation: str = "bilinear",
    *,
    crop_to_aspect_ratio: bool = False,
    smart_resize: bool = False,
) -> Any:
    """Batches of pictures, as floats from 0 to 255, and their labels."""
    channels = CHANNELS[one_of("color_mode", color_mode, CHANNELS)]
    size = (image_size,) * 2 if isinstance(image_size, int) else image_size

    def read(path: Any) -> Any:
        pixels = image.decode_image(io.read_file(path), channels, expand_animations=False)
        if crop_to_aspect_ratio or smart_resize:  # which was its name in Keras 2
            height, width = shape(pixels)[0], shape(pixels)[1]
            kept = (
                minimum(height, width * size[0] // size[1]),
                minimum(width, height * size[1] // size[0]),
            )
            pixels = image.resize_with_crop_or_pad(pixels, *kept)
        pixels = image.resize(pixels, size, interpolation)
        pixels.set_shape((*size, channels))
        return pixels

    found = _indexed(directory, PICTURE_ENDINGS, labels, label_mode, class_names)
    return _split(*found, read, batch_size, shuffle, seed, validation_split, subset)


def text_dataset_from_directory(
    directory: Any,
    labels: Any = "inferred",
    label_mode: str | None = "int",
    class_names: Any = None,
    batch_size: int | None = 32,
    *,
    shuffle: bool = True,
    seed: int | None = None,
    validation_split: float | None = None,
    subset: str | None = None,
) -> Any:
    """Batches of the contents of .txt files, and their labels."""
    found = _indexed(directory, (".txt",), labels, label_mode, class_names)
    return _split(*found, io.read_file, batch_size, shuffle, seed, validation_split, subset)


def _indexed(
    directory: Any, endings: Any, labels: Any, mode: Any, names: Any
) -> tuple[Any, Any, Any]:
    """The files, their labels, and the names of the classes."""
    is_inferred = isinstance(labels, str) and mode is not None
    if is_inferred:
        found = class_files(directory, endings, names)
        paths, names = [path for paths in found.values() for path in paths], list(found)
        labels = [number for number, paths in enumerate(found.values()) for _ in paths]
    else:
        paths = pictures.files_in(to_path(directory), endings)
        labels = None if mode is None else labels
        names = None if labels is None else list(map(str, sorted(set(labels))))
    print(f"Found {len(paths)} files" + (f" belonging to {len(names)} classes." if names else "."))
    if not paths or len(paths) != len(paths if labels is None else labels):
        fix = f"It needs a folder for each class, of files that end in {' or '.join(endings)}."
        raise FileError(f"{quoted(directory)} has no such files, or not one for each label.", fix)
    if labels is not None:
        labels, mode = (
            np.array(labels, "int32"),
            one_of("label_mode", mode, ["int", "binary", "categorical"]),
        )
        if mode == "binary" and len(names) != 2:
            raise UsageError(f"label_mode='binary' is for 2 classes, but there are {len(names)}.")
        labels = np.eye(len(names), dtype="float32")[labels] if mode == "categorical" else labels
        labels = labels[:, None].astype("float32") if mode == "binary" else labels
    return np.array(list(map(str, paths)), object), labels, names


def _split(
    paths: Any, labels: Any, names: Any, read: Callable[[Any], Any],
    size: int | None, shuffle: bool, seed: int | None, fraction: float | None, subset: str | None,
) -> Any:  # fmt: skip
    if bool(fraction) != bool(subset) or (fraction and shuffle and seed is None):
        fix = "Without one seed for both, the two parts would share files."
        raise UsageError("validation_split, subset and seed are given together.", fix)
    seed = int(generator().integers(10**6)) if seed is None else seed
    order = (
        np.random.RandomState(seed).permutation(len(paths)) if shuffle else np.arange(len(paths))
    )
    cut = len(order) - int((fraction or 0) * len(order))
    parts = {"training": order[:cut], "validation": order[cut:]}
    chosen = parts if subset == "both" else [one_of("subset", subset or "training", parts)]
    datasets = []
    for name in chosen:
        rows = parts[name]
        print(f"Using {len(rows)} files for {name}.") if subset else None
        dataset = Dataset.from_tensor_slices(
            paths[rows] if labels is None else (paths[rows], labels[rows])
        )
        if shuffle and (subset != "both" or name == "training"):
            dataset = dataset.shuffle(size * 8 if size else 1024, seed)
        dataset = dataset.map(read if labels is None else lambda path, label: (read(path), label))
        datasets.append((dataset.batch(size) if size else dataset).prefetch(1))
        vars(datasets[-1]).update(class_names=names, file_paths=list(paths[rows]))
    return datasets if subset == "both" else datasets[0]


def timeseries_dataset_from_array(
    data: Any,
    targets: Any,
    sequence_length: int,
    sequence_stride: int = 1,
    sampling_rate: int = 1,
    batch_size: int | None = 128,
    shuffle: bool = False,
    seed: int | None = None,
    start_index: int | None = None,
    end_index: int | None = None,
) -> Any:
    """Windows of `data`. The one that starts at i has the target `targets[i]`."""
    span = slice(start_index, end_index)
    series = [wrap(unwrap(np.asarray(x)[span])) for x in (data, targets) if x is not None]
    steps = np.arange(whole_number("sequence_length", sequence_length)) * sampling_rate
    count = min(len(series[0]) - steps[-1], len(series[-1]))
    starts = np.arange(0, count, whole_number("sequence_stride", sequence_stride))
    dataset = Dataset.from_tensor_slices(starts)
    dataset = dataset.shuffle(len(starts) or 1, seed) if shuffle else dataset

    def windows(start: Any) -> Any:
        x = gather(series[0], start[..., None] + steps)
        return x if targets is None else (x, gather(series[1], start))

    return (dataset.batch(batch_size) if batch_size else dataset).map(windows)
