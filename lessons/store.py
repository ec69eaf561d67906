"""Run notebooks from top to bottom, and store them with their outputs.

uv run python lessons/store.py                        # the start page, lessons and solutions
uv run python lessons/store.py lessons/03_*.ipynb     # only these

A notebook that fails is left as it was, and the others go on.
"""

import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from teachflow.cli import positive
from teachflow.course.notebooks import METADATA
from teachflow.course.running import Stopped, refresh, several_at_once
from teachflow.files.writing import write_file

HERE = Path(__file__).parent
TIME_LIMIT = 900  # seconds, which only a notebook that hangs should reach


def execute(notebook: nbformat.NotebookNode) -> None:
    """Give the notebook fresh outputs, in the form in which it is stored."""
    several_at_once(_run_alone, [notebook], jobs=1)


async def _run_alone(notebook: nbformat.NotebookNode) -> None:
    with TemporaryDirectory() as empty:  # in Colab a lesson has no other file beside it
        await refresh(notebook, Path(empty), TIME_LIMIT)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}


async def _store(path: Path) -> str | None:
    """Store one notebook, or return why not."""
    try:
        before = path.read_bytes()
        notebook = nbformat.reads(before.decode(), as_version=4)
        await _run_alone(notebook)
        if path.read_bytes() != before:
            return f"{path} was edited while it ran."
        write_file(path, f"{nbformat.writes(notebook)}\n".encode())
    except Stopped as stop:
        if stop.index is None:
            return f"{path}: {stop}"
        first_line = notebook.cells[stop.index].source.partition("\n")[0]
        return f"{path}, cell {stop.index + 1} ({first_line}): {stop}"
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        return f"{path}: {error}"
    print(f"{path.stat().st_size / 1000:5.0f} kB  {path}", flush=True)
    return None


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--jobs", type=positive, default=2, help="how many at once (default: 2)")
    options = parser.parse_args(arguments)
    everything = [*sorted(HERE.glob("*.ipynb")), *sorted(HERE.glob("solutions/*.ipynb"))]
    paths = dict.fromkeys(options.notebooks or everything)
    failures = [failure for failure in several_at_once(_store, paths, options.jobs) if failure]
    for failure in failures:
        print(f"Not stored: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
