"""Finding a data set's file, which a browser may or may not have unpacked."""

from pathlib import Path


def find(folder: Path, name: str) -> Path | None:
    """The file of this name, with or without `.gz` at its end."""
    stem = name.removesuffix(".gz")
    return next((path for path in (folder / f"{stem}.gz", folder / stem) if path.is_file()), None)
