"""`teachflow check`, which runs each notebook and notes what the packaged checks say.

The packaged lesson gives the list of exercises. In the student's cells each `check.NAME` is pointed
at `judge.py`, so it does not matter what the notebook has made of `check`. `table.py` prints marks.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from tqdm import tqdm

from teachflow.core.errors import UsageError
from teachflow.course import judge, notebooks, running
from teachflow.course.notebooks import Notebook

_STATUS = {"Correct": "pass", "Not yet": "wrong", "Your turn": "blank"}


@dataclass(frozen=True)
class Mark:
    name: str
    status: str  # pass, wrong, blank, error, missing or not run
    message: str


@dataclass(frozen=True)
class Report:
    notebook: str
    lesson: str | None = None
    problem: str | None = None  # why it could not be read, or did not reach its end
    exercises: list[Mark] = field(default_factory=list)

    @property
    def passed(self) -> int:
        return sum(mark.status == "pass" for mark in self.exercises)

    @property
    def is_perfect(self) -> bool:
        return not self.problem and self.passed == len(self.exercises)


def mark_all(paths: Sequence[Path], lesson: str | None, seconds: float, jobs: int) -> list[Report]:
    chosen = None if lesson is None else notebooks.lesson_called(lesson)
    files = list(dict.fromkeys(file for path in paths for file in _notebooks_in(path)))
    with tqdm(total=len(files), unit="notebook", leave=False, disable=None) as progress:

        async def one(path: Path) -> Report:
            report = await _mark(path, chosen, seconds)
            progress.update()
            return report

        return running.several_at_once(one, files, jobs)


def _notebooks_in(path: Path) -> list[Path]:
    """A folder stands for its notebooks, less the hidden copies that Jupyter and macOS make."""
    if not path.is_dir():
        return [path]
    found = [file for file in sorted(path.rglob("*")) if file.suffix.lower() == ".ipynb"]
    shown = [f for f in found if not any(p.startswith(".") for p in f.relative_to(path).parts)]
    return shown or [path]


async def _mark(path: Path, lesson: Notebook | None, seconds: float) -> Report:
    try:
        if path.is_dir():
            raise UsageError("This folder has no notebooks.")
        notebook = notebooks.read(path)
        lesson = lesson or notebooks.lesson_of(notebook)
    except UsageError as error:
        return Report(str(path), problem=f"{error.problem} {error.fix}".strip())

    with TemporaryDirectory(prefix="teachflow-", ignore_cleanup_errors=True) as scratch:
        verdicts, folder = Path(scratch, "verdicts"), Path(scratch, "notebook")
        folder.mkdir()
        arguments = (lesson.checks[0], lesson.exercises, str(verdicts))
        setup = f"from teachflow.course import judge; judge.prepare{arguments!r}; del judge"
        client = _Client([_redirected(code, lesson.exercises) for code in notebook.code])
        problem, finished = None, len(notebook.code)
        try:
            await running.run(client, folder, seconds, setup)
        except running.Stopped as stop:
            finished = stop.index or 0
            problem = f"{stop}." if stop.index is None else f"{stop} in code cell {finished + 1}."
        marks = list(_marks(verdicts))
    exercises = [
        _best(name, marks) or _unmarked(name, notebook, client.errors, finished)
        for name in lesson.exercises
    ]
    return Report(str(path), lesson.name, problem, exercises)


def _redirected(code: str, exercises: list[str]) -> str:
    def packaged(call: re.Match[str]) -> str:
        return f"{judge.NAME}.{call[1]}" if call[1] in exercises else call[0]

    sendable = code.encode(errors="replace").decode()  # JSON can hold half a character
    return notebooks.CALL.sub(packaged, sendable)


class _Client(NotebookClient):
    """Goes on past an error, and keeps no output: a loop may print without end."""

    def __init__(self, cells: list[str]) -> None:
        notebook = new_notebook(cells=[new_code_cell(code) for code in cells])
        super().__init__(notebook, allow_errors=True, record_timing=False)
        self.errors: dict[int, str] = {}  # by cell
        self.on_cell_error = self._note_error

    def _note_error(self, cell: Any, cell_index: int, execute_reply: Any) -> None:
        error = execute_reply["content"]
        self.errors[cell_index] = f"{error.get('ename')}: {error.get('evalue')}"

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> None:
        if msg["msg_type"] == "status":
            super().process_message(msg, cell, cell_index)


def _marks(verdicts: Path) -> Iterator[Mark]:
    # There is no file if no check ran, and a kernel that was killed may leave half a line.
    with suppress(OSError, ValueError):
        for line in verdicts.read_bytes().splitlines():
            name, outcome, message = json.loads(line)
            yield Mark(name, _STATUS[outcome], message)


def _best(name: str, marks: list[Mark]) -> Mark | None:
    """Lessons invite experiments, so a wrong try does not undo a right one."""
    tries = [mark for mark in reversed(marks) if mark.name == name]
    return min(tries, key=lambda mark: [*_STATUS.values()].index(mark.status), default=None)


def _unmarked(name: str, notebook: Notebook, errors: dict[int, str], finished: int) -> Mark:
    """Why this check never gave a verdict."""
    callers = [index for index, code in enumerate(notebook.code) if name in notebooks.calls(code)]
    for index in callers:
        if index in errors:
            return Mark(name, "error", errors[index])
        if index >= finished:
            return Mark(name, "not run", "The notebook stopped before this check answered.")
    if callers:
        return Mark(name, "missing", f"Code cell {callers[0] + 1} never reaches check.{name}(...).")
    return Mark(name, "missing", f"No cell calls check.{name}(...).")
