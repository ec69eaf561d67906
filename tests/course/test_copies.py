import json
import os
import shutil
from pathlib import Path

import pytest

from teachflow.course import copies, lessons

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


@pytest.fixture
def release(tmp_path, monkeypatch):
    """`release(n)` installs version n of a small course."""
    home = tmp_path / "installed"
    (home / "project").mkdir(parents=True)
    monkeypatch.setattr(lessons, "LESSONS", home)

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
    assert copies.refresh(tmp_path / "mine") == []
    return tmp_path / "mine"


def is_current(folder, name):
    return (folder / name).read_bytes() == copies.fresh_copy(name)


@pytest.mark.parametrize("use", [lambda path: None, run_all], ids=["untouched", "run"])
def test_a_copy_from_the_first_release_is_brought_up_to_date(tmp_path, use):
    use(Path(shutil.copy(RELEASED_COPY, tmp_path / PLAYGROUND)))
    assert not is_current(tmp_path, PLAYGROUND)
    [said] = copies.refresh(tmp_path)
    assert is_current(tmp_path, PLAYGROUND) and f"edited them: {PLAYGROUND}." in said


def test_an_edited_copy_from_the_first_release_is_left_alone(tmp_path):
    work = RELEASED_COPY.read_bytes().replace(b"...", b"42", 1)
    (tmp_path / PLAYGROUND).write_bytes(work)
    assert f"newer versions: {PLAYGROUND}." in copies.refresh(tmp_path)[0]
    assert (tmp_path / PLAYGROUND).read_bytes() == work


def test_each_later_release_updates_notebooks_and_scripts(folder, release):
    for version in (2, 3):
        run_all(folder / LESSON)
        (folder / SCRIPT).write_bytes((folder / SCRIPT).read_bytes().replace(b"\n", b"\r\n"))
        release(version)
        assert f"{LESSON}, {SCRIPT}." in copies.refresh(folder)[0]
        assert is_current(folder, LESSON) and is_current(folder, SCRIPT)


def test_a_current_copy_keeps_its_outputs(folder):
    run_all(folder / LESSON)
    before = (folder / LESSON).read_bytes()
    assert copies.refresh(folder) == []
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
    assert copies.refresh(folder) == []  # there is nothing newer to tell of
    for version in (2, 3):
        release(version)
        assert f"newer versions: {LESSON}." in copies.refresh(folder)[1]
        assert (folder / LESSON).read_bytes() == work and is_current(folder, SCRIPT)


def test_a_restored_lesson_is_updated_by_the_next_release(folder, release):
    release(2)
    copies.restore(LESSON, folder)
    release(3)
    copies.refresh(folder)
    assert is_current(folder, LESSON)


@pytest.mark.parametrize("record", ["", "[]", '{"project/train.py": ""}', "[" * 10**5], ids=len)
def test_a_damaged_record_costs_no_work(folder, release, record):
    work = "my work 猫".encode("gbk")
    (folder / SCRIPT).write_bytes(work)
    (folder / copies.RECORD).write_text(record)
    release(2)
    copies.refresh(folder)
    assert (folder / SCRIPT).read_bytes() == work


def test_an_update_that_cannot_be_saved_leaves_the_copy_for_next_time(folder, release, monkeypatch):
    before = (folder / LESSON).read_bytes()
    release(2)
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *arguments: False)
        [said] = copies.refresh(folder)
    assert "Not updated" in said and "read-only" in said
    assert (folder / LESSON).read_bytes() == before
    copies.refresh(folder)
    assert is_current(folder, LESSON)
