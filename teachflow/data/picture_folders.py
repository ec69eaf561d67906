"""Reads a folder that has a folder of pictures for each class, into arrays of one size."""

import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps
from tqdm.auto import tqdm

from teachflow.core.arguments import one_of
from teachflow.data import pictures
from teachflow.files.reading import PICTURE, FileError, in_memory, parsing, quoted, read_file
from teachflow_kernels.arrays import Array

MOST_BYTES = 4 * 10**9  # of all the pictures once they are resized: one for each number
_LAYOUT = "Name the folder that has a folder for each class: cat/1.jpg, dog/1.jpg and so on."


def read_folder(
    folder: Path, size: Any, channels: int, classes: list[str] | None
) -> tuple[Array, Array, list[str]]:
    """uint8 [n, channels, height, width], their labels, and the `classes` if none are given."""
    shape = (one_of("channels", channels, (1, 3)), *pictures.height_and_width(size))
    found = _class_files(folder)
    if classes is None:
        are_numbers = all(name.isdecimal() for name in found)  # then 10 comes after 9
        classes = sorted(found, key=int) if are_numbers else sorted(found)
    labels = {name: label for label, name in enumerate(classes)}
    if unknown := [name for name in found if name not in labels]:
        raise FileError(
            f"{quoted(folder / unknown[0])} is no class of the Dataset given as like.",
            "Name it as in the training folder, or move it away.",
        )
    files = [(path, labels[name]) for name in classes for path in found.get(name, [])]
    if len(files) * np.prod(shape) > MOST_BYTES:
        raise FileError(
            f"{len(files):,} pictures of {list(shape)} are more than the "
            f"{MOST_BYTES / 10**9:g} GB that from_picture_folder keeps in memory.",
            "Use a smaller size, or fewer pictures.",
        )
    with in_memory(folder):
        pixels = np.empty((len(files), *shape), np.uint8)
    with tqdm(files, "reading", unit=" pictures", leave=False, delay=1, disable=None) as progress:
        for number, (path, _) in enumerate(progress):
            with parsing(path, "a picture"):
                pixels[number] = _as_seen(read_file(path, PICTURE), *shape)
    return pixels, np.array([label for _, label in files], np.int64), classes


def _class_files(folder: Path) -> dict[str, list[Path]]:
    listed = pictures.class_folders(folder, pictures.SUFFIXES)
    # macOS writes an accent in a name as a character of its own.
    found = {unicodedata.normalize("NFC", name): files for name, files in listed.items() if files}
    if not found:
        raise FileError(f"No folder in {quoted(folder)} has a picture.", _LAYOUT)
    for name, files in found.items():
        is_no_class = len(found) == 1 or name.lower().startswith(("train", "训练"))
        if is_no_class and all(path.parent.parent != folder for path in files):
            raise FileError(
                f"{quoted(folder / name)} holds only folders, so it is probably not a class.",
                _LAYOUT,
            )
    return found


def _as_seen(data: bytes, channels: int, height: int, width: int) -> Array:
    """As a viewer shows it: upright, and on white where it is transparent."""
    picture = pictures.opened(data)
    picture.draft(
        None, (2 * max(height, width),) * 2
    )  # a large JPEG can decode smaller, and faster
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(("I", "F")):
        picture = Image.fromarray(pictures.to_rgb(picture))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    picture = picture.convert("RGB").convert("RGB" if channels == 3 else "L")
    resized = picture.resize((width, height), Image.Resampling.BILINEAR)
    return np.atleast_3d(np.asarray(resized)).transpose(2, 0, 1)
