"""Finds which format a path holds, and loads its Program for `show(path)`."""

from importlib import import_module
from pathlib import Path

from teachflow.core.program import Program
from teachflow.files.programs import load
from teachflow.files.reading import MODEL, AnyPath, open_file, to_path


def program_at(path: AnyPath) -> Program:
    """The Program that is saved there, for drawing. No scope or default program changes."""
    found = to_path(path)
    if not found.is_dir() and _is_zip(found):
        return load(found)
    # A dialect is imported only when it is needed.
    fluid = import_module("teachflow.dialects.paddle.fluid.saving.inference")
    program: Program = fluid.program_at(found)
    return program


def _is_zip(path: Path) -> bool:
    with open_file(path, MODEL) as file:
        return file.read(2) == b"PK"
