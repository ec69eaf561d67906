"""Finds picture files, and decodes them into arrays with Pillow."""

import io
import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from teachflow.core.arguments import several, whole_number
from teachflow.core.errors import UsageError
from teachflow.files.reading import PICTURE, FileError, parsing, quoted, read_file

# Pillow's name for each format that is read, none of which holds a program, and its files' endings.
_FORMATS = {
    "JPEG": ".jpg .jpeg .jpe .jfif .jif .pjpeg .pjp .mpo",
    "PNG": ".png .apng",
    "BMP": ".bmp .dib",
    "GIF": ".gif",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "PPM": ".ppm .pgm .pbm .pnm .pfm",
    "JPEG2000": ".jp2 .j2k .j2c .jpc .jpf .jpx",
    "AVIF": ".avif",
    "HEIF": ".heic .heif",  # with a plug-in. Without it a phone's photos are refused, not skipped
    "QOI": ".qoi",
    "SGI": ".sgi",
    "PCX": ".pcx",
    "DIB": "",  # these two have no signature, so they are tried last
    "TGA": ".tga",
}
SUFFIXES = tuple(" ".join(_FORMATS.values()).split())
LONGEST_SIDE = 16_384
_BITS, _PHOTOMETRIC, _WHITE_IS_ZERO = 258, 262, 0  # of TIFF's tags


def decode(data: bytes) -> Any:
    """Red, green and blue, uint8 (height, width, 3), from a grey or see-through picture too."""
    return to_rgb(opened(data))


def opened(data: bytes) -> Image.Image:
    """The picture, of which only the header has been read."""
    Image.init()
    formats = [name for name in _FORMATS if name in Image.OPEN]
    try:
        return Image.open(io.BytesIO(data), formats=formats)
    except UnidentifiedImageError:
        raise ValueError("it does not start as a JPEG, a PNG or the like does") from None


def to_rgb(picture: Image.Image) -> Any:
    """A Pillow image of any mode as uint8 (height, width, 3)."""
    if picture.mode.startswith(("I", "F")):  # Pillow would turn all above 255 white
        return np.dstack([_top_bytes(picture)] * 3)
    if "transparency" in picture.info:
        picture = picture.convert("RGBA")
    return np.array(picture.convert("RGB"))


def _top_bytes(picture: Image.Image) -> Any:
    """Of a deep grey picture. Pillow stretches all to 16 bits, but leaves a TIFF as it is."""
    if not picture.mode.startswith("I;16") and (picture.format, picture.mode) != ("PPM", "I"):
        raise ValueError(
            "its pixels are floats, or signed or 32-bit integers, which do not say what is white. "
            "Save it with 8 or 16 unsigned bits"
        )
    tags = getattr(picture, "tag_v2", {})
    grey = (np.asarray(picture) >> (tags.get(_BITS, [16])[0] - 8)).astype(np.uint8)
    return 255 - grey if tags.get(_PHOTOMETRIC) == _WHITE_IS_ZERO else grey


def decode_file(path: Path, data: bytes | None = None) -> Any:
    """`data` is the file's bytes, if they have been read already."""
    with parsing(path, "a picture"):
        return decode(read_file(path, PICTURE) if data is None else data)


def entries(folder: Path) -> list[Path]:
    """What a folder holds, by name, without what an operating system or Jupyter hides there."""
    try:
        found = sorted(folder.iterdir(), key=lambda path: path.name)
    except OSError as error:
        raise FileError(f"Cannot read the folder {quoted(folder)}: {error.strerror}.") from None
    return [path for path in found if not path.name.startswith((".", "__MACOSX"))]


def class_folders(folder: Path, suffixes: tuple[str, ...]) -> dict[str, list[Path]]:
    """The name of each folder in this one, and the pictures in it at any depth."""
    return {path.name: files_in(path, suffixes) for path in entries(folder) if path.is_dir()}


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    found = []
    for path in entries(folder):
        if path.name.lower().endswith(suffixes):
            found.append(path)
        elif path.is_dir() and not path.is_symlink():  # a link might lead round in a circle
            found += files_in(path, suffixes)
    return found


def listed(folder: Path, name: str) -> Path:
    """The file that a list names. It may have Windows' slashes, and be `a.JPG` for `a.jpg`."""
    relative = PureWindowsPath(name)
    if relative.anchor or ".." in relative.parts or not relative.name:
        raise FileError(
            f"A list or an annotation names {quoted(name)}, which is not inside {quoted(folder)}.",
            "Make each name a path that starts from that folder.",
        )
    path = folder.joinpath(*relative.parts)
    endings = (path.suffix, path.suffix.upper(), path.suffix.lower())
    return next(filter(os.path.isfile, map(path.with_suffix, endings)), path)


def pixel_counts(name: str, value: Any, counts: Sequence[int], least: int = 1) -> list[int]:
    """An argument such as a size or a padding, which has one of these `counts` of numbers."""
    listed = [whole_number(name, one, least) for one in several(name, value, counts)]
    if max(listed) > LONGEST_SIDE:
        raise UsageError(f"{name} is {value}.", f"Keep it within {LONGEST_SIDE:,} pixels.")
    return listed


def height_and_width(size: Any) -> tuple[int, int]:
    sides = pixel_counts("size", size, (1, 2))
    return sides[0], sides[-1]
