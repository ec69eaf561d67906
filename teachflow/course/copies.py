"""A student's copy of the lessons: making it, bringing it up to date, and restoring one lesson.

A copy is unedited if its text is still what was handed out. The folder keeps a record of that, as a
fingerprint for each file. Release 0.1.0 kept none, so its fingerprints are in `first_release.json`.
"""

import hashlib
import json
import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from teachflow.core.errors import TeachflowError, UsageError
from teachflow.course import lessons, notebooks
from teachflow.files.reading import DATA, read_file
from teachflow.files.writing import SaveError, write_file

RECORD = ".teachflow-copies.json"
_FIRST_RELEASE = Path(__file__).with_name("first_release.json")
_MOST_NAMES = 5


def refresh(folder: Path) -> list[str]:
    """Add the missing files, replace the outdated ones that are unedited, and say what was done."""
    first, record = _read_record(_FIRST_RELEASE), _read_record(folder / RECORD)
    updated, edited, failures = [], [], []
    for name in lessons.file_names():
        path, latest = folder / name, fingerprint(lessons.LESSONS / name)
        given = [known[name] for known in (record, first) if name in known]
        if not os.path.lexists(path):
            write_file(path, fresh_copy(name))
        elif (found := fingerprint(path)) != latest:
            if found not in given:
                edited += [name] if given and given[0] != latest else []
                continue
            try:
                write_file(path, fresh_copy(name))
            except SaveError as error:  # the older lesson still works, so go on
                failures.append(f"Not updated. {error.problem}")
                continue
            updated.append(name)
        record[name] = latest
    _write_record(folder, record)
    report = [f"Brought up to date, as you had not edited them: {_few(updated)}."] * bool(updated)
    if edited:
        report.append(f"Left as you edited them, though there are newer versions: {_few(edited)}.")
        report.append("To get one, rename your file and run this again.")
    return report + failures[:1]


def restore(name: str, folder: Path) -> list[str]:
    """Put a fresh lesson in place of the student's, which is kept, and say what was done."""
    if not any(os.path.lexists(folder / notebook) for notebook in lessons.notebook_names()):
        raise UsageError(
            f"There are no lessons in {folder}, so there is nothing to restore.",
            "Run this where you ran `teachflow lab`, or give --dir the folder that has them.",
        )
    path, fresh = folder / name, fresh_copy(name)
    if path.is_file() and path.read_bytes() == fresh:
        return [f"{path} has not been changed, so there is nothing to restore."]
    report = [f"Restored {path}."]
    if os.path.exists(path):
        others = (path.with_stem(f"{path.stem}_edited_{number}") for number in count(1))
        kept = next(other for other in others if not os.path.lexists(other))
        write_file(kept, path.read_bytes(), like=path)
        report.append(f"Your version is beside it, as {kept.name}.")
        report.append("If the lesson is open, choose File > Reload Notebook from Disk.")
    write_file(path, fresh)
    _write_record(folder, _read_record(folder / RECORD) | {name: fingerprint(path)})
    return report


def fresh_copy(name: str) -> bytes:
    """A notebook comes without its outputs, which would give the predictions away."""
    if not name.endswith(".ipynb"):
        return (lessons.LESSONS / name).read_bytes()
    import nbformat  # slow to import, and `teachflow run` has no use for it

    notebook = nbformat.read(lessons.LESSONS / name, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return f"{nbformat.writes(notebook)}\n".encode()


def fingerprint(path: Path) -> str:
    """A hash of a file's text, or "" if it has none. Students' folders hold these: never change it.

    Outputs, metadata and line endings do not count. Nor do empty cells, since running a notebook's
    last cell adds one.
    """
    try:
        if path.suffix == ".ipynb":
            texts = notebooks.cells(path)
        else:
            texts = [("file", read_file(path, DATA).decode("utf-8-sig"))]
    except (TeachflowError, UnicodeDecodeError):
        return ""
    lines = [[kind, *text.rstrip().splitlines()] for kind, text in texts if text.strip()]
    return hashlib.sha256(json.dumps(lines).encode()).hexdigest()[:20]


def _read_record(path: Path) -> dict[str, str]:
    """Without one, an outdated copy counts as edited, which loses nothing."""
    with suppress(ValueError, AttributeError, RecursionError):
        return {name: mark for name, mark in json.loads(read_file(path, DATA)).items() if mark}
    return {}


def _write_record(folder: Path, record: dict[str, str]) -> None:
    if record != _read_record(folder / RECORD):
        with suppress(SaveError):  # the lessons in a read-only folder can still be opened
            write_file(folder / RECORD, json.dumps(record, indent=1, sort_keys=True).encode())


def _few(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + more
