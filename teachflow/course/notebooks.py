"""Reads a notebook file, and tells from its cells which lesson it is, whatever its name.

Only the cells' text is read. Outputs, metadata and the choice of kernel count for nothing, so it
does not matter which program saved them.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from teachflow.core.errors import UsageError
from teachflow.course.lessons import LESSONS, stem_called

CALL = re.compile(r"(?<![\w.])check *\. *(\w+)(?= *\()")
_IMPORT = re.compile(r"\bteachflow\.notebook\.checks(?: +import[\s(]+|\.)(\w+)")
# Ways for a notebook to get a `check` from somewhere else.
_OWN_CHECK = re.compile(r"(?m)\b(import\b.*\b|class +)check\b|^\s*check *=|import +\*|^\s*%run\b")
_MOST_MEGABYTES = 200
_COMMENT = re.compile(r"(?m)^\s*#.*")


@dataclass(frozen=True)
class Notebook:
    name: str  # the file's, without .ipynb
    title: str
    code: list[str]  # one text for each code cell

    @property
    def checks(self) -> list[str]:
        """The modules of checks that it imports. A lesson has one."""
        return _IMPORT.findall(_COMMENT.sub("", "\n".join(self.code)))

    @property
    def exercises(self) -> list[str]:
        return list(dict.fromkeys(calls("\n".join(self.code))))


def calls(code: str) -> list[str]:
    """The names of the checks that this code calls."""
    return CALL.findall(_COMMENT.sub("", code))


def cells(path: Path) -> list[tuple[str, str]]:
    """The kind and the text of each."""
    try:
        if not path.is_file() and path.exists():  # a pipe might never end
            raise ValueError
        if path.stat().st_size > _MOST_MEGABYTES * 10**6:
            raise UsageError(f"It is over {_MOST_MEGABYTES} MB.", "Clear its outputs first.")
        found = json.loads(path.read_bytes())["cells"]
        texts = [(cell["cell_type"], "".join(cell.get("source", ""))) for cell in found]
        if any(kind not in ("code", "markdown", "raw") for kind, _ in texts):
            raise ValueError  # skipping the cell would cost the student its exercise
    except OSError as error:
        raise UsageError(f"Cannot read it: {error.strerror}.") from None
    except UsageError:
        raise
    except UnicodeDecodeError:
        raise UsageError("It is not UTF-8 text.", "Ask for the file that Jupyter saved.") from None
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        where = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise UsageError(
            f"It is not a notebook, or is damaged{where}.", "Ask for the file that Jupyter saved."
        ) from None
    return texts


def read(path: Path) -> Notebook:
    texts = cells(path)
    title = re.search(
        r"(?m)^#\s(.+)", "\n".join(text for kind, text in texts if kind == "markdown")
    )
    code = [text for kind, text in texts if kind == "code"]
    return Notebook(path.stem, " ".join(title[1].split()) if title else "", code)


@cache
def lessons() -> list[Notebook]:
    """The packaged lessons that have exercises."""
    found = map(read, sorted(LESSONS.glob("[0-9][0-9]_*.ipynb")))
    return [lesson for lesson in found if lesson.checks and lesson.exercises]


def lesson_called(name: str) -> Notebook:
    known = {lesson.name: lesson for lesson in lessons()}
    return known[stem_called(Path(name).name, list(known))]


def lesson_of(notebook: Notebook) -> Notebook:
    """The lesson that a student's notebook began as. The surest clue comes first."""
    checks, exercises = set(notebook.checks), set(notebook.exercises)
    clues: list[Callable[[Notebook], bool]] = [
        lambda lesson: lesson.title == notebook.title,
        lambda lesson: lesson.name in notebook.name,
        # Any course may have a `check.loss`, so this counts only where nothing says otherwise.
        lambda lesson: not notebook.title and set() < exercises <= set(lesson.exercises),
    ]
    if checks:
        candidates = [lesson for lesson in lessons() if lesson.checks[0] in checks]
    elif _OWN_CHECK.search(_COMMENT.sub("", "\n".join(notebook.code))):
        candidates = []
    else:
        possible = [lesson for lesson in lessons() if exercises <= set(lesson.exercises)]
        candidates = [lesson for lesson in possible if any(clue(lesson) for clue in clues)]
    for clue in clues:
        candidates = list(filter(clue, candidates)) or candidates
    if len(candidates) != 1:
        raise UsageError(
            "Cannot tell which lesson it is, or that it is one of teachflow's.",
            "If it is, say which, with --lesson.",
        )
    return candidates[0]
