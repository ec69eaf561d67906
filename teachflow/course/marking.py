"""`teachflow check`, which runs each notebook and notes what the course's own checks say.

The course's lesson gives the list of exercises. In the student's cells each `check.NAME` is pointed
at `judge.py`, so it does not matter what the notebook has made of `check`.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from teachflow.core.errors import UsageError
from teachflow.course import handouts, judge, notebooks, running, submissions, syllabus
from teachflow.course.lessons import Course
from teachflow.course.notebooks import Notebook
from teachflow.course.syllabus import Lesson
from teachflow.files.bundled import PACKAGE
from teachflow.languages import catalogs
from teachflow_widgets.translation import ENGLISH

_STATUS = {"Correct": "pass", "Not yet": "wrong", "Your turn": "blank"}


@dataclass(frozen=True)
class Mark:
    name: str
    status: str  # pass, wrong, blank, error, missing or not run
    message: str
    possible: float = 1

    @property
    def points(self) -> float:
        return self.possible if self.status == "pass" else 0


@dataclass(frozen=True)
class Report:
    notebook: str
    lesson: str | None = None
    problem: str | None = None  # why it could not be read, or did not reach its end
    exercises: list[Mark] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)  # by code cell, from 1
    unknown: list[str] = field(default_factory=list)  # checks that it calls, and the lesson lacks
    language: str = ENGLISH

    @property
    def passed(self) -> int:
        return sum(mark.status == "pass" for mark in self.exercises)

    @property
    def points(self) -> float:
        return round(sum(mark.points for mark in self.exercises), 6)

    @property
    def possible(self) -> float:
        return round(sum(mark.possible for mark in self.exercises), 6)

    @property
    def is_perfect(self) -> bool:
        return not self.problem and self.passed == len(self.exercises)

    @property
    def note(self) -> str:
        unknown = f"Not in the course's lesson, so not marked: {', '.join(self.unknown)}."
        return " ".join(filter(None, [self.problem, unknown * bool(self.unknown)]))


def mark_all(
    course: Course, paths: Sequence[Path], lesson: str | None, seconds: float, jobs: int
) -> tuple[list[Report], int]:
    """A report for each submission, and how many start pages and solutions were passed over."""
    given = handouts.handout(course)
    lessons = syllabus.lessons_of(course, given)
    chosen = None if lesson is None else syllabus.lesson_called(lesson, lessons)
    search = submissions.Search(list(given.files))
    found = search.find(paths)
    wanted = [
        one for one in found if not (one.notebook and syllabus.is_reading(one.notebook, lessons))
    ]
    if not wanted:
        raise UsageError("None of these notebooks has exercises.", "Give the lessons' notebooks.")
    files = {name: data for name, data in given.files.items() if not name.startswith("solutions/")}

    async def one(submission: submissions.Submission) -> Report:
        if submission.notebook is None:
            return Report(submission.name, problem=submission.problem)
        try:
            its_lesson = chosen or syllabus.lesson_of(submission.notebook, lessons)
        except UsageError as error:
            return Report(submission.name, problem=f"{error.problem} {error.fix}")
        report = await mark(submission.notebook, its_lesson, files, course.folder, seconds)
        return replace(report, notebook=submission.name)

    reports = running.several_at_once(one, wanted, jobs, progress=True)
    return reports, search.solutions + len(found) - len(wanted)


async def mark(
    notebook: Notebook,
    lesson: Lesson,
    files: Mapping[str, bytes],
    checks_from: Path | None,
    seconds: float,
) -> Report:
    """Run it among these files. Without `checks_from`, the checks are those among them."""
    aliases = notebook.aliases | lesson.notebook.aliases
    cells = list(map(notebooks.without_language_line, notebook.code))  # it must not cost a mark
    for index, name in notebook.test_ids.items():
        if name in lesson.tests:
            cells[index] = lesson.tests[name].code
    client = _Client([_redirected(code, aliases, lesson) for code in cells])
    problem, finished = None, len(cells)
    with handouts.scratch_copy(files) as folder:
        verdicts = folder.with_name("verdicts")
        arguments = (str(checks_from or folder), lesson.modules, str(verdicts))
        setup = f"from teachflow.course import judge; judge.prepare{arguments!a}; del judge"
        language = notebook.language or ENGLISH
        if language not in {*catalogs.languages(folder), *catalogs.languages(PACKAGE)}:
            language = ENGLISH
        if language != ENGLISH:
            setup += f"; __import__('teachflow').set_language({language!a})"
        try:
            await running.run(client, folder, seconds, setup)
        except running.Stopped as stop:
            finished = stop.index or 0
            problem = f"{stop}." if stop.index is None else f"{stop} in code cell {finished + 1}."
        points, tries = _read_verdicts(verdicts, lesson)

    marks = []
    for name, possible in points.items():
        callers = [
            index
            for index, code in enumerate(cells)
            if any(called == name for _, called in notebooks.calls(code, aliases))
        ]
        status, message = _best(name, tries) or _unmarked(name, callers, client.errors, finished)
        marks.append(Mark(name, status, message, possible))
    for name, test in lesson.tests.items():
        marks.append(Mark(name, *_tested(name, notebook, client.errors, finished), test.points))
    expected = notebook.meant_to_fail
    errors = {index + 1: error for index, error in client.errors.items() if index not in expected}
    unknown = [name for name in notebook.exercises if name not in lesson.notebook.exercises]
    return Report(notebook.name, lesson.name, problem, marks, errors, unknown, language)


def _redirected(code: str, aliases: set[str], lesson: Lesson) -> str:
    def to_judge(call: re.Match[str]) -> str:
        return f"{judge.NAME}.{call[2]}" if call[2] in lesson.modules else call[0]

    sendable = code.encode(errors="replace").decode()  # JSON can hold half a character
    return notebooks.call_pattern(aliases).sub(to_judge, sendable)


class _Client(NotebookClient):
    """Goes on past an error, and keeps no output: a loop may print without end."""

    def __init__(self, cells: list[str]) -> None:
        notebook = new_notebook(cells=[new_code_cell(code) for code in cells])
        super().__init__(notebook, allow_errors=True, record_timing=False)
        self.errors: dict[int, str] = {}  # by cell
        self.on_cell_error = self._note_error

    def _note_error(self, cell: Any, cell_index: int, execute_reply: Any) -> None:
        error = execute_reply["content"]
        words = f"{error.get('ename')}: {error.get('evalue')}".removesuffix(": ")
        self.errors[cell_index] = words[: judge.LONGEST_MESSAGE]

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> None:
        if msg["msg_type"] == "status":
            super().process_message(msg, cell, cell_index)


def _read_verdicts(verdicts: Path, lesson: Lesson) -> tuple[dict[str, float], list[Mark]]:
    """The points of each exercise, and every try."""
    points: dict[str, float] = dict.fromkeys(lesson.modules, 1)
    tries = []
    # There is no file if the checks did not load, and a killed kernel may leave half a line.
    with suppress(OSError, ValueError):
        first, *lines = verdicts.read_bytes().splitlines()
        points = json.loads(first)
        for name, outcome, message in map(json.loads, lines):
            tries.append(Mark(name, _STATUS[outcome], message))
    return points, tries


def _best(name: str, tries: list[Mark]) -> tuple[str, str] | None:
    """Lessons invite experiments, so a wrong try does not undo a right one."""
    found = [(one.status, one.message) for one in reversed(tries) if one.name == name]
    return min(found, key=lambda one: [*_STATUS.values()].index(one[0]), default=None)


def _unmarked(
    name: str, callers: list[int], errors: dict[int, str], finished: int
) -> tuple[str, str]:
    """Why this check never gave a verdict."""
    for index in callers:
        if index in errors:
            return "error", errors[index]
        if index >= finished:
            return "not run", "The notebook stopped before this check answered."
    if callers:
        return "missing", f"Code cell {callers[0] + 1} never reaches check.{name}(...)."
    return "missing", f"No cell calls check.{name}(...)."


def _tested(
    name: str, notebook: Notebook, errors: dict[int, str], finished: int
) -> tuple[str, str]:
    cells = [index for index, test in notebook.test_ids.items() if test == name]
    if not cells:
        return "missing", f"The test cell {name} is gone."
    if any(index < finished and index not in errors for index in cells):
        return "pass", "Its tests pass."
    if cells[0] in errors:
        return "wrong", errors[cells[0]]
    return "not run", "The notebook stopped before these tests."
