"""What students get of a teacher's notebook and folder. SECRET marks what they must not."""

import io
import json
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from teachflow.core.errors import UsageError
from teachflow.course import answers, notebooks, table
from teachflow.course.handouts import RELEASE_RECORD, handout
from teachflow.course.lessons import Course
from teachflow.course.marking import Report
from teachflow.notebook.exercises import Mistake, exercise

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"


def for_students(*cells, **metadata):
    document = notebooks.parse(json.dumps(new_notebook(cells=cells, metadata=metadata)).encode())
    text = notebooks.as_bytes(answers.for_students(document)).decode()
    assert "SECRET" not in text
    nbformat.validate(json.loads(text))
    return nbformat.reads(text, as_version=4).cells


@pytest.mark.parametrize(
    ("source", "left"),
    [
        (f"{BEGIN}\nSECRET = 1\na, b = 2, 3\n{END}\nf(a, b)", "a = ...\nb = ...\nf(a, b)"),
        (f"def f():\n{BEGIN}\n    return SECRET\n{END}", "def f():\n    return ..."),
        (f"{BEGIN}\ndef f():\n    return SECRET\n{END}\ng(f)", "f = ...\ng(f)"),
        (f"x = [\n  {BEGIN}\n  SECRET(1),\n  {END}\n]", "x = [\n  ...\n]"),
        ("# begin  solution\r\nSECRET\r\n#End Solution\r\nf()", "...\nf()"),
        ("f()\n### BEGIN HIDDEN TESTS\nassert SECRET\n### END HIDDEN TESTS", "f()"),
    ],
)
def test_an_answer_gives_way_to_dots(source, left):
    [cell] = for_students(new_code_cell(source))
    assert [line for line in cell.source.split("\n") if "YOUR CODE" not in line] == left.split("\n")


def test_a_cell_that_nbgrader_calls_an_answer_needs_no_comments():
    noted = {"nbgrader": {"solution": True, "grade_id": "a"}}
    code, _, prose = for_students(
        new_code_cell("x = SECRET", metadata=noted),
        new_code_cell("assert x"),
        new_markdown_cell("SECRET", metadata=noted),
    )
    assert (code.source, prose.source) == ("# YOUR CODE HERE\nx = ...", "YOUR ANSWER HERE")


def test_a_released_answer_cell_reaches_the_lab_whole():
    source = f'def f(x):\n    "Square it."\n    {BEGIN}\n    return SECRET\n    {END}'
    [released] = for_students(new_code_cell(source, metadata={"nbgrader": {"solution": True}}))
    assert "Square it." in released.source and for_students(released) == [released]


def test_nothing_leaks_through_prose_outputs_attachments_or_metadata():
    prose = "![](attachment:q.png)\n=== BEGIN SOLUTION ===\n![](attachment:a.png)\nEND SOLUTION"
    pictures = {"q.png": {"image/png": "shown"}, "a.png": {"image/png": "SECRET"}}
    cells = for_students(
        new_markdown_cell(prose, attachments=pictures),
        new_markdown_cell("Why?\n=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
        new_code_cell("1", outputs=[new_output("stream", text="SECRET")], metadata={"x": "SECRET"}),
        widgets={"state": "SECRET"},
    )
    assert (list(cells[0].attachments), cells[1].source) == (["q.png"], "Why?")


@pytest.mark.parametrize(
    "source",
    [f"{BEGIN}\nx", f"x\n{END}", f"{BEGIN}\n{BEGIN}\n{END}", f"{BEGIN} x {END}", "### AUTOTEST x"],
)
def test_markers_that_cannot_be_followed_are_refused(source):
    with pytest.raises(UsageError, match="Cell 2: "):
        for_students(new_code_cell(""), new_code_cell(source))


def test_only_the_courses_own_files_are_handed_out(tmp_path):
    def notebook(code):
        return json.dumps(new_notebook(cells=[new_code_cell(code)])).encode()

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packing:
        packing.writestr("course/01_a.ipynb", "SECRET")
    given = {
        "01_a.ipynb": notebook("from checks import a as check"),
        "01_a.csv": "质量\r\n1\r\n".encode("gbk"),
        "checks/a.py": b"x = 1\n### BEGIN HIDDEN TESTS\nSECRET\n### END HIDDEN TESTS\n",
        "data/old/1.png": b"\x89PNG",
    }
    secret = [
        *("checks/private/a.py", "checks/private_old/a.py", "checks/__pycache__/a.pyc"),
        *("checks/a.py~", "checks/a - 副本.py", "checks/.a.py.swp", "Solutions/a.txt"),
        *(".ipynb_checkpoints/01_a-checkpoint.ipynb", "01_a.ipynb.bak", "01_a-Copy1.ipynb"),
        *("01_a.pdf", "01_a.py", ".git/config", "env/pyvenv.cfg", "env/lib/a.py"),
    ]
    withheld = dict.fromkeys(secret, b"SECRET") | {
        "printed.html": f"{BEGIN} SECRET".encode(),
        "last_year.zip": archive.getvalue(),
        "marks.csv": table.as_csv([Report("SECRET")]),
        "saved_by_excel.csv": table.as_csv([Report("张三")]).decode("utf-8-sig").encode("gbk"),
        RELEASE_RECORD: b"{}",  # the course began as a colleague's release
        "handed_in/ada.ipynb": notebook("from checks import a as check\nSECRET"),
    }
    for name, content in (given | withheld).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "shortcut.py").symlink_to("checks/private/a.py")
    (tmp_path / "data/up").symlink_to("..")

    files = handout(Course(tmp_path)).files
    assert set(files) == set(given)
    assert (files["01_a.csv"], files["checks/a.py"]) == (given["01_a.csv"], b"x = 1\n")


def test_a_check_cannot_pass_an_answer_by_returning_a_refusal():
    @exercise
    def public(answer):
        raise Mistake("No.")

    assert exercise(lambda answer: public(answer))(1).outcome == "Not yet"
    assert exercise(lambda answer: answer == 7)(1).outcome == "Not yet"


@pytest.mark.parametrize("points", [-1, "2", float("nan")])
def test_senseless_points_are_refused(points):
    with pytest.raises(UsageError, match="points"):
        exercise(points=points)
