"""`teachflow export`, which writes one page for each notebook. `pages.py` makes what is on it.

The bundled lessons show their stored outputs. A teacher's outputs come from the answers, so those
notebooks are run as students get them.
"""

import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from fnmatch import fnmatch
from functools import partial
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from markupsafe import Markup

from teachflow.core.errors import UsageError
from teachflow.course import editions, handouts, notebooks, pages, running
from teachflow.course.fingerprints import as_record, fingerprint, fingerprint_of, read_record
from teachflow.course.handouts import EXPORT_RECORD
from teachflow.course.lessons import START_PAGE, Course
from teachflow.files.writing import saving, write_file
from teachflow.languages import writing_in
from teachflow.languages.catalogs import LOCALE
from teachflow_widgets import assets, fonts
from teachflow_widgets.markup import join, tag
from teachflow_widgets.translation import ENGLISH, current_language, tr

HOME = "index.html"


def export(
    course: Course, folder: Path, seconds: float = 300, jobs: int = 2, language: str = ENGLISH
) -> int:
    """Write the course, and return the number of pages. None is written until all are made."""
    course.refuse_inside(folder)
    given = editions.edition(course, handouts.handout(course).files, language)
    sources = [name for name in given if name.endswith((".ipynb", ".md"))]
    titles = {START_PAGE: course.name} | {name: _title(name, given[name]) for name in sources}
    others = {name: given[name] for name in given if name not in titles and not _is_check(name)}
    others = {name: others[name] for name in others if not fnmatch(name, f"{LOCALE}/*/*.po")}
    addresses = Counter([*map(_address, titles), *others])
    if twice := [address for address, count in addresses.items() if count > 1]:
        raise UsageError(f"Two files of the course would both become {twice[0]}.", "Rename one.")
    record = read_record(folder / EXPORT_RECORD)
    with saving(folder):
        for source in titles:
            refuse_to_replace(folder / _address(source), "export")
        for name, content in others.items():
            path, ours = folder / name, (record.get(name), fingerprint_of(name, content))
            if os.path.exists(path) and fingerprint(path) not in ours:
                raise _in_the_way(path, "export")

    with_outputs = _with_outputs(course, given, seconds, jobs, language)
    with writing_in(language, course.folder):
        made = others | {
            _address(name): _page(name, with_outputs.get(name), given, titles).encode()
            for name in titles
        }
    _remove_unedited(folder, {name: record[name] for name in record if name not in made})
    for name, content in made.items():
        write_file(folder / name, content)
    record = {name: fingerprint_of(name, content) for name, content in made.items()}
    write_file(folder / EXPORT_RECORD, as_record(record))
    return len(titles)


def _remove_unedited(folder: Path, record: Mapping[str, str]) -> None:
    """A file may have left the course because it gave an answer away."""
    for name, as_written in record.items():
        path = folder / name
        if path.resolve().is_relative_to(folder.resolve()) and fingerprint(path) == as_written:
            with saving(path):
                path.unlink()


def _is_check(name: str) -> bool:
    """Reading a check gives its answer away, and no page can run it."""
    return name.startswith("checks/")


def _with_outputs(
    course: Course, given: Mapping[str, bytes], seconds: float, jobs: int, language: str
) -> dict[str, Any]:
    names = [name for name in given if name.endswith(".ipynb")]
    if course.is_bundled:
        stored = (editions.stored(course, name, given[name], language) for name in names)
        return {name: nbformat.reads(json.dumps(one), 4) for name, one in zip(names, stored)}
    found = {name: nbformat.reads(given[name].decode(), as_version=4) for name in names}

    async def run(name: str) -> str | None:
        with handouts.scratch_copy(given) as folder:
            try:
                await running.refresh(found[name], (folder / name).parent, seconds, True)
            except running.Stopped as stop:
                return f"{name}: {stop}."
        return None

    if failures := list(filter(None, running.several_at_once(run, names, jobs, progress=True))):
        raise UsageError(" ".join(failures), "Nothing was exported.")
    return found


def _title(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        return notebooks.summary(name, notebooks.parse(content)).title or Path(name).stem
    return _text(content).partition("\n")[0].lstrip("# ").strip() or Path(name).stem


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def _address(source: str) -> str:
    return HOME if source == START_PAGE else f"{posixpath.splitext(source)[0]}.html"


def refuse_to_replace(path: Path, command: str) -> None:
    """A command replaces only the pages that it wrote itself."""
    if os.path.exists(path) and not (
        path.is_file() and handouts.is_signed(_start_of(path), command)
    ):
        raise _in_the_way(path, command)


def _in_the_way(path: Path, command: str) -> UsageError:
    return UsageError(
        f"{path} is in the way, and no earlier `teachflow {command}` wrote it.",
        "Move it, or choose another folder.",
    )


def _start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1000)


def _link(here: str, given: Mapping[str, bytes], titles: dict[str, str], target: str) -> str | None:
    """Where a link in the notebook `here` leads, among the pages."""
    parts = urlsplit(target)
    if parts.scheme or not parts.path:
        return target
    source = posixpath.normpath(posixpath.join(posixpath.dirname(here), unquote(parts.path)))
    if source not in titles:
        return target if source in given and not _is_check(source) else None
    return _path_to(source, here) + (f"#{parts.fragment}" if parts.fragment else "")


def _path_to(source: str, here: str) -> str:
    return "../" * here.count("/") + quote(_address(source))


def _page(source: str, notebook: Any, given: Mapping[str, bytes], titles: dict[str, str]) -> str:
    relink = partial(_link, source, given, titles)
    if notebook:
        content = join(_cell(cell, relink) for cell in notebook.cells)
    elif source in given:
        content = pages.prose(_text(given[source]), relink)
    else:  # the course has no start page
        listed = [name for name in titles if "/" not in name and name != START_PAGE]
        items = (tag("li", tag("a", titles[name], href=_path_to(name, source))) for name in listed)
        content = tag("div", tag("h1", titles[source]), tag("ul", *items), class_="course-prose")
    if source.endswith("/README.md"):  # of a project, whose scripts go below it
        for name in given:
            if name.endswith(".py") and posixpath.dirname(name) == posixpath.dirname(source):
                content += tag("h2", posixpath.basename(name)) + pages.code(_text(given[name]))

    note = tr("The steppers work in this copy. To run cells, exercises and playgrounds, use {lab}.")
    flag = f" --language {current_language()}" * (current_language() != ENGLISH)
    before, _, after = note.partition("{lab}")
    reminder = tag("p", before, tag("code", f"teachflow lab{flag}"), after, class_="course-note")
    body = _contents(source, titles) + tag("main", reminder, content)
    return document(f"{titles[source]} · teachflow", body, "export")


def _cell(cell: Any, relink: pages.Relink) -> Markup:
    """With the pictures that were pasted into it."""

    def embedded(picture: re.Match[str]) -> str:
        for kind, data in cell.get("attachments", {}).get(unquote(picture[1]), {}).items():
            return str(Markup('src="data:{};base64,{}"').format(kind, data))
        return picture[0]

    html = pages.cells(SimpleNamespace(cells=[cell]), relink)
    return Markup(re.sub(r'src="attachment:([^"]*)"', embedded, html))


def document(title: str, body: Markup, command: str, more_css: str = "") -> str:
    """A whole page, with its styles and fonts inside it."""
    css = files("teachflow.course").joinpath("course.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        Markup(f'<meta charset="utf-8">{handouts.SIGNATURE.format(command)}'),
        Markup('<meta name="viewport" content="width=device-width">'),
        Markup('<link rel="icon" href="data:,">'),
        tag("title", title),
        tag("style", Markup(assets.read("theme.css") + css + more_css)) + fonts.embedded(body),
    )
    language = current_language().replace("_", "-")
    page = tag("html", head, tag("body", body, class_="tf-page"), lang=language)
    return f"<!DOCTYPE html>\n{page}"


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
    return pages.contents(links)
