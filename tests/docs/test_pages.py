"""The README and docs/: their examples run, their links lead somewhere, and none is stale."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import teachflow
from docs import api, names

ROOT = Path(__file__).parents[2]
PAGES = {path.stem: path for path in [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]}
TEXTS = {name: path.read_text("utf-8") for name, path in PAGES.items()}
FENCED = re.compile(r"(?ms)^ *```(\w*)\n.*?^ *```$")
NEEDS = {
    "keras": "h5py",
    "shipping": "onnxruntime",
    "tensorboard": "tensorboard",
    "parallel": "mpi4py",
}


@pytest.mark.parametrize("name", [name for name, text in TEXTS.items() if "```python" in text])
def test_the_examples_run(name, tmp_path):
    """In a process of their own, since they register ops and take over imports."""
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    command = [sys.executable, Path(__file__).with_name("given.py"), PAGES[name]]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("name", PAGES)
def test_no_example_escapes_by_lacking_its_language(name):
    # The reference's `pycon` blocks are docstrings, which test_docstrings.py runs.
    allowed = {"python", "sh", "console", "text", "json", *(["pycon"] if name == "api" else [])}
    assert set(FENCED.findall(TEXTS[name])) <= allowed


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", path.read_text("utf-8")))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", PAGES)
def test_the_links_lead_somewhere(name):
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", TEXTS[name]))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\]\(docs/(\w+)\.md", TEXTS["README"])
    assert {"README", "README.zh", *linked} == set(PAGES)


def test_the_readme_counts_the_lessons():
    count = len(list(ROOT.glob("lessons/[0-9][0-9]_*.ipynb")))
    assert f"a course of {count} Jupyter lessons" in TEXTS["README"]


@pytest.mark.parametrize("writer", [api, names], ids=["api", "names"])
def test_a_generated_page_is_current(writer):
    fix = f"Run `uv run python docs/{writer.PAGE.stem}.py`."
    assert TEXTS[writer.PAGE.stem].splitlines() == writer.page().splitlines(), fix


def test_the_reference_describes_every_public_name():
    listed = [name for section in api.SECTIONS.values() for name in section]
    assert sorted([*listed, *api.MODULES]) == sorted([*teachflow.__all__, "nn.init"])
    assert "|  |" not in api.page(), "Something public has no docstring."
