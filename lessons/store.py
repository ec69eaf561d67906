"""Run notebooks from top to bottom, and store them with their outputs.

uv run python lessons/store.py                        # the start page, lessons and solutions
uv run python lessons/store.py lessons/03_*.ipynb     # only these
uv run python lessons/store.py --language zh          # the outputs of the Chinese edition

A notebook that fails is left as it was, and the others go on.
"""

import json
import re
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from teachflow.cli import positive
from teachflow.course import editions
from teachflow.course.lessons import BUNDLED
from teachflow.course.notebooks import METADATA
from teachflow.course.running import Stopped, refresh, several_at_once
from teachflow.files.writing import write_file

HERE = Path(__file__).parent
TIME_LIMIT = 900  # seconds, which only a notebook that hangs should reach
_FONT = re.compile(r"@font-face \{ font-family: Teachflow[^}]*\}")


def execute(notebook: nbformat.NotebookNode) -> None:
    """Give the notebook fresh outputs, in the form in which it is stored."""
    several_at_once(_run_alone, [notebook], jobs=1)


async def _run_alone(notebook: nbformat.NotebookNode) -> None:
    with TemporaryDirectory() as empty:  # in Colab a lesson has no other file beside it
        await refresh(notebook, Path(empty), TIME_LIMIT)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}


def translated(path: Path, language: str) -> nbformat.NotebookNode:
    name = _name(path)
    made = editions.edition(BUNDLED, {name: path.read_bytes()}, language)
    return nbformat.reads(made[name].decode(), as_version=4)


def _name(path: Path) -> str:
    return path.resolve().relative_to(BUNDLED.folder).as_posix()


def _own_outputs(notebook: nbformat.NotebookNode, english: nbformat.NotebookNode) -> str:
    """The outputs that differ from the English ones, less what an exported page does not use."""
    own = {}
    for cell, source in zip(notebook.cells, english.cells):
        if cell.get("outputs") != source.get("outputs"):
            for data in (output.data for output in cell.outputs if "data" in output):
                if "text/html" in data:
                    data["text/html"] = _FONT.sub("", data["text/html"])  # the page has its own
                    data.pop("image/png", None)
            own[cell.id] = cell.outputs
    return json.dumps(own, indent=1, sort_keys=True, ensure_ascii=False)


async def _store(language: str, path: Path) -> str | None:
    """Store one notebook, or return why not."""
    try:
        before = path.read_bytes()
        english = nbformat.reads(before.decode(), as_version=4)
        notebook = english if language == "en" else translated(path, language)
        await _run_alone(notebook)
        if path.read_bytes() != before:
            return f"{path} was edited while it ran."
        if language == "en":
            target, text = path, nbformat.writes(notebook)
        else:
            target = editions.outputs_path(BUNDLED, _name(path), language)
            text = _own_outputs(notebook, english)
        write_file(target, f"{text}\n".encode())
    except Stopped as stop:
        if stop.index is None:
            return f"{path}: {stop}"
        first_line = notebook.cells[stop.index].source.partition("\n")[0]
        return f"{path}, cell {stop.index + 1} ({first_line}): {stop}"
    except (OSError, ValueError, AttributeError, nbformat.ValidationError) as error:
        return f"{path}: {error}"
    print(f"{target.stat().st_size / 1000:5.0f} kB  {target}", flush=True)
    return None


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("notebooks", nargs="*", type=Path)
    parser.add_argument("--jobs", type=positive, default=2, help="how many at once (default: 2)")
    parser.add_argument("--language", default="en", help="the edition (default: en)")
    options = parser.parse_args(arguments)
    everything = [*sorted(HERE.glob("*.ipynb")), *sorted(HERE.glob("solutions/*.ipynb"))]
    paths = dict.fromkeys(options.notebooks or everything)
    results = several_at_once(partial(_store, options.language), paths, options.jobs)
    failures = [failure for failure in results if failure]
    for failure in failures:
        print(f"Not stored: {failure}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
