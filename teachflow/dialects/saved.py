"""Finds which format a path holds, and loads its model for `show(path)`."""

from importlib import import_module
from pathlib import Path
from typing import Any

from teachflow.files.programs import load
from teachflow.files.reading import MODEL, AnyPath, open_file, to_path


def model_at(path: AnyPath) -> Any:
    """The Program or Keras model that is saved there. No scope or default program changes."""
    found = to_path(path)
    # A dialect is imported only when it is needed.
    if found.suffix in (".keras", ".h5", ".hdf5"):
        keras = import_module("teachflow.dialects.tensorflow.keras")
        return keras.models.load_model(found, compile=False)
    if not found.is_dir() and _is_zip(found):
        return load(found)
    return import_module("teachflow.dialects.paddle.fluid.saving.inference").program_at(found)


def _is_zip(path: Path) -> bool:
    with open_file(path, MODEL) as file:
        return file.read(2) == b"PK"
