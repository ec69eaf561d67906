"""A course's folder, and what a lesson's name or number refers to.

A lesson is known by its name: `03_fitting_a_line` and `07_fitting_a_line` are the same one.
"""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from teachflow.core.errors import UsageError, suggestion
from teachflow.files.bundled import LESSONS

START_PAGE, GLOSSARY = "start.ipynb", "glossary.md"

_NUMBER = re.compile(r"(?<![^/])(\d+)_(?=[^/]+$)")


@dataclass(frozen=True)
class Course:
    folder: Path

    @property
    def is_bundled(self) -> bool:
        return self.folder == LESSONS

    @property
    def name(self) -> str:
        return "teachflow" if self.is_bundled else self.folder.name

    def holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(self.folder)

    def refuse_inside(self, path: Path) -> None:
        if self.holds(path):
            raise UsageError(
                f"{path} is inside the course, whose files go to students.",
                "Choose a place outside it.",
            )


BUNDLED = Course(LESSONS)


def course_at(path: Path | None) -> Course:
    if path is None:
        return BUNDLED
    folder = Path(os.path.realpath(os.path.expanduser(path)))
    if not os.path.isdir(folder) or not any(folder.glob("*.ipynb")):
        raise UsageError(
            f"{path} is not a course, which is a folder with notebooks in it.",
            "Check the path. `teachflow course new DIR` makes one.",
        )
    return Course(folder)


def unnumbered(name: str) -> str:
    """`solutions/03_line.ipynb` becomes `solutions/line.ipynb`."""
    return _NUMBER.sub("", name)


def stem_called(name: str, stems: Sequence[str]) -> str:
    """The lesson with this name, under any number or none. A bare number is today's."""
    wanted = name.removesuffix(".ipynb")
    if wanted in stems:
        return wanted
    folder, slash, last = wanted.rpartition("/")
    numbered = re.compile(f"{re.escape(folder + slash)}0*{re.escape(last.lstrip('0'))}_")
    if last.isdecimal():
        found = [stem for stem in stems if numbered.match(stem)]
    else:
        found = [stem for stem in stems if unnumbered(stem) == unnumbered(wanted)]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"{name!r} could be {' or '.join(found)}.", "Give the whole name.")
    lessons = [stem for stem in stems if "/" not in stem]
    raise UsageError(
        f"There is no lesson {name!r}.",
        suggestion(wanted, lessons) or f"Give a lesson's number, or one of: {', '.join(lessons)}.",
    )
