"""Notebooks as students hand them in, and which lesson each is."""

import json
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

from teachflow.core.errors import UsageError
from teachflow.course import notebooks, syllabus
from teachflow.course.handouts import handout
from teachflow.course.lessons import BUNDLED, stem_called
from teachflow.course.notebooks import Notebook
from teachflow.files.bundled import LESSONS

[SOLUTION] = LESSONS.glob("solutions/*_fitting_a_line.ipynb")


@cache
def lessons():
    return syllabus.lessons_of(BUNDLED, handout(BUNDLED))


def lesson_of(notebook):
    return syllabus.lesson_of(notebook, lessons())


def test_every_lesson_can_be_marked_under_any_name():
    marked = [lesson for lesson in lessons() if lesson.exercises]
    assert [one.name for one in marked] == sorted(p.stem for p in LESSONS.glob("[0-9]*.ipynb"))
    for lesson in marked:
        for name, module in lesson.modules.items():
            assert callable(getattr(import_module(module), name))
        assert lesson_of(replace(lesson.notebook, name="01_first_program", title="")) is lesson


def test_every_lesson_of_the_first_release_is_still_known_by_its_name():
    released = json.loads(Path(notebooks.__file__).with_name("first_release.json").read_bytes())
    names = [name.removesuffix(".ipynb") for name in released if name[0].isdigit()]
    assert len(names) == 26
    for name in names:
        copy = Notebook("homework", "", [f"from teachflow.notebook.checks import {name[3:]}"])
        assert lesson_of(copy) is syllabus.lesson_called(name, lessons())


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("3", "03_b"),
        ("03_a", "07_a"),
        ("a", "07_a"),
        ("30", "30_c"),
        ("solutions/7", "solutions/07_a"),
    ],
)
def test_a_name_outranks_its_number_and_a_bare_number_is_todays(name, meant):
    assert stem_called(name, ["03_b", "07_a", "30_c", "solutions/07_a"]) == meant


def test_a_name_that_two_lessons_share_is_not_guessed():
    with pytest.raises(UsageError, match="01_quiz or 02_quiz"):
        stem_called("quiz", ["01_quiz", "02_quiz"])


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("from checks import a as check, b  # c", [("check", "checks.a"), ("b", "checks.b")]),
        ("from checks import (\n    a as check,\n)", [("check", "checks.a")]),
        ("import checks.a as more", [("more", "checks.a")]),
        ("# from checks import a\nfrom my.checks import a", []),
    ],
)
def test_the_ways_to_import_checks(code, found):
    assert list(notebooks.imports(code)) == found


@pytest.mark.parametrize(
    "notebook",
    [
        Notebook("homework", "99. Fitting a line", []),
        Notebook("ada_99_fitting_a_line (1)", "", []),
        Notebook("homework", "", ["check.gradient_of_b(-5)"]),
    ],
)
def test_without_its_import_other_clues_tell_the_lesson(notebook):
    assert lesson_of(notebook).name == SOLUTION.stem


@pytest.mark.parametrize("code", ["print(1)", "check.shape(shape)"])
def test_it_does_not_guess_the_lesson(code):
    with pytest.raises(UsageError, match="--lesson"):
        lesson_of(Notebook("homework", "", [code]))


@pytest.mark.parametrize(
    ("name", "title", "code"),
    [
        ("homework", "Week 2", "check.loss(3.0)"),
        ("03_fitting_a_line", "", "check.loss(3.0), check.accuracy(1.0)"),
        ("homework", "3. Fitting a line", "import homework_checks as check\ncheck.loss(3.0)"),
        ("homework", "", "from course import check\ncheck.loss(3.0)"),
        ("homework", "", "from checks import fitting_a_line as check\ncheck.loss(3.0)"),
        ("homework", "", "from course import *\ncheck.loss(3.0)"),
        ("homework", "", "check = Grader()\ncheck.loss(3.0)"),
        ("03_fitting_a_line", "", "from teachflow.notebook.checks import other as check"),
    ],
)
def test_another_courses_notebook_is_no_lesson(name, title, code):
    with pytest.raises(UsageError, match="one of this course's"):
        lesson_of(Notebook(name, title, [code]))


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
