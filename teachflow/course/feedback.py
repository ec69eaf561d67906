"""A page of feedback for each notebook. No page says anything about another student."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from markupsafe import Markup

from teachflow.course import handouts, website
from teachflow.course.lessons import BUNDLED, Course
from teachflow.course.marking import Mark, Report
from teachflow.files.writing import write_file
from teachflow.languages import writing_in
from teachflow_widgets.markup import join, tag
from teachflow_widgets.translation import tr, translatable

_OUTCOMES = {
    "pass": translatable("Correct"),
    "wrong": translatable("Not yet"),
    "blank": translatable("Not answered"),
    "error": translatable("The cell failed"),
    "missing": translatable("Not found"),
    "not run": translatable("Not run"),
}
_LONGEST_NAME = 200  # bytes, of the 255 that file systems allow
_STYLE = """
main { flex-basis: 760px; }
.feedback-score { margin: 4px 0 24px; font-size: 20px; }
.feedback-mark {
  margin: 12px 0; padding: 10px 16px; border-left: 4px solid var(--tf-backward);
  border-radius: 0 8px 8px 0; background: var(--tf-panel);
}
.feedback-mark[data-status=pass] { border-color: var(--tf-update); }
.feedback-mark[data-status=blank] { border-color: var(--tf-muted); }
.feedback-mark > header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 12px; }
.feedback-mark > header > span { margin-left: auto; color: var(--tf-muted); }
.feedback-mark > p { margin: 4px 0 0; white-space: pre-wrap; overflow-wrap: anywhere; }
"""


def write(reports: Sequence[Report], folder: Path, course: Course = BUNDLED) -> None:
    """The pages lie in folders named as those handed in, each in its notebook's language."""
    names = _without_shared_folders([report.notebook for report in reports])
    pages: dict[str, tuple[Path, str]] = {}
    for name, report in zip(names, reports):
        parts = re.sub(r"(?i)\.zip(?=/|$)|\.ipynb$", "", name).split("/")
        short = (p.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore") for p in parts)
        stem = address = handouts.portable("/".join(filter(None, short))) or "_"
        copies = 1
        while address.casefold() in pages:  # Windows and macOS ignore case
            address = f"{stem} ({(copies := copies + 1)})"
        with writing_in(report.language, course.folder):
            pages[address.casefold()] = folder / f"{address}.html", _page(name, report)
    for path, _ in pages.values():
        website.refuse_to_replace(path, "check")
    for path, page in pages.values():
        write_file(path, page.encode())


def _without_shared_folders(names: list[str]) -> list[str]:
    """The last folder stays, so that one late student's page does not replace another's."""
    paths = [name.split("/") for name in names]
    levels = zip(*(path[:-2] for path in paths))
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return ["/".join(path[shared:]) for path in paths]


def _page(name: str, report: Report) -> str:
    parts = [tag("p", name, class_="course-note"), tag("h1", report.lesson or tr("Not marked"))]
    if report.lesson:
        passed = tr(
            "{passed} of {total} exercises passed",
            passed=report.passed,
            total=len(report.exercises),
        )
        score = tag(
            "b",
            tr("{points:g} of {possible:g} points", points=report.points, possible=report.possible),
        )
        parts.append(tag("p", score, " · ", passed, class_="feedback-score"))
    if report.note:
        parts.append(tag("blockquote", tag("p", report.note)))
    parts += map(_exercise, report.exercises)
    if report.errors:
        failed = (
            tag("li", tr("Code cell {n}: ", n=n), tag("code", e)) for n, e in report.errors.items()
        )
        parts += [tag("h2", tr("Cells that failed")), tag("ul", *failed)]
    body = tag("main", tag("div", *parts, class_="course-prose"))
    return website.document(tr("Feedback · {name}", name=name), body, "check", _STYLE)


def _exercise(mark: Mark) -> Markup:
    points = tag("span", f"{mark.points:g} / {mark.possible:g}")
    heading = tag("header", tag("code", mark.name), tag("b", tr(_OUTCOMES[mark.status])), points)
    pieces = re.split("`([^`]+)`", mark.message)  # every second one is code
    message = join(tag("code", piece) if n % 2 else piece for n, piece in enumerate(pieces))
    words = "" if mark.status == "blank" else tag("p", message)
    return tag("section", heading, words, class_="feedback-mark", data_status=mark.status)
