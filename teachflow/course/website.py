"""`teachflow export`, which writes one page for each notebook from its stored outputs.

Nothing is run. Each page stands alone, and `pages.py` makes what is on it.
"""

import os
import posixpath
from functools import partial
from importlib.resources import files
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from markupsafe import Markup

from teachflow.core.errors import UsageError
from teachflow.course import notebooks, pages
from teachflow.course.lessons import LESSONS, START_PAGE
from teachflow.files.writing import saving, write_file
from teachflow_widgets import assets, fonts
from teachflow_widgets.markup import join, tag

HOME = "index.html"
# It tells a page that an earlier export wrote, and that this one may replace.
_SIGNATURE = '<meta name="generator" content="teachflow export">'
_HEAD = Markup(
    f'<meta charset="utf-8">{_SIGNATURE}<meta name="viewport" content="width=device-width">'
    '<link rel="icon" href="data:,">'
)


def export(folder: Path) -> int:
    """Write the course, and return the number of pages. None is written until all are made."""
    patterns = ("*.ipynb", "*.md", "solutions/*.ipynb", "[!.]*/README.md")
    paths = sorted(path for pattern in patterns for path in LESSONS.glob(pattern))
    titles = {path.relative_to(LESSONS).as_posix(): _title(path) for path in paths}
    with saving(folder):
        for source in titles:
            _refuse_to_replace(folder / _address(source))
    made = {_address(source): _page(source, titles) for source in titles}
    for address, page in made.items():
        write_file(folder / address, page.encode())
    return len(titles)


def _title(path: Path) -> str:
    if path.suffix == ".ipynb":
        return notebooks.read(path).title or path.stem
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def _address(source: str) -> str:
    return HOME if source == START_PAGE else f"{posixpath.splitext(source)[0]}.html"


def _refuse_to_replace(path: Path) -> None:
    if os.path.exists(path) and not (path.is_file() and _SIGNATURE.encode() in _start_of(path)):
        raise UsageError(
            f"{path} is in the way, and no earlier export wrote it.",
            "Move it, or export to another folder.",
        )


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1000)


def _link(here: str, titles: dict[str, str], target: str) -> str | None:
    """Where a link in the notebook `here` leads, among the pages."""
    parts = urlsplit(target)
    if parts.scheme or not parts.path:
        return target
    source = posixpath.normpath(posixpath.join(posixpath.dirname(here), unquote(parts.path)))
    if source not in titles:
        return None
    return _path_to(source, here) + (f"#{parts.fragment}" if parts.fragment else "")


def _path_to(source: str, here: str) -> str:
    return "../" * here.count("/") + _address(source)


def _page(source: str, titles: dict[str, str]) -> str:
    path, relink = LESSONS / source, partial(_link, source, titles)
    if path.suffix == ".ipynb":
        content = pages.cells(nbformat.read(path, as_version=4), relink)
    else:
        content = pages.prose(path.read_text(encoding="utf-8"), relink)
    if path.name == "README.md":  # of a project, whose scripts go below it
        for script in sorted(path.parent.glob("*.py")):
            content += tag("h2", script.name) + pages.code(script.read_text(encoding="utf-8"))

    css = files("teachflow.course").joinpath("course.css").read_text(encoding="utf-8")
    style = tag("style", Markup(assets.read("theme.css") + css)) + fonts.embedded(content)
    note = "The steppers work in this copy. To run cells, exercises and playgrounds, use "
    reminder = tag("p", note, tag("code", "teachflow lab"), ".", class_="course-note")
    head = tag("head", _HEAD, tag("title", f"{titles[source]} · teachflow"), style)
    body = tag("body", _contents(source, titles), tag("main", reminder, content), class_="tf-page")
    return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}"


def _contents(here: str, titles: dict[str, str]) -> Markup:
    listed = [START_PAGE, *(name for name in titles if "/" not in name and name != START_PAGE)]
    links = join(
        tag(
            "a",
            titles[name],
            href=_path_to(name, here),
            aria_current="page" if name == here else None,
        )
        for name in listed
    )
    return tag("nav", tag("b", "teachflow"), links, class_="course-contents", aria_label="Lessons")
