"""What the lessons and docs of release 0.1.0 use. Students keep their copies, so it must stay."""

import json
import pkgutil
from importlib import import_module
from pathlib import Path

import matplotlib.style
import pytest

import teachflow
import teachflow.notebook
from teachflow.notebook.excerpts import Moved, excerpt

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("statement", RELEASED["imports"])
def test_an_import_still_works(statement):
    exec(statement, {})


@pytest.mark.parametrize("lesson", RELEASED["checks"])
def test_a_lesson_still_has_its_checks(lesson):
    checks = import_module(f"teachflow.notebook.checks.{lesson}")
    assert set(RELEASED["checks"][lesson]) <= set(vars(checks))


@pytest.mark.parametrize(
    ("path", "ends"), [(path, ends) for path, *ends in RELEASED["excerpts"]], ids=str
)
def test_an_excerpt_is_its_passage_or_says_that_it_has_moved(path, ends):
    shown = excerpt(path, *ends)
    wanted = "has moved" if isinstance(shown, Moved) else ends[0].strip()
    assert wanted in repr(shown) and wanted in shown._repr_markdown_()


def test_the_style_is_still_there():
    before = dict(matplotlib.rcParams)
    with matplotlib.style.context("teachflow.notebook.lesson"):
        assert dict(matplotlib.rcParams) != before


def test_no_other_old_path_is_kept():
    def public(package):
        return {m.name for m in pkgutil.iter_modules(package.__path__) if m.name[0] != "_"}

    assert public(teachflow.notebook) == {
        "byte_pairs", "checkpoint", "checks", "comparing", "excerpts", "exercises", "jobs",
        "magics", "projects", "restarts", "show",
    }  # fmt: skip
    loose = {path.stem for path in Path(teachflow.__file__).parent.glob("[!_]*.py")}
    assert loose == {"cli", "extras"}
