"""Prints the marks, as a table for each lesson or as JSON."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict

from teachflow.course.marking import Report


def as_json(reports: Sequence[Report]) -> str:
    rows = [asdict(one) | {"passed": one.passed, "total": len(one.exercises)} for one in reports]
    return json.dumps(rows, indent=2)


def as_tables(reports: Sequence[Report]) -> str:
    tables = []
    for lesson in sorted({report.lesson for report in reports if report.lesson}):
        group = [report for report in reports if report.lesson == lesson]
        rows = [[lesson, *(mark.name for mark in group[0].exercises), "Passed", ""]]
        for report in group:
            statuses = [mark.status for mark in report.exercises]
            score = f"{report.passed}/{len(statuses)}"
            rows.append([report.notebook, *statuses, score, report.problem or ""])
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
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in composed)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)
