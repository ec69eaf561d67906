import json
import os
import re
import shutil
from pathlib import Path

import pytest

from teachflow.course import lessons
from teachflow.course.copies import Copy
from teachflow.course.handouts import COPY_RECORD, handout

PLAYGROUND, LESSON, SCRIPT = "19_playground.ipynb", "01_lesson.ipynb", "project/train.py"
RELEASED_COPY = Path(__file__).with_name("released_19_playground.json")


def save(path, notebook):
    path.write_text(json.dumps(notebook), encoding="utf-8")


def load(path):
    return json.loads(path.read_bytes())


def code(source):
    cell = {"cell_type": "code", "id": f"cell{len(source)}", "metadata": {}, "source": source}
    return cell | {"outputs": [], "execution_count": None}


def run_all(path):
    """Save it as a front end does after the student has run every cell."""
    notebook = load(path)
    notebook["metadata"] = {"language_info": {"name": "python", "version": "3.99"}}
    for number, cell in enumerate(notebook["cells"]):
        cell |= {"id": f"new{number}", "metadata": {"scrolled": True}}
        cell["source"] = "".join(cell["source"])
        if cell["cell_type"] == "code":
            printed = {"output_type": "stream", "name": "stdout", "text": "7"}
            cell |= {"outputs": [printed], "execution_count": number}
    notebook["cells"].append(code(""))
    save(path, notebook)


def course_of(folder):
    return lessons.Course(folder.with_name("installed"))


def refresh(folder):
    return Copy(course_of(folder), folder).refresh()


@pytest.fixture
def release(tmp_path):
    """`release(n)` installs version n of a small course."""
    home = tmp_path / "installed"
    (home / "project").mkdir(parents=True)

    def install(version):
        cells = [code(f"if x:\n    y = {version}")]
        save(home / LESSON, {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
        (home / SCRIPT).write_bytes(b"x = 0\nversion = %d\n" % version)
        for name in (lessons.GLOSSARY, "project/README.md"):
            (home / name).write_text("The same in every version")

    return install


@pytest.fixture
def folder(tmp_path, release):
    """A student's copy of version 1."""
    release(1)
    assert refresh(tmp_path / "mine") == []
    return tmp_path / "mine"


def is_current(folder, name):
    return (folder / name).read_bytes() == handout(course_of(folder)).files[name]


@pytest.mark.parametrize("use", [lambda path: None, run_all], ids=["untouched", "run"])
def test_a_copy_from_the_first_release_is_brought_up_to_date(tmp_path, use):
    use(Path(shutil.copy(RELEASED_COPY, tmp_path / PLAYGROUND)))
    [said] = Copy(lessons.BUNDLED, tmp_path).refresh()
    [path] = tmp_path.glob("[0-9][0-9]_playground.ipynb")
    assert path.read_bytes() == handout(lessons.BUNDLED).files[path.name]
    assert f"edited them: {path.name}." in said


def test_an_edited_copy_from_the_first_release_is_left_alone(tmp_path):
    work = RELEASED_COPY.read_bytes().replace(b"...", b"42", 1)
    (tmp_path / PLAYGROUND).write_bytes(work)
    assert f"newer versions: {PLAYGROUND}." in Copy(lessons.BUNDLED, tmp_path).refresh()[0]
    assert [path.read_bytes() for path in tmp_path.glob("[0-9][0-9]_playground.ipynb")] == [work]
    assert f"]({PLAYGROUND})" in (tmp_path / "start.ipynb").read_text("utf-8")


def test_each_later_release_updates_notebooks_and_scripts(folder, release):
    for version in (2, 3):
        run_all(folder / LESSON)
        (folder / SCRIPT).write_bytes((folder / SCRIPT).read_bytes().replace(b"\n", b"\r\n"))
        release(version)
        assert f"{LESSON}, {SCRIPT}." in refresh(folder)[0]
        assert is_current(folder, LESSON) and is_current(folder, SCRIPT)


def test_a_current_copy_keeps_its_outputs(folder):
    run_all(folder / LESSON)
    before = (folder / LESSON).read_bytes()
    assert refresh(folder) == []
    assert (folder / LESSON).read_bytes() == before


@pytest.mark.parametrize(
    "cells",
    [
        [code("if x:\n    y = 5")],
        [code("if x:\n  y = 1")],
        [code("if x:\n    y = 1"), code("# a note")],
        [code("if x:\n    y = 1") | {"cell_type": "raw"}],
        [],
        "damaged",
    ],
)
def test_any_edit_is_kept(folder, release, cells):
    save(folder / LESSON, load(folder / LESSON) | {"cells": cells})
    work = (folder / LESSON).read_bytes()
    assert refresh(folder) == []  # there is nothing newer to tell of
    for version in (2, 3):
        release(version)
        assert f"newer versions: {LESSON}." in refresh(folder)[1]
        assert (folder / LESSON).read_bytes() == work and is_current(folder, SCRIPT)


def test_a_restored_lesson_is_updated_by_the_next_release(folder, release):
    release(2)
    Copy(course_of(folder), folder).restore(LESSON)
    release(3)
    refresh(folder)
    assert is_current(folder, LESSON)


@pytest.mark.parametrize("record", ["", "[]", '{"project/train.py": ""}', "[" * 10**5], ids=len)
def test_a_damaged_record_costs_no_work(folder, release, record):
    work = "my work 猫".encode("gbk")
    (folder / SCRIPT).write_bytes(work)
    (folder / COPY_RECORD).write_text(record)
    release(2)
    refresh(folder)
    assert (folder / SCRIPT).read_bytes() == work


def test_an_update_that_cannot_be_saved_leaves_the_copy_for_next_time(folder, release, monkeypatch):
    before = (folder / LESSON).read_bytes()
    release(2)
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *arguments: False)
        [said] = refresh(folder)
    assert "Not updated" in said and "read-only" in said
    assert (folder / LESSON).read_bytes() == before
    refresh(folder)
    assert is_current(folder, LESSON)


@pytest.fixture
def ordered(tmp_path):
    """`ordered("abc")` installs lessons of these names, each with a link to the next."""
    home = tmp_path / "installed"

    def page(name, links, *cells):
        prose = {"cell_type": "markdown", "source": " ".join(f"[on]({link})" for link in links)}
        save(home / name, {"cells": [*cells, prose]})

    def install(order):
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        names = [f"0{number}_{name}.ipynb" for number, name in enumerate(order, 1)]
        page("start.ipynb", names)
        for name, following in zip(names, [*names[1:], "start.ipynb"]):
            page(name, [following], code(f"from checks import {name[3]} as check\nx = ..."))
        return tmp_path / "mine"

    return install


def answer(path):
    path.write_bytes(work := path.read_bytes().replace(b"...", b"42"))
    return work


def names_in(folder):
    """Every link must lead to one of them."""
    for path in folder.glob("*.ipynb"):
        for link in re.findall(r"\]\((.*?)\)", path.read_text("utf-8")):
            assert (folder / link).is_file(), (path.name, link)
    return " ".join(sorted(path.stem for path in folder.glob("[0-9]*.ipynb")))


def test_unedited_lessons_take_their_new_numbers(ordered):
    refresh(folder := ordered("abc"))
    run_all(folder / "01_a.ipynb")
    refresh(ordered("cdab"))
    assert names_in(folder) == "01_c 02_d 03_a 04_b"
    assert is_current(folder, "03_a.ipynb") and is_current(folder, "start.ipynb")


def test_an_edited_lesson_keeps_its_name_and_every_link_holds(ordered):
    refresh(folder := ordered("abc"))
    work = answer(folder / "01_a.ipynb")
    for order, names in [("cdab", "01_a 01_c 02_b 02_d"), ("dbca", "01_a 01_d 02_b 03_c")]:
        assert "old numbers" in refresh(ordered(order))[-1]
        assert names_in(folder) == names
        assert (folder / "01_a.ipynb").read_bytes() == work
    assert not any("up to date" in line for line in refresh(folder))


def test_a_lesson_under_its_old_number_is_restored_and_then_renumbered(ordered):
    refresh(folder := ordered("abc"))
    work = answer(folder / "01_a.ipynb")
    Copy(course_of(ordered("cab")), folder).restore("2")
    assert names_in(folder) == "01_a 01_a_edited_1 02_b 03_c"
    refresh(folder)
    assert (folder / "01_a_edited_1.ipynb").read_bytes() == work
    assert is_current(folder, "02_a.ipynb") and not (folder / "01_a.ipynb").exists()


def test_a_lost_record_gives_no_second_copy(ordered):
    refresh(folder := ordered("ab"))
    answer(folder / "01_a.ipynb")
    (folder / COPY_RECORD).unlink()
    refresh(ordered("ba"))
    assert names_in(folder) == "01_a 02_b"


def test_two_edited_copies_of_a_lesson_both_stay(ordered):
    refresh(folder := ordered("ab"))
    work = answer(folder / "01_a.ipynb")
    (folder / "02_a.ipynb").write_bytes(work)
    refresh(ordered("ba"))
    assert [path.read_bytes() for path in folder.glob("*_a.ipynb")] == [work, work]


def test_a_students_own_notebook_is_not_taken_for_a_lesson(ordered):
    refresh(folder := ordered("a"))
    save(folder / "09_b.ipynb", {"cells": [code("mine = 1")]})
    refresh(ordered("ab"))
    assert names_in(folder) == "01_a 02_b 09_b"


def test_lessons_that_differ_only_in_number_stay_apart(ordered):
    refresh(folder := ordered("a"))
    answer(folder / "01_a.ipynb")
    refresh(ordered("aa"))
    assert names_in(folder) == "01_a 02_a"
