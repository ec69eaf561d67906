"""What a class hands in, and the spreadsheet and pages that go back."""

import csv
import io
import os
import zipfile

import pytest

from teachflow.core.errors import UsageError
from teachflow.course import feedback, submissions, table
from teachflow.course.marking import Mark, Report

NOTEBOOK = b'{"cells": [{"cell_type": "code", "source": "x = 1"}]}'


def zipped(files, encoding=None):
    """With an encoding, the names are written in it and lack the UTF-8 flag."""

    class Member(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            return self.filename.encode(encoding), self.flag_bits & ~0x800

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(Member(name) if encoding else name, data)
    return content.getvalue()


def find(folder, content):
    (folder / "a.zip").write_bytes(content)
    found = submissions.Search(["data/given.zip"]).find([folder])
    assert os.listdir(folder) == ["a.zip"]
    return {one.name.removeprefix(f"{folder}/"): one.problem or one.notebook.code for one in found}


@pytest.mark.parametrize("encoding", [None, "gbk", "utf-8"])
def test_chinese_names_are_read_in_nested_zips(tmp_path, encoding):
    # In GBK, 郑伟 is also valid UTF-8, and the second byte of 玕 is a backslash.
    inner = zipped({"郑伟.ipynb": NOTEBOOK, "玕\\作业.IPYNB": NOTEBOOK}, encoding)
    assert find(tmp_path, zipped({"一班/张三.zip": inner, "José.ipynb": NOTEBOOK}, encoding)) == {
        "a.zip/José.ipynb": ["x = 1"],
        "a.zip/一班/张三.zip/玕/作业.IPYNB": ["x = 1"],
        "a.zip/一班/张三.zip/郑伟.ipynb": ["x = 1"],
    }


def test_copies_solutions_and_the_courses_files_are_passed_over(tmp_path):
    names = ["__MACOSX/a/._b.ipynb", "a/.ipynb_checkpoints/b.ipynb", "a/solutions/b.ipynb"]
    files = dict.fromkeys([*names, "a/given.zip", "a/notes.txt", "a/b.ipynb"], NOTEBOOK)
    assert list(find(tmp_path, zipped(files))) == ["a.zip/a/b.ipynb"]


def test_a_notebook_that_a_browser_renamed_is_found(tmp_path):
    files = dict.fromkeys(["a.ipynb.json", "b.ipynb.txt", "data.json"], NOTEBOOK)
    assert list(find(tmp_path, zipped(files))) == ["a.zip/a.ipynb.json", "a.zip/b.ipynb.txt"]


def test_what_cannot_be_read_gets_a_row_and_costs_nobody_else(tmp_path):
    deep = zipped({"b.ipynb": NOTEBOOK})
    for _ in range(3):
        deep = zipped({"b.zip": deep})
    files = {"1.zip": b"?", "2.rar": b"?", "3.zip": zipped({"a.pdf": b""}), "4.zip": deep}
    content = zipped(files | {"5.ipynb": b"intact", "6.ipynb": NOTEBOOK})
    *problems, good = find(tmp_path, content.replace(b"intact", b"broken")).values()
    words = ["not a zip", "Only zip", "no notebooks", "inside 4", "damaged inside"]
    assert all(word in problem for word, problem in zip(words, problems, strict=True))
    assert good == ["x = 1"]


@pytest.mark.parametrize("limit", ["MOST_UNPACKED", "MOST_MEMBERS"])
def test_a_limit_counts_the_inner_zips_too(tmp_path, monkeypatch, limit):
    inner = zipped({"b.ipynb": NOTEBOOK})
    monkeypatch.setattr(submissions, limit, len(inner) if limit == "MOST_UNPACKED" else 1)
    [(name, problem)] = find(tmp_path, zipped({"b.zip": inner})).items()
    assert name == "a.zip" and " over " in problem


def test_a_wildcard_that_the_shell_left_alone_is_expanded(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.ipynb").write_bytes(NOTEBOOK)
    found = submissions.Search([]).find([tmp_path / "*.ipynb"])
    assert [one.notebook.name for one in found] == ["a", "b"]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", " =1", "＝1"])
def test_a_spreadsheet_gets_text_and_no_formula(text):
    marks = [Mark("a", "pass", "", 2.5), Mark("total", "wrong", 'x,"张"\n=1')]
    content = table.as_csv([Report(text, text, text, marks)])
    assert content.startswith("\ufeffnotebook,".encode()) and content.count(b"\r\n") == 2
    [row] = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert row == dict.fromkeys(["notebook", "lesson", "problem"], f"'{text}") | {
        "passed": "1",
        "total": "2",
        "points": "2.5",
        "possible": "3.5",
        "check.a": "pass",
        "check.total": "wrong",
        "messages": 'total: x,"张"\\n=1',
    }


def test_a_wide_space_in_a_name_is_shown_as_a_space():
    assert "张 三" in table.as_csv([Report("张\u3000三")]).decode()


def test_feedback_stays_in_its_folder_under_names_that_windows_allows(tmp_path):
    names = ["../../up", "/root/a", "C:/a?", "a/nul", "Ada/a", "ada/A", "b/" + "张" * 200]
    marks = [Mark("a", "wrong", "<script> `x < y`")]
    reports = [Report(f"in/class.zip/{name}.ipynb", "01_a", None, marks) for name in names]
    feedback.write(reports, tmp_path / "out")
    pages = {path.relative_to(tmp_path).as_posix(): path for path in tmp_path.rglob("*.html")}
    safe = ["._/._/up", "root/a", "C_/a_", "a/_nul", "Ada/a", "ada/A (2)", "b/" + "张" * 66]
    assert set(pages) == {f"out/{name}.html" for name in safe}
    page = pages["out/Ada/a.html"].read_text("utf-8")
    assert "&lt;script&gt; <code>x &lt; y</code>" in page and "class.zip" not in page


def test_students_marked_one_at_a_time_keep_their_own_pages(tmp_path):
    for student in ("ada", "bo"):
        feedback.write([Report(f"late/{student}/a.ipynb", problem="Damaged.")], tmp_path)
    assert sorted(path.parent.name for path in tmp_path.glob("*/a.html")) == ["ada", "bo"]


def test_feedback_replaces_only_its_own_pages(tmp_path):
    for _ in range(2):
        feedback.write([Report("a.ipynb", problem="Damaged.")], tmp_path)
    (tmp_path / "a.html").write_bytes(b"mine")
    with pytest.raises(UsageError, match="in the way"):
        feedback.write([Report("a.ipynb", problem="Damaged.")], tmp_path)
