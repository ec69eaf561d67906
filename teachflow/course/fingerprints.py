"""Tells whether a file is still as teachflow wrote it, from a record kept in its folder."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from teachflow.core.errors import TeachflowError
from teachflow.course import notebooks
from teachflow.files.reading import DATA, read_file


def fingerprint(path: Path) -> str:
    """It is "" if the file cannot be read."""
    try:
        return fingerprint_of(path.name, read_file(path, DATA))
    except TeachflowError:
        return ""


def fingerprint_of(name: str, content: bytes) -> str:
    """A hash of a file's text. Students' folders hold these: never change it.

    Outputs, metadata and line endings do not count. Nor do empty cells, since running a notebook's
    last cell adds one.
    """
    try:
        if name.endswith(".ipynb"):
            cells = notebooks.parse(content)["cells"]
            texts = [(cell["cell_type"], cell["source"]) for cell in cells]
        else:
            texts = [("file", content.decode("utf-8-sig"))]
    except UnicodeDecodeError:
        return hashlib.sha256(content).hexdigest()[:20]
    lines = [[kind, *text.rstrip().splitlines()] for kind, text in texts if text.strip()]
    return hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:20]


def read_record(path: Path) -> dict[str, str]:
    """Without one, every file counts as edited, which loses nothing."""
    with suppress(ValueError, AttributeError, RecursionError):
        return {name: mark for name, mark in json.loads(read_file(path, DATA)).items() if mark}
    return {}


def as_record(fingerprints: dict[str, str]) -> bytes:
    return json.dumps(fingerprints, indent=1, sort_keys=True).encode()
