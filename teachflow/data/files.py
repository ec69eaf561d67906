"""Finds a data set's file, which a browser may or may not have unpacked."""

from pathlib import Path


def find(folder: Path, name: str) -> Path | None:
    """The file of this name, with or without `.gz` at its end."""
    stem = name.removesuffix(".gz")
    dotted = stem.replace("-idx", ".idx")  # some unpackers restore the names of MNIST's author
    paths = (folder / f"{each}{ending}" for each in (stem, dotted) for ending in (".gz", ""))
    return next((path for path in paths if path.is_file()), None)
