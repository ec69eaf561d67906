"""Reads what is in each picture: VOC's XML, COCO's JSON, and CelebA's table of text."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np

from teachflow.files.reading import DATA, FileError, parsing, quoted, read_file
from teachflow.text.decoding import read_text


class VocObject(NamedTuple):
    name: str
    box: tuple[float, float, float, float]  # left, top, right, bottom
    difficult: bool
    truncated: bool


def read_voc_list(path: Path) -> list[str]:
    """The names of the pictures in a split, without their endings."""
    with parsing(path, "a list of pictures"):
        names = [line for _, line in _lines(path)]
        if not names:
            raise ValueError("it is empty")
    return names


def read_voc_objects(path: Path) -> list[VocObject]:
    with parsing(path, "a VOC annotation"):
        root = _xml(path)
        if root.tag != "annotation":
            raise ValueError(f"it starts with <{root.tag}>, not <annotation>")
        return [_voc_object(element) for element in root.findall("object")]


def _xml(path: Path) -> ElementTree.Element:
    data = read_file(path, DATA)
    try:
        return ElementTree.fromstring(data)
    except ElementTree.ParseError:
        if b"\0" not in data:  # the parser reads UTF-16 itself
            read_text(path)  # if the encoding is the cause, this error says so
        raise
    except (ValueError, LookupError):  # it names an encoding, such as GB2312, that the parser lacks
        declaration = data.partition(b">")[0].decode("latin1")[:80]
        raise FileError(
            f"{quoted(path)} starts with {declaration}>, and teachflow cannot read that encoding.",
            'Save the file again as UTF-8, and write encoding="UTF-8" in its first line.',
        ) from None


def _voc_object(element: ElementTree.Element) -> VocObject:
    def text(tag: str, default: str = "") -> str:
        if found := element.findtext(tag, "").strip() or default:
            return found
        raise ValueError(f"an object has no <{tag}>")

    left, top, right, bottom = (
        float(text(f"bndbox/{e}")) for e in ("xmin", "ymin", "xmax", "ymax")
    )
    if not (-math.inf < left <= right < math.inf and -math.inf < top <= bottom < math.inf):
        raise ValueError(f"a box runs from ({left:g}, {top:g}) to ({right:g}, {bottom:g})")
    difficult, truncated = (bool(int(text(tag, "0"))) for tag in ("difficult", "truncated"))
    return VocObject(text("name"), (left, top, right, bottom), difficult, truncated)


class Coco(NamedTuple):
    pictures: list[tuple[str, list[dict[str, Any]]]]  # each file's name, and the notes about it
    categories: list[dict[str, Any]]


@contextmanager
def reading_coco(path: Path, kind: str) -> Iterator[Coco]:
    """Which fields a note needs depends on the task. One that is missed is blamed on the file."""
    with parsing(path, kind):
        try:
            whole = _json(path)
            pictures: dict[Any, tuple[str, list[dict[str, Any]]]] = {
                image["id"]: (str(image["file_name"]), []) for image in whole["images"]
            }
            if len(pictures) < len(whole["images"]):
                raise ValueError("two images have the same id")
            for note in whole["annotations"]:
                if note["image_id"] not in pictures:
                    raise ValueError(f"an annotation's image_id, {note['image_id']}, is no image's")
                pictures[note["image_id"]][1].append(note)
            yield Coco(list(pictures.values()), whole.get("categories", []))
        except KeyError as error:
            raise ValueError(f"it lacks a field {error}") from None


def _json(path: Path) -> Any:
    try:
        return json.loads(read_file(path, DATA))  # which reads UTF-16 too
    except UnicodeDecodeError:
        return json.loads(read_text(path))  # whose error names the line


def read_celeba_attributes(path: Path) -> tuple[list[str], Any]:
    """Each picture's file name, and whether it has each attribute, bool (pictures, attributes)."""
    with parsing(path, "a list of CelebA's attributes"):
        lines = _lines(path)
        if len(lines) < 3 or not lines[0][1].isdecimal():
            raise ValueError("it does not start with a count, the attributes' names and a picture")
        count, width = int(lines[0][1]), len(lines[1][1].split())
        names, marks = [], bytearray()
        for number, line in lines[2:]:
            name, *signs = line.split()
            if len(signs) != width or not {"1", "-1", "0"}.issuperset(signs):
                raise ValueError(f"line {number} is not a name and then {width} times 1 or -1")
            names.append(name)
            marks += bytes(sign == "1" for sign in signs)
        if len(names) != count:
            raise ValueError(
                f"its first line promises {count:,} pictures, but it has {len(names):,}"
            )
    return names, np.frombuffer(marks, bool).reshape(count, width)


def read_celeba_splits(path: Path, names: list[str]) -> list[int]:
    """For each of these pictures: 0 if it is for training, 1 for validation, and 2 for testing."""
    with parsing(path, "a list of CelebA's splits"):
        splits = {}
        for number, line in _lines(path):
            name, *split = line.split()
            if split not in (["0"], ["1"], ["2"]):
                raise ValueError(f"line {number} is not a name and then 0, 1 or 2")
            splits[name] = int(split[0])
        if missing := [name for name in names if name not in splits]:
            raise ValueError(f"it lacks {quoted(missing[0])}")
    return [splits[name] for name in names]


def _lines(path: Path) -> list[tuple[int, str]]:
    """Those that are not blank, with their numbers."""
    lines = map(str.strip, read_text(path).splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if line]
