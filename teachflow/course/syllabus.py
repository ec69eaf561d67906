"""Which exercises each lesson of a course has, and which lesson a student's notebook began as."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from teachflow.core.errors import UsageError
from teachflow.course import answers, notebooks
from teachflow.course.editions import edition
from teachflow.course.handouts import Handout, blaming
from teachflow.course.lessons import Course, stem_called, unnumbered
from teachflow.course.notebooks import PACKAGED_CHECKS, Notebook
from teachflow.languages import catalogs

# Ways for a notebook to get a `check` from somewhere else.
_OWN_CHECK = re.compile(r"(?m)\b(import\b.*\b|class +)check\b|^\s*check *=|import +\*|^\s*%run\b")


@dataclass(frozen=True)
class CellTest:
    """One of nbgrader's test cells, hidden tests included. It passes if it raises nothing."""

    code: str
    points: float


@dataclass(frozen=True)
class Lesson:
    notebook: Notebook  # as students get it
    modules: dict[str, str]  # the module of each check that it calls
    tests: dict[str, CellTest]  # by nbgrader's id
    titles: frozenset[str]  # in each of the course's languages

    @property
    def name(self) -> str:
        return self.notebook.name

    @property
    def exercises(self) -> list[str]:
        return [*self.modules, *self.tests]


def lessons_of(course: Course, given: Handout) -> list[Lesson]:
    """One for each notebook at the top of the folder, with exercises or without."""
    english = {name: given.files[name] for name in given.notebooks}
    translated = [edition(course, english, one) for one in catalogs.languages(course.folder)]
    lessons = []
    for name in given.notebooks:
        forms = (notebooks.parse(files[name]) for files in [english, *translated])
        titles = frozenset(_unnumbered_title(notebooks.summary(name, form)) for form in forms)
        notebook = notebooks.summary(Path(name).stem, notebooks.parse(given.files[name]))
        with blaming(course.folder / name):
            tests = _tests(course.folder / name, notebook) if notebook.test_ids else {}
            lessons.append(Lesson(notebook, _modules(notebook), tests, titles))
    return lessons


def _modules(notebook: Notebook) -> dict[str, str]:
    imported: dict[str, str] = {}
    modules: dict[str, str] = {}
    for code in notebook.code:
        imported |= {alias: module for alias, module in notebooks.imports(code) if alias}
        for alias, name in notebooks.calls(code, imported) if imported else []:
            if modules.setdefault(name, imported[alias]) != imported[alias]:
                raise UsageError(f"Two of its checks are called {name}.", "Rename one.")
    return modules


def _tests(path: Path, notebook: Notebook) -> dict[str, CellTest]:
    cells = [cell for cell in notebooks.load(path)["cells"] if cell["cell_type"] == "code"]
    tests: dict[str, CellTest] = {}
    for index, name in notebook.test_ids.items():
        code, points = cells[index]["source"], notebooks.nbgrader(cells[index]).get("points", 1)
        if notebooks.calls(code, notebook.aliases) and not answers.has_region(code):
            continue  # its check is the exercise
        if not isinstance(points, int | float) or not 0 <= points < math.inf:
            raise UsageError(f"The test cell {name} has {points!r} points.", "Give it 0 or more.")
        if name in tests or name in notebook.exercises:
            raise UsageError(f"Two of its exercises are called {name}.", "Rename one.")
        tests[name] = CellTest(code, points)
    return tests


def lesson_called(name: str, lessons: list[Lesson]) -> Lesson:
    known = {lesson.name: lesson for lesson in lessons if lesson.exercises}
    return known[stem_called(Path(name).name, list(known))]


def is_reading(notebook: Notebook, lessons: list[Lesson]) -> bool:
    """Whether it is a page with nothing to mark, such as the start page."""
    pages = [lesson for lesson in lessons if not lesson.exercises]
    return not (notebook.exercises or notebook.test_ids) and (
        notebook.name == "start"
        or any(
            _same_title(page, notebook) or unnumbered(page.name) == unnumbered(notebook.name)
            for page in pages
        )
    )


def lesson_of(notebook: Notebook, lessons: list[Lesson]) -> Lesson:
    """The lesson that a student's notebook began as. The surest clue comes first."""
    lessons = [lesson for lesson in lessons if lesson.exercises]
    checks, exercises = notebook.checks, {*notebook.exercises, *notebook.test_ids.values()}
    clues: list[Callable[[Lesson], bool]] = [
        lambda lesson: bool(checks) and lesson.notebook.checks == checks,
        lambda lesson: _same_title(lesson, notebook),
        lambda lesson: lesson.name in notebook.name,
        lambda lesson: bool(re.search(rf"\d_{re.escape(unnumbered(lesson.name))}", notebook.name)),
        # Any course may have a `check.loss`, so this counts only where nothing says otherwise.
        lambda lesson: not notebook.title and set() < exercises <= set(lesson.exercises),
        lambda lesson: bool(lesson.tests) and set(lesson.tests) == set(notebook.test_ids.values()),
    ]
    if checks:
        # A teacher's `checks.name` may extend the bundled module of that name.
        checks_too = checks | {name.replace(PACKAGED_CHECKS, "checks") for name in checks}
        candidates = [lesson for lesson in lessons if lesson.notebook.checks & checks_too]
    else:
        if _OWN_CHECK.search(notebooks.without_comments("\n".join(notebook.code))):
            lessons = [lesson for lesson in lessons if not lesson.modules]
        possible = [lesson for lesson in lessons if exercises <= set(lesson.exercises)]
        candidates = [lesson for lesson in possible if any(clue(lesson) for clue in clues)]
    for clue in [*clues, lambda lesson: exercises == set(lesson.exercises)]:
        candidates = list(filter(clue, candidates)) or candidates
    if len(candidates) != 1:
        raise UsageError(
            "Cannot tell which lesson it is, or that it is one of this course's.",
            "Say which course with --course, or which lesson with --lesson.",
        )
    return candidates[0]


def _same_title(lesson: Lesson, notebook: Notebook) -> bool:
    return _unnumbered_title(notebook) in lesson.titles - {""}


def _unnumbered_title(notebook: Notebook) -> str:
    return re.sub(r"^\d+\. ", "", notebook.title)
