"""A teacher's own course: made, released, answered, marked and exported."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from teachflow.cli import main
from teachflow.course import judge, lab
from teachflow.files import writing
from teachflow.notebook.exercises import Verdict

LESSON, ANSWER, PRIVATE = "01_spring.ipynb", "(predicted - measured) ** 2", "any two arrays"


def teachflow(*arguments):
    return main([str(argument) for argument in arguments])


def save(path, *cells):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)


def everything_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return "".join(path.read_text("utf-8", "replace") for path in paths)


def marks(course, *notebooks):
    sheet = course.with_name("marks.csv")
    teachflow("check", "--course", course, "--csv", sheet, *notebooks)
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def course(tmp_path):
    assert teachflow("course", "new", tmp_path / "物理") == 0
    return tmp_path / "物理"


def test_the_starter_is_released_answered_and_marked(course, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_serve", lambda flags: None)
    assert teachflow("course", "release", course, "handout") == 0
    said = capsys.readouterr().out
    assert f"{LESSON}: 2 exercises, 3 points" in said and "Warning" not in said
    assert ANSWER in everything_in(course) and PRIVATE in everything_in(course)
    released = everything_in(tmp_path / "handout")
    assert ANSWER not in released and PRIVATE not in released
    assert not list(course.rglob("__pycache__"))

    assert teachflow("lab", "--course", "handout", "--dir", "class/ada") == 0
    shutil.copytree("class/ada", "class/张三")
    # The second answer suits only the check that students can read.
    for student, loss in [("ada", f"np.mean({ANSWER})"), ("张三", "5")]:
        path = tmp_path / "class" / student / LESSON
        work = path.read_text("utf-8").replace("prediction = ...", "prediction = 7")
        path.write_text(work.replace("return ...", f"return {loss}"), "utf-8")
    rows = marks(course, "--feedback", "feedback", shutil.make_archive("week", "zip", "class"))
    assert [(row["notebook"].split(".zip/")[1], row["passed"], row["points"]) for row in rows] == [
        (f"ada/{LESSON}", "2", "3"),
        (f"张三/{LESSON}", "1", "1"),
    ]
    page = (tmp_path / "feedback/张三/01_spring.html").read_text("utf-8")
    assert "1 of 3 points" in page and PRIVATE in page and "ada/" not in page


def test_an_export_has_outputs_and_pictures_but_no_answer(course, tmp_path):
    (course / "start.ipynb").unlink()
    stale = [new_output("stream", text="SECRET")]
    pictures = {"a.png": {"image/png": "AAAA"}}
    save(
        course / LESSON,
        new_markdown_cell("![](attachment:a.png) [data](data/spring.csv)", attachments=pictures),
        "### BEGIN SOLUTION\nx = 'SECRET'\n### END SOLUTION",
        new_code_cell("print(x, open('data/spring.csv').read(4).upper())", outputs=stale),
    )
    assert teachflow("export", "--course", course, tmp_path / "site") == 0
    site = everything_in(tmp_path / "site")
    assert "SECRET" not in site and PRIVATE not in site
    for part in ("Ellipsis MASS", "base64,AAAA", 'href="data/spring.csv"', 'href="01_spring.html"'):
        assert part in site
    (tmp_path / "site/data/spring.csv").write_bytes(b"edited")
    assert teachflow("export", "--course", course, tmp_path / "site") == 2


def test_a_release_names_every_fault_and_writes_nothing(course, tmp_path, capsys):
    (course / "start.ipynb").unlink()
    start = "from checks import spring as check"
    save(course / LESSON, start, "check.prediction(...)", "check.loss(lambda a, b: 5)", "1 / 0")
    save(course / "02_typo.ipynb", start, "check.los(1)")
    assert teachflow("course", "release", course, tmp_path / "out") == 2
    said = capsys.readouterr().err
    for words in ("prediction has no answer", "loss does not pass", "4 raised Zero", "'los'"):
        assert words in said
    assert not (tmp_path / "out").exists()


def test_added_exercises_and_nbgraders_tests_count_beside_bundled_ones(tmp_path, capsys):
    (course := tmp_path / "course").mkdir()
    (course / "checks").mkdir()
    (course / "checks/extra.py").write_text(
        "from teachflow.notebook.exercises import exercise\n"
        "def helper(): return 1\n"
        "@exercise(points=0.5)\n"
        "def added(answer): assert answer == 1\n",
        "utf-8",
    )
    (course / "checks/private").mkdir()
    (course / "checks/private/extar.py").write_bytes(b"@exercise")
    tests = "assert f(1) == 1\n### BEGIN HIDDEN TESTS\nassert f(3) == 9\n### END HIDDEN TESTS"
    save(
        course / "01_line.ipynb",
        "from teachflow.notebook.checks import fitting_a_line as check\ncheck.loss(...)",
        "from checks import extra\nextra.added(extra.helper())",
        "def f(x):\n    ### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION",
        new_code_cell(tests, metadata={"nbgrader": {"grade": True, "grade_id": "f", "points": 4}}),
    )
    assert teachflow("course", "release", course, tmp_path / "out") == 0
    said = capsys.readouterr().out
    assert "3 exercises, 5.5 points" in said and "added passes as students get it" in said
    assert "extar.py is not used" in said
    path = tmp_path / "out/01_line.ipynb"
    work = path.read_text("utf-8").replace("loss(...)", "loss(3.5)")
    path.write_text(work.replace("return ...", "return 1"), "utf-8")
    [row] = marks(course, path)
    assert [row[f"check.{name}"] for name in ("loss", "added", "f")] == ["pass", "pass", "wrong"]
    assert (row["points"], row["possible"]) == ("1.5", "5.5")


def test_a_check_in_a_loop_leaves_a_short_record_that_has_its_pass(tmp_path):
    check = judge._noting("a", Verdict, verdicts := tmp_path / "verdicts")
    for outcome in ["Not yet"] * 1000 + ["Correct"]:
        check(outcome, "x" * 10_000)
    record = verdicts.read_text("ascii")
    assert len(record) < 300_000 and "Correct" in record


def test_a_second_release_replaces_the_first_but_nobodys_work(tmp_path, capsys):
    (course := tmp_path / "course").mkdir()
    save(course / "01_a.ipynb")
    command = ("course", "release", course, out := tmp_path / "out")
    assert teachflow(*command) == 0
    (course / "01_a.ipynb").rename(course / "02_a.ipynb")
    assert teachflow(*command) == 0
    assert [path.name for path in out.glob("*.ipynb")] == ["02_a.ipynb"]
    save(out / "02_a.ipynb", "my_work = 1")
    assert teachflow(*command) == 2
    assert "in the way" in capsys.readouterr().err and "my_work" in everything_in(out)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("course new 物理", "already exists"),
        ("course release 物理 物理/out", "inside the course"),
        ("course release 物理 .", "in the way"),
        ("course release nowhere out", "not a course"),
        ("export --course 物理 物理", "inside the course"),
        (f"check --csv 物理/{LESSON} any.ipynb", "would replace"),
    ],
)
def test_a_slip_is_refused_and_changes_nothing(course, monkeypatch, capsys, arguments, words):
    monkeypatch.chdir(course.parent)
    before = everything_in(course.parent)
    assert teachflow(*arguments.split()) == 2
    assert words in capsys.readouterr().err and everything_in(course.parent) == before


@pytest.mark.parametrize("name", ["a:b.csv", "aux.csv", "a.", "START.ipynb"])
def test_a_name_that_windows_cannot_hold_is_not_released(course, tmp_path, capsys, name):
    shutil.copy(course / "start.ipynb", course / name)
    assert teachflow("course", "release", course, tmp_path / "out") == 2
    assert "Windows" in capsys.readouterr().err


AS_ON_WINDOWS = """
import asyncio, sys, warnings
from teachflow.cli import main

def proactor(): raise NotImplementedError("the default loop cannot wait on a socket")
asyncio.events.new_event_loop = proactor
warnings.filterwarnings("error", category=EncodingWarning, module="teachflow")
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("code_page", "shown"), [("gbk", "张三\\U0001f600"), ("cp1252", "\\u5f20")]
)
def test_marking_survives_a_windows_code_page_and_event_loop(course, tmp_path, code_page, shown):
    save(tmp_path / "张三😀.ipynb", "from checks import spring as check", "check.prediction(7)")
    command = [sys.executable, "-X", "warn_default_encoding", "-c", AS_ON_WINDOWS, "check"]
    command += ["--course", course, "--csv", "marks.csv", "--feedback", "pages", "张三😀.ipynb"]
    environment = os.environ | {"PYTHONIOENCODING": code_page}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
    assert run.returncode == 1 and b"Traceback" not in run.stderr, run.stderr
    assert shown in run.stdout.decode(code_page) and b"1/3" in run.stdout
    assert "张三😀.ipynb,01_spring,1,2" in (tmp_path / "marks.csv").read_text("utf-8")


def test_a_sheet_that_is_open_in_excel_is_reported_before_marking(tmp_path, monkeypatch, capsys):
    (sheet := tmp_path / "marks.csv").write_bytes(b"earlier")
    really_open = Path.open

    def open_unless_in_use(path, mode="r", *arguments, **options):
        if path == sheet and "r" not in mode:
            raise PermissionError(13, "Permission denied")
        return really_open(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_unless_in_use)
    monkeypatch.setattr(writing, "sys", SimpleNamespace(platform="win32"))
    assert teachflow("check", "--csv", sheet, "any.ipynb") == 2
    printed = capsys.readouterr()
    assert "close it" in printed.err and not printed.out and sheet.read_bytes() == b"earlier"
