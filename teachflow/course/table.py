"""The marks as a table for each lesson, as JSON, or as CSV for a spreadsheet."""

import csv
import io
import json
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict

from teachflow.course.marking import Report

_LONGEST_CELL = 32_000  # Excel holds 32,767 characters


def as_json(reports: Sequence[Report]) -> str:
    rows = [
        asdict(report)
        | {"passed": report.passed, "total": len(report.exercises)}
        | {"points": report.points, "possible": report.possible}
        for report in reports
    ]
    return json.dumps(rows, indent=2)


def as_csv(reports: Sequence[Report]) -> bytes:
    """With a byte order mark, without which Excel takes UTF-8 for the system's code page."""
    names = list(dict.fromkeys(mark.name for report in reports for mark in report.exercises))
    writer = csv.writer(text := io.StringIO())
    heading = ["notebook", "lesson", "passed", "total", "points", "possible", "problem"]
    writer.writerow([*heading, *(f"check.{name}" for name in names), "messages"])
    for report in reports:
        statuses = {mark.name: mark.status for mark in report.exercises}
        failed = [mark for mark in report.exercises if mark.status not in ("pass", "blank")]
        messages = "; ".join(f"{mark.name}: {mark.message}" for mark in failed)
        scores = (report.passed, len(report.exercises), report.points, report.possible)
        row = [report.notebook, report.lesson or "", *(f"{score:g}" for score in scores)]
        row += [report.note, *(statuses.get(name, "") for name in names), messages]
        writer.writerow(map(_as_text, row))
    return text.getvalue().encode("utf-8-sig")


def _as_text(value: str) -> str:
    """A spreadsheet would run what starts like a formula."""
    text = _printable(value)[:_LONGEST_CELL]
    is_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def as_tables(reports: Sequence[Report]) -> str:
    groups: dict[tuple[str, ...], list[Report]] = {}
    for report in reports:
        if report.lesson:
            heading = (report.lesson, *(mark.name for mark in report.exercises))
            groups.setdefault(heading, []).append(report)
    tables = []
    for heading, group in sorted(groups.items()):
        has_points = any(mark.possible != 1 for mark in group[0].exercises)
        rows = [[*heading, "Passed", *["Points"] * has_points, ""]]
        for report in group:
            statuses = [mark.status for mark in report.exercises]
            scores = [f"{report.passed}/{len(statuses)}"]
            scores += [f"{report.points:g}/{report.possible:g}"] * has_points
            rows.append([report.notebook, *statuses, *scores, report.note])
        tables.append(rows)
    if unread := [[one.notebook, one.problem or ""] for one in reports if not one.lesson]:
        tables.append([["Not checked", ""], *unread])
    return "\n\n".join(map(_aligned, tables))


def _aligned(rows: list[list[str]]) -> str:
    rows = [[_printable(text) for text in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows)]
    lines = ["  ".join(t + " " * (w - _width(t)) for t, w in zip(row, widths)) for row in rows]
    return "\n".join(line.rstrip() for line in lines)


def _printable(text: str) -> str:
    """A file's name must not be able to start a new row, or to send the terminal a command."""
    composed = unicodedata.normalize("NFC", text)
    spaced = (" " if unicodedata.category(c) == "Zs" else c for c in composed)  # wide spaces too
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in spaced)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
