"""Notebooks as students hand them in, and which lesson each is."""

import json
from dataclasses import replace
from importlib import import_module

import pytest

from teachflow.core.errors import UsageError
from teachflow.course import notebooks
from teachflow.course.lessons import LESSONS
from teachflow.course.notebooks import Notebook

SOLUTION = LESSONS / "solutions/03_fitting_a_line.ipynb"


def test_every_lesson_can_be_marked_under_any_name():
    lessons = notebooks.lessons()
    assert [one.name for one in lessons] == sorted(p.stem for p in LESSONS.glob("[0-9]*.ipynb"))
    for lesson in lessons:
        checks = import_module(f"teachflow.notebook.checks.{lesson.checks[0]}")
        assert all(callable(getattr(checks, name)) for name in lesson.exercises)
        assert notebooks.lesson_of(replace(lesson, name="01_first_program", title="")) is lesson


@pytest.mark.parametrize(
    "notebook",
    [
        Notebook("homework", "3. Fitting a line", []),
        Notebook("ada_03_fitting_a_line (1)", "", []),
        Notebook("homework", "", ["check.gradient_of_b(-5)"]),
    ],
)
def test_without_its_import_other_clues_tell_the_lesson(notebook):
    assert notebooks.lesson_of(notebook).name == "03_fitting_a_line"


@pytest.mark.parametrize("code", ["print(1)", "check.shape(shape)"])
def test_it_does_not_guess_the_lesson(code):
    with pytest.raises(UsageError, match="--lesson"):
        notebooks.lesson_of(Notebook("homework", "", [code]))


@pytest.mark.parametrize(
    ("name", "title", "code"),
    [
        ("homework", "Week 2", "check.loss(3.0)"),
        ("03_fitting_a_line", "", "check.loss(3.0), check.accuracy(1.0)"),
        ("homework", "3. Fitting a line", "import homework_checks as check\ncheck.loss(3.0)"),
        ("homework", "", "from course import check\ncheck.loss(3.0)"),
        ("homework", "", "from course import *\ncheck.loss(3.0)"),
        ("homework", "", "check = Grader()\ncheck.loss(3.0)"),
        ("03_fitting_a_line", "", "from teachflow.notebook.checks import other as check"),
    ],
)
def test_another_courses_notebook_is_no_lesson(name, title, code):
    with pytest.raises(UsageError, match="one of teachflow's"):
        notebooks.lesson_of(Notebook(name, title, [code]))


def test_a_huge_file_is_not_read(tmp_path):
    with (tmp_path / "a.ipynb").open("wb") as file:
        file.truncate(5 * 10**9)
    with pytest.raises(UsageError, match="over 200 MB"):
        notebooks.read(tmp_path / "a.ipynb")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_another_program_may_have_saved_it(encoding, tmp_path):
    cells = json.loads(SOLUTION.read_bytes())["cells"]
    bare = [{"cell_type": cell["cell_type"], "source": "".join(cell["source"])} for cell in cells]
    path = tmp_path / SOLUTION.name
    path.write_text(json.dumps({"cells": bare}, indent=4), encoding=encoding, newline="\r\n")
    assert notebooks.read(path) == notebooks.read(SOLUTION)


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"<html>", b"\xff\xd8\xff", b'{"cells": [1]}', b'{"cells": [{"cell_type": "?"}]}'],
)
def test_anything_else_is_refused(content, tmp_path):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(UsageError, match="the file that Jupyter saved"):
        notebooks.read(tmp_path / "a.ipynb")
