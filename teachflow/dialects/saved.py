"""How does `show(path)` know what a path holds? It looks, and asks the loader for that format."""

from importlib import import_module

from teachflow.core.program import Program
from teachflow.files.programs import load
from teachflow.files.reading import AnyPath, read_file, to_path


def program_at(path: AnyPath) -> Program:
    """The Program that is saved there, for drawing. No scope or default program changes."""
    found = to_path(path)
    if not found.is_dir() and read_file(found).startswith(b"PK"):  # as every zip file does
        return load(found)
    # A dialect is imported only when it is needed.
    fluid = import_module("teachflow.dialects.paddle.fluid.saving.inference")
    program: Program = fluid.program_at(found)
    return program
