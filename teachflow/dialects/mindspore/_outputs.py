"""Writes the context's graphs, dumps and profiles, as files that a browser opens.

A dump or a profile is an Observer that stays on. Its page is written when a Model has trained or
evaluated, when it is switched off, and when Python ends.
"""

import atexit
from pathlib import Path

from teachflow.core import display
from teachflow.core.program import Program
from teachflow.files.ranks import own_folder
from teachflow.files.writing import write_file
from teachflow.watching.profiling import Profile
from teachflow.watching.recording import Recording

_watching: dict[type, tuple[Profile | Recording, Path]] = {}


def save_graph(folder: Path, name: str, graph: Program) -> None:
    """Write it as text and as a picture, numbered after the graphs that are there."""
    folder = own_folder(folder)
    taken = [path.name.partition("_")[0] for path in folder.glob("*_*.ir")]
    number = max((int(digits) + 1 for digits in taken if digits.isdecimal()), default=0)
    stem = f"{number:02d}_{name if name.isidentifier() else 'graph'}"
    write_file(folder / f"{stem}.ir", f"{graph!r}\n".encode())
    _save_page(graph, folder / f"{stem}.html")


def watch(kind: type[Profile] | type[Recording], path: Path | None) -> None:
    """Have an Observer of this kind on, for this file. With None, have it off."""
    if kind in _watching and _watching[kind][1] != path:
        observer, old_path = _watching.pop(kind)
        observer.__exit__(None, None, None)
        _save_page(observer, old_path)
    if path and kind not in _watching:
        _watching[kind] = kind().__enter__(), path


@atexit.register
def save_all() -> None:
    for observer, path in _watching.values():
        observer.__exit__()  # which brings it up to date, and keeps it from seeing the drawing
        try:
            _save_page(observer, path)
        finally:
            observer.__enter__()


def _save_page(thing: object, path: Path) -> None:
    write_file(path, display.show(thing).drawing.page().encode())
