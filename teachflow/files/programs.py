"""Saves and loads a Program as a zip file: its nodes in JSON, and each array as a .npy file.

>>> import teachflow as flow
>>> with flow.Program() as program:
...     prediction = flow.input("x", [None, 1]) @ flow.Parameter([[2.0]], name="w")
>>> save(program, "line.flow")
>>> load("line.flow").find("w").numpy()
array([[2.]], dtype=float32)

Nothing in the file is code: a node only names one of teachflow's ops. `serializing.py` turns a
Program into plain data, and `deserializing.py` turns that back.
"""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError, WrongTypeError
from teachflow.core.program import Program
from teachflow.files.deserializing import Decoder
from teachflow.files.reading import AnyPath, Cursor, FileError, parsing, quoted, read_file, to_path
from teachflow.files.serializing import Encoder
from teachflow.files.writing import write_file

# Released files must open for ever. A change that an older teachflow would misread needs a new
# number, and so does renaming an op or one of its settings.
VERSION = 2


def save(program: Program, path: AnyPath) -> None:
    """Write the Program to one file, with its parameters and what its optimizer remembers."""
    if not isinstance(program, Program):
        raise WrongTypeError(
            f"save needs a teachflow.Program first, not a {type(program).__name__} of this kind.",
            "Write save(program, path), or for a Module save_checkpoint(path, model). A dialect "
            "has its own way, such as fluid.io.save_inference_model.",
        )
    if any(optimizer._has_schedule for optimizer in program.optimizers):
        raise UsageError(
            "This Program's learning rate follows a schedule, which is Python and cannot be saved.",
            "Use save_checkpoint, or save program.clone(for_test=True), or set a number first.",
        )
    write_file(to_path(path), to_bytes(program))


def to_bytes(program: Program, notes: Any = None) -> bytes:
    """The file's content. `notes` is plain data that a dialect keeps with the Program."""
    program.require_as_written("saved")
    encoder, buffer = Encoder(), io.BytesIO()
    document = {"format": "teachflow.Program", "version": VERSION, **encoder.program(program)}
    document |= {"notes": notes} if notes else {}
    with zipfile.ZipFile(buffer, "w") as archive:
        # A ZipInfo carries no date, so the same Program always gives the same bytes.
        archive.writestr(zipfile.ZipInfo("program.json"), json.dumps(document))
        for number, array in enumerate(encoder.arrays):
            archive.writestr(zipfile.ZipInfo(f"arrays/{number}.npy"), _npy(array))
    return buffer.getvalue()


def load(path: AnyPath) -> Program:
    """The Program that `save` wrote. Its parameters are new ones, shared with no other Program."""
    file = to_path(path)
    kind = "a Program saved by teachflow.save"
    if file.suffix == ".safetensors":
        kind += " (for a checkpoint, use load_checkpoint)"
    with parsing(file, kind):
        return from_bytes(read_file(file), file)[0]


def from_bytes(content: bytes, file: Path) -> tuple[Program, Any]:
    """The Program and the notes. Call it inside `parsing`."""
    members = _unzipped(content)
    document = json.loads(members["program.json"])
    if document["format"] != "teachflow.Program":
        raise ValueError("it is of another format")
    if document["version"] not in range(1, VERSION + 1):
        raise FileError(
            f"{quoted(file)} is in version {quoted(document['version'])} of the format, and "
            f"this teachflow reads up to version {VERSION}.",
            "Upgrade teachflow.",
        )
    arrays = [_array(members[f"arrays/{number}.npy"]) for number in range(len(members) - 1)]
    return Decoder(document, arrays).program(), document.get("notes")


def _unzipped(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
        if "program.json" not in archive.namelist():
            raise ValueError("it has no program.json")
        # We never compress, so a small file cannot unfold into a huge one.
        if any(e.compress_type for e in entries) or sum(e.file_size for e in entries) > len(data):
            raise ValueError("it is compressed, or claims more than it holds")
        return {entry.filename: archive.read(entry) for entry in entries}


def _npy(array: Any) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array.astype(array.dtype.newbyteorder("<"), order="C"))
    return buffer.getvalue()


def _array(data: bytes) -> Any:
    """Not `np.load`, which allocates whatever the header asks for."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, by_columns, dtype = np.lib.format.read_array_header_1_0(stream)
    if by_columns or dtype.str[0] == ">":
        raise ValueError("an array is not little-endian and row by row")
    cursor = Cursor(stream.read())
    array = cursor.array(dtype, shape)
    cursor.finish()
    return array
