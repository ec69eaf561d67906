"""A course in another language: translated, released, opened, switched, marked and exported."""

import json
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_output

from teachflow.course import lab, notebooks, translating
from teachflow.course.copies import Copy
from teachflow.course.editions import reword
from teachflow.course.handouts import handout
from teachflow.course.lessons import BUNDLED, Course
from teachflow.files.bundled import LESSONS
from teachflow.languages import catalogs
from tests.course.test_copies import RELEASED_COPY
from tests.course.test_own_course import ANSWER, LESSON, PRIVATE, everything_in, teachflow

LINE = "02_a_line.ipynb"
FIRST = "%%writefile helper.py\nimport teachflow"


@pytest.fixture(autouse=True)
def no_server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_serve", lambda flags: None)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def sources(path):
    return [cell["source"] for cell in notebooks.load(path)["cells"]]


@pytest.fixture
def course(tmp_path):
    """The starter, with a Chinese that is the English after 译."""
    folder = tmp_path / "physics"
    assert teachflow("course", "new", folder) == 0
    assert teachflow("course", "translate", folder, "--language", "zh") == 0
    for path in folder.glob("locale/zh/*.po"):
        catalog = catalogs.read(path)
        for message in list(catalog)[1:]:
            message.string = f"{message.id} 译"
        path.write_bytes(translating.as_bytes(catalog))
    return folder


def test_a_change_to_the_english_is_listed_and_shows_in_english(course, capsys):
    command = ("course", "translate", course, "--language", "zh")
    assert teachflow(*command, "--check") == 0
    notebook = nbformat.read(course / LESSON, 4)
    notebook.cells[0].source += " Indeed."
    nbformat.write(notebook, course / LESSON)
    before = everything_in(course)
    capsys.readouterr()
    assert teachflow(*command, "--check") == 1
    assert everything_in(course) == before
    [listed, count] = capsys.readouterr().out.splitlines()
    assert "spring.po: English changed: # " in listed and count == "1 to translate."
    assert [teachflow(*command), teachflow(*command, "--check")] == [0, 1]
    assert teachflow("lab", "--course", course, "--language", "zh", "--dir", "mine") == 0
    first, *others = sources(course.with_name("mine") / LESSON)
    assert first.endswith("Indeed.") and any(cell.endswith("译") for cell in others)


def test_a_translation_with_other_names_is_listed(course, capsys):
    with (course / "checks/spring.py").open("a") as file:
        file.write('\ndef more(n):\n    return tr("It has {n} rows.", n=n)\n')
    with (course / "locale/zh/spring.po").open("a", encoding="utf-8") as file:
        file.write('msgid "It has {n} rows."\nmsgstr "有 {行} 行。"\n')
    assert teachflow("course", "translate", course, "--language", "zh", "--check") == 1
    assert "its {names} differ: It has {n} rows." in capsys.readouterr().out


def test_no_catalog_that_students_get_holds_an_answer(course, tmp_path, capsys):
    assert ANSWER not in everything_in(course / "locale")
    assert PRIVATE not in everything_in(course / "locale")
    notebook = nbformat.read(course / LESSON, 4)
    notebook.cells.append(new_markdown_cell("Why, in a sentence of your own? Because of Hooke."))
    nbformat.write(notebook, course / LESSON)
    teachflow("course", "translate", course, "--language", "zh")
    edit(course / "locale/zh/spring.po", 'Hooke."\nmsgstr ""', 'Hooke."\nmsgstr "胡克"')
    shutil.copy(course / "locale/zh/spring.po", course / "locale/zh/spring.mo")
    edit(course / LESSON, " Because of Hooke.", r"\nBEGIN SOLUTION\nHooke\nEND SOLUTION")
    teachflow("course", "translate", course, "--language", "zh")
    assert "胡克" in everything_in(course / "locale")

    assert teachflow("course", "release", course, "handout") == 0
    assert "1 of the messages stay in English in 'zh'" in capsys.readouterr().out
    released = everything_in(tmp_path / "handout")
    assert "译" in released and "Hooke" not in released and "胡克" not in released


def test_neither_a_marked_translation_nor_a_private_lessons_catalog_is_handed_out(course):
    edit(course / "locale/zh/spring.po", ' 译"', ' 译 BEGIN SOLUTION 胡克 END SOLUTION"')
    for name in ("zh/teachflow_exam.po", "zh copy/spring.po", "zh_old/spring.po"):
        (course / "locale" / name).parent.mkdir(exist_ok=True)
        (course / "locale" / name).write_text('msgid "Hooke"\nmsgstr "胡克"\n', "utf-8")
    given = handout(Course(course))
    assert "胡克" not in b"".join(given.files.values()).decode()
    assert given.withheld["locale/zh_old"] == "not a language's code"


def test_a_slip_in_a_check_loses_no_translation(course, capsys):
    command = ("course", "translate", course, "--language", "zh")
    checks = course / "checks/spring.py"
    code = checks.read_text("utf-8")
    checks.write_text(f"{code}\ndef (", "utf-8")
    assert teachflow(*command) == 2 and "not valid Python" in capsys.readouterr().err
    checks.write_text("")
    assert teachflow(*command) == 0
    with (course / "locale/zh/spring.po").open("a") as file:  # as Poedit leaves them
        file.write('#, fuzzy\n#~| msgid "Older."\n#~ msgid "Old."\n#~ msgstr "Vieux."\n')
    checks.write_text(code, "utf-8")
    assert teachflow(*command, "--check") == 0


def test_a_language_that_the_marker_lacks_costs_no_mark(course, tmp_path):
    shutil.copy(course / LESSON, tmp_path / LESSON)
    edit(tmp_path / LESSON, "%load_ext teachflow", r"%load_ext teachflow\n%language fr  # mine")
    assert teachflow("check", "--course", course, LESSON) == 0


def test_a_released_course_has_its_prose_and_hints_in_the_language(course, tmp_path):
    assert teachflow("course", "release", course, "handout") == 0
    assert teachflow("lab", "--course", "handout", "--language", "zh", "--dir", "ada") == 0
    assert sources(tmp_path / "ada" / LESSON)[0].endswith("译")
    edit(tmp_path / "ada" / LESSON, "prediction = ...", "prediction = 7")
    teachflow("check", "--course", course, "--feedback", "pages", "ada")
    feedback = everything_in(tmp_path / "pages")
    assert "译" in feedback and "未作答" in feedback and 'lang="zh"' in feedback

    assert teachflow("export", "--course", course, "--language", "zh", "site") == 0
    assert "轮到你了" in (tmp_path / "site/01_spring.html").read_text("utf-8")
    assert not (tmp_path / "site/locale").exists()


def test_a_language_that_teachflow_lacks_gets_the_views_words_too(course, tmp_path):
    assert teachflow("course", "translate", course, "--language", "fr") == 0
    path = course / "locale/fr/teachflow_course.po"
    edit(path, 'msgid "Your turn."\nmsgstr ""', 'msgid "Your turn."\nmsgstr "À vous."')
    assert teachflow("export", "--course", course, "--language", "fr", "site") == 0
    assert "À vous." in (tmp_path / "site/01_spring.html").read_text("utf-8")
    assert not list(course.glob("locale/zh/teachflow_*"))


@pytest.mark.parametrize("language", ["xx", "fr_old", "../zh", "zh-CN", "en", ""])
def test_only_a_language_can_be_added(course, language, capsys):
    assert teachflow("course", "translate", course, "--language", language) == 2
    assert "not the code of a language" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["lab", "--dir", "out"], ["export", "out"]])
def test_a_language_that_the_course_lacks_is_refused(command, tmp_path, capsys):
    assert teachflow(*command, "--language", "fr") == 2
    assert "Choose en or zh" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_changing_language_keeps_every_answer_note_and_output(tmp_path):
    folder, path = tmp_path / "mine", tmp_path / "mine" / LINE
    Copy(BUNDLED, folder).refresh()
    edit(path, "my_loss = ...", "my_loss = 1.5")
    edit(path, "## A loss", "## A loss (ask about this)")
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(3, new_markdown_cell("我的笔记"))
    notebook.cells[1].outputs.append(new_output("stream", text="kept"))
    nbformat.write(notebook, path)
    work = json.loads(path.read_bytes())

    [said] = Copy(BUNDLED, folder, "zh").refresh()
    assert "now in 'zh'" in said
    text = path.read_text("utf-8")
    for kept in ("my_loss = 1.5", "(ask about this)", "我的笔记", '"kept"', "%language zh", "小结"):
        assert kept in text
    assert "## Recap" not in text and "Each term of" not in everything_in(folder)

    chinese = everything_in(folder)
    assert Copy(BUNDLED, folder).refresh() == Copy(BUNDLED, folder, "zh").refresh() == []
    assert everything_in(folder) == chinese

    assert len(Copy(BUNDLED, folder, "en").refresh()) == 1
    assert json.loads(path.read_bytes()) == work
    fresh = handout(BUNDLED).files
    assert [name for name in fresh if (folder / name).read_bytes() != fresh[name]] == [LINE]


def test_older_and_damaged_copies_survive_a_change_of_language(tmp_path):
    old, damaged = tmp_path / "19_playground.ipynb", tmp_path / LINE
    old.write_bytes(RELEASED_COPY.read_bytes().replace(b"...", b"42", 1))
    damaged.write_text("{ my work")
    code = notebooks.read(old).code
    said = " ".join(Copy(BUNDLED, tmp_path, "zh").refresh())
    assert list(map(notebooks.without_language_line, notebooks.read(old).code)) == code
    assert notebooks.read(old).language == "zh" and "newer versions: 19_playground" in said
    assert damaged.read_text() == "{ my work" and f"cannot be read or saved: {LINE}" in said


def test_a_lesson_is_restored_in_the_folders_language(tmp_path, capsys):
    assert teachflow("lab", "--language", "zh") == 0
    path = tmp_path / "teachflow-lessons" / LINE
    fresh = path.read_bytes()
    edit(path, "my_loss = ...", "my_loss = 1")
    assert teachflow("lab", "--restore", "2", "--language", "en") == 2
    assert teachflow("lab", "--restore", "2") == 0
    assert path.read_bytes() == fresh


def test_the_marks_are_the_same_in_either_language(tmp_path, capsys):
    for language in ("en", "zh"):
        Copy(BUNDLED, tmp_path / language, language).refresh()
        edit(tmp_path / language / LINE, "my_loss = ...", "my_loss = 1.5")
        edit(tmp_path / language / LINE, " = ...", " = 0")
        # Only its title tells which lesson this one is.
        notebook = nbformat.read(tmp_path / language / LINE, 4)
        del notebook.cells[1]
        nbformat.write(notebook, tmp_path / language / "homework.ipynb")
    paths = [f"{one}/{name}" for one in ("en", "zh") for name in (LINE, "homework.ipynb")]
    assert teachflow("check", "--json", *paths) == 1
    reports = json.loads(capsys.readouterr().out)
    marks = [[mark["status"] for mark in report["exercises"]] for report in reports]
    assert marks == [["pass", "wrong", "blank"]] * 4
    assert "梯度" in reports[2]["exercises"][1]["message"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("%load_ext teachflow\nx = 1", "%load_ext teachflow\n%language zh\nx = 1"),
        ("%load_ext teachflow  # views", "%load_ext teachflow  # views\n%language zh"),
        (
            "import os\nfrom checks import a",
            'import os\nimport teachflow; teachflow.set_language("zh")\nfrom checks import a',
        ),
    ],
)
def test_the_language_line_comes_where_it_can_run_and_goes_without_trace(before, after):
    cells = [{"cell_type": "code", "source": code} for code in (FIRST, before)]
    for language, wanted in [("zh", after), ("zh", after), (None, before)]:
        reword({"cells": cells}, {}, language)
        assert [cell["source"] for cell in cells] == [FIRST, wanted]


def test_the_chinese_export_has_the_same_files_and_its_own_outputs(tmp_path):
    assert teachflow("export", "--language", "zh", "site") == 0
    for notebook in [*LESSONS.glob("[0-9]*.ipynb"), *LESSONS.glob("solutions/*.ipynb")]:
        page = (tmp_path / "site" / notebook.relative_to(LESSONS)).with_suffix(".html")
        html = page.read_text("utf-8")
        assert '<html lang="zh">' in html and "课程目录" in html and "<a>" not in html
        assert "<b>Your turn." not in html and "<b>Correct." not in html
