"""Takes out of a notebook what students must not see, which nbgrader's comments mark off.

>>> print(without_answers("### BEGIN SOLUTION\\nn = 6 * 7\\n### END SOLUTION\\ncheck.n(n)", "code"))
# YOUR CODE HERE
n = ...
check.n(n)
"""

import ast
import re
from collections.abc import Callable
from textwrap import dedent
from typing import Any
from urllib.parse import unquote

from teachflow.core.errors import UsageError
from teachflow.course import notebooks
from teachflow.course.notebooks import Document

SOLUTION, HIDDEN_TESTS, MARK_SCHEME = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
_CODE_STUB, _TEXT_STUB = "# YOUR CODE HERE", "YOUR ANSWER HERE"
# Any other entry could hold anything, such as an earlier version of the cell.
_KEPT_METADATA = ("tags", "nbgrader", "editable", "deletable", "slideshow", "jupyter")


def for_students(document: Document) -> Document:
    """With no answers, hidden tests, mark schemes or outputs."""
    cells: list[dict[str, Any]] = []
    next_code = ""
    for number, cell in reversed(list(enumerate(document["cells"], 1))):
        try:
            cells.insert(0, _cell_for_students(cell, next_code))
        except UsageError as error:
            raise UsageError(f"Cell {number}: {error.problem}", error.fix) from None
        if cell["cell_type"] == "code":
            next_code = cells[0]["source"]
    for number, cell in enumerate(cells, 1):
        cell.setdefault("id", f"cell-{number}")
    return {"cells": cells, "metadata": notebooks.METADATA, "nbformat": 4, "nbformat_minor": 5}


def _cell_for_students(cell: dict[str, Any], next_code: str) -> dict[str, Any]:
    kind, source = cell["cell_type"], cell["source"]
    if kind == "code" and re.search(r"(?m)^\s*#+ *(HASHED +)?AUTOTEST\b", source):
        raise UsageError("nbgrader's AUTOTEST is not supported.", "Write the tests as asserts.")
    if notebooks.nbgrader(cell).get("solution") and not has_region(source, SOLUTION):
        source = f"BEGIN {SOLUTION}\n{source}\nEND {SOLUTION}"  # the whole cell is the answer
    source = without_answers(source, kind, next_code)
    metadata = {key: value for key, value in cell["metadata"].items() if key in _KEPT_METADATA}
    if notebooks.nbgrader(cell).get("solution"):
        del metadata["nbgrader"]  # or `lab` would take all that is left of the cell for an answer
    kept = {"cell_type": kind, "source": source, "metadata": metadata}
    if "id" in cell:
        kept["id"] = cell["id"]
    if kind == "code":
        return kept | {"outputs": [], "execution_count": None}
    attached = (cell.get("attachments") or {}).items()
    shown = {name: data for name, data in attached if f"attachment:{name}" in unquote(source)}
    return kept | ({"attachments": shown} if shown else {})


def without_answers(text: str, kind: str, next_code: str = "") -> str:
    def stub(answer: list[str], rest: str) -> list[str]:
        return _code_stub(answer, f"{rest}\n{next_code}") if kind == "code" else [_TEXT_STUB]

    for region in (HIDDEN_TESTS, MARK_SCHEME):
        text = _replaced(text, region, lambda inside, rest: [])
    return _replaced(text, SOLUTION, stub)


def has_region(text: str, *regions: str) -> bool:
    regions = regions or (SOLUTION, HIDDEN_TESTS, MARK_SCHEME)
    return any(_marker("(?:BEGIN|END)", region).search(text) for region in regions)


def _marker(edge: str, region: str) -> re.Pattern[str]:
    """Anywhere in a line, as for nbgrader. Alone on its line, a slip of the keys counts too."""
    loosely = f"{edge} {region.removesuffix('S')}S?".replace(" ", r"[ \t_-]*")
    return re.compile(rf"(?m){edge} {region}|^[^\w\n]*[#=][^\w\n]*(?i:{loosely})[^\w\n]*$")


def _replaced(text: str, region: str, stub: Callable[[list[str], str], list[str]]) -> str:
    if not has_region(text, region):
        return text
    begin, end = _marker("BEGIN", region), _marker("END", region)
    lines, kept, start = text.split("\n"), [], None
    for index, line in enumerate(lines):
        if begin.search(line):
            if start is not None or end.search(line):
                raise _unpaired(region, index)
            start = index
        elif end.search(line):
            if start is None:
                raise _unpaired(region, index)
            inside, rest = lines[start + 1 : index], "\n".join(lines[index + 1 :])
            # Python lets a comment stand at the margin, but not the code in its place.
            first = next((one for one in inside if one.strip()[:1] not in ("", "#")), lines[start])
            indent = first[: len(first) - len(first.lstrip())]
            kept += [indent + new for new in stub(inside, rest)]
            start = None
        elif start is None:
            kept.append(line)
    if start is not None:
        raise _unpaired(region, start)
    return "\n".join(kept)


def _unpaired(region: str, index: int) -> UsageError:
    return UsageError(
        f"The marker on line {index + 1} has no partner.",
        f"Follow each BEGIN {region} with one END {region}, on a later line of the same cell.",
    )


def _code_stub(answer: list[str], rest: str) -> list[str]:
    """A `...` for each result that the code after it needs, so that a check says "Your turn"."""
    try:
        statements = ast.parse(dedent("\n".join(answer))).body
    except (SyntaxError, ValueError):
        statements = []
    names, returns = [], False
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            names.append(statement.name)
            continue
        returns |= any(isinstance(node, ast.Return) for node in ast.walk(statement))
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            names += [part.id for part in parts if isinstance(part, ast.Name)]
    used = set(re.findall(r"\w+", rest))
    blanks = [f"{name} = ..." for name in dict.fromkeys(names) if name in used]
    return [_CODE_STUB, *(["return ..."] if returns else blanks or ["..."])]
