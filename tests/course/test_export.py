"""What `teachflow export` writes. `tests/browser/test_exported_course.py` opens the pages."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from teachflow.cli import main
from teachflow.course import lessons, pages
from teachflow.files.bundled import LESSONS


def test_every_notebook_has_a_page_and_every_link_leads_to_one(tmp_path):
    assert main(["export", str(tmp_path)]) == 0
    for notebook in [*LESSONS.glob("[0-9]*.ipynb"), *LESSONS.glob("solutions/*.ipynb")]:
        assert (tmp_path / notebook.relative_to(LESSONS).with_suffix(".html")).is_file()
    for page in tmp_path.rglob("*.html"):
        html = page.read_text(encoding="utf-8")
        assert "<a>" not in html, f"{page} has a link to something that was not exported"
        for link in map(urlsplit, re.findall(r'<a href="([^"]*)"', html)):
            if link.path and not link.scheme:
                assert (page.parent / unquote(link.path)).is_file(), (page, link.path)
        for formula in re.findall(r"<math.*?</math>", html):
            assert "\\" not in formula, f"{page} has a LaTeX command that was not understood"


@pytest.fixture
def small_course(tmp_path, monkeypatch):
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons/start.ipynb").write_bytes((LESSONS / "start.ipynb").read_bytes())
    monkeypatch.setattr(lessons, "LESSONS", tmp_path / "lessons")
    monkeypatch.setattr(lessons, "BUNDLED", lessons.Course(tmp_path / "lessons"))
    return tmp_path / "site"


def test_it_replaces_its_own_pages_and_nobody_elses(small_course, capsys):
    command, home = ["export", str(small_course)], small_course / "index.html"
    assert [main(command), main(command)] == [0, 0]
    home.write_text("My own page")
    assert main(command) == 2
    assert "index.html is in the way" in capsys.readouterr().err
    assert home.read_text() == "My own page"


def test_what_has_left_the_course_leaves_the_site_unless_it_was_edited(small_course):
    sources = [lessons.LESSONS / name for name in ("answers.md", "notes.md")]
    for source in sources:
        source.write_text("# A page")
    assert main(["export", str(small_course)]) == 0
    (small_course / "notes.html").write_text("My own page")
    for source in sources:
        source.unlink()
    assert main(["export", str(small_course)]) == 0
    assert {page.name for page in small_course.glob("*.html")} == {"index.html", "notes.html"}


def test_a_file_cannot_be_the_folder(small_course, capsys):
    small_course.write_text("notes")
    assert main(["export", str(small_course)]) == 2
    assert "Cannot save to" in capsys.readouterr().err


def test_formulas_become_mathml_and_code_stays_text():
    html = pages.prose(r"$\frac{a_1}{b_2}$ for $x<y$, and `$a$ <b>`", lambda target: target)
    assert html.count("<math") == 2
    assert "<mfrac>" in html
    assert "<code>$a$ &lt;b&gt;</code>" in html
    assert "<script>" not in pages.code("print('<script>')")
