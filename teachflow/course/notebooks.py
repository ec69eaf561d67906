"""Reads a notebook, whichever program saved it, and finds the checks that it imports and calls."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from teachflow.core.errors import UsageError

Document = dict[str, Any]  # a notebook's JSON, with each cell's source as one string

PACKAGED_CHECKS = "teachflow.notebook.checks"
# Nothing about the machine that ran it, and no widget state.
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python"},
}
MOST_BYTES = 200 * 10**6

_CHECKS = r"(?:teachflow\.notebook\.)?checks"
_FROM = re.compile(rf"\bfrom +({_CHECKS}) +import *(\([^)]*|[^\n;#]*)")
_DOTTED = re.compile(rf"\b(?:import|from) +({_CHECKS}\.\w+)(?: +as +(\w+))?")
_LANGUAGE_LINE = re.compile(
    r"(?m)(?:\r?\n|\A)%language +(\w+)[ \t]*(?:#[^\r\n]*)?(?=\r?$)"
    r'|^import teachflow; teachflow\.set_language\("(\w+)"\)\r?\n'
)
_COMMENT = re.compile(r"(?m)^[ \t]*#.*")


@dataclass(frozen=True)
class Notebook:
    name: str  # the file's, without .ipynb
    title: str
    code: list[str]  # one text for each code cell
    test_ids: dict[int, str] = field(default_factory=dict)  # nbgrader's, by code cell
    meant_to_fail: frozenset[int] = frozenset()

    @property
    def checks(self) -> set[str]:
        """The modules of checks that it imports."""
        return {module for code in self.code for _, module in imports(code)}

    @property
    def aliases(self) -> set[str]:
        """What it calls those modules."""
        return {"check"} | {alias for code in self.code for alias, _ in imports(code) if alias}

    @property
    def exercises(self) -> list[str]:
        return list(dict.fromkeys(name for _, name in calls("\n".join(self.code), self.aliases)))

    @property
    def language(self) -> str | None:
        """The one that its language line sets, if it has such a line."""
        found = next(filter(None, map(_LANGUAGE_LINE.search, self.code)), None)
        return found[1] or found[2] if found else None


def without_language_line(code: str) -> str:
    return _LANGUAGE_LINE.sub("", code)


def without_comments(code: str) -> str:
    return _COMMENT.sub("", code)


def imports(code: str) -> Iterator[tuple[str, str]]:
    """The alias and the full name of each module of checks that this code imports."""
    code = without_comments(code)
    for package, names in _FROM.findall(code):
        for module, alias in re.findall(r"(\w+)(?:\s+as\s+(\w+))?", names):
            yield alias or module, f"{package}.{module}"
    for module, alias in _DOTTED.findall(code):
        yield alias, module


def call_pattern(aliases: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.])({'|'.join(aliases)}) *\. *(\w+)(?= *\()")


def calls(code: str, aliases: Iterable[str]) -> list[tuple[str, str]]:
    """The alias and the function of each call such as `check.loss(...)`."""
    return call_pattern(aliases).findall(without_comments(code))


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise UsageError(f"It is over {MOST_BYTES // 10**6} MB.", "Clear its outputs first.")


def load(path: Path) -> Document:
    try:
        if not path.is_file() and path.exists():  # a pipe might never end
            raise _damaged()
        check_size(path.stat().st_size)
        return parse(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read it: {error.strerror}.") from None


def parse(content: bytes) -> Document:
    try:
        document: Document = json.loads(content)
        for cell in document["cells"]:
            cell["source"] = "".join(cell.get("source", ""))
            cell["metadata"] = dict(cell.get("metadata") or {})
            if cell["cell_type"] not in ("code", "markdown", "raw"):
                raise ValueError  # skipping the cell would cost the student its exercise
    except UnicodeDecodeError:
        raise UsageError("It is not UTF-8 text.", "Ask for the file that Jupyter saved.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        where = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise _damaged(where) from None
    return document


def _damaged(where: str = "") -> UsageError:
    problem = f"It is not a notebook, or is damaged{where}."
    return UsageError(problem, "Ask for the file that Jupyter saved.")


def as_bytes(document: Document) -> bytes:
    """Laid out as Jupyter saves it."""
    cells = [cell | {"source": cell["source"].splitlines(True)} for cell in document["cells"]]
    text = json.dumps(document | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="replace")


def nbgrader(cell: dict[str, Any]) -> dict[str, Any]:
    """What nbgrader's toolbar has noted about a cell."""
    noted = cell["metadata"].get("nbgrader")
    return noted if isinstance(noted, dict) else {}


def read(path: Path) -> Notebook:
    return summary(path.stem, load(path))


def summary(name: str, document: Document) -> Notebook:
    """Outputs and the choice of kernel count for nothing."""
    prose = [cell["source"] for cell in document["cells"] if cell["cell_type"] == "markdown"]
    title = re.search(r"(?m)^#\s(.+)", "\n".join(prose))
    cells = [cell for cell in document["cells"] if cell["cell_type"] == "code"]
    test_ids = {
        index: str(noted.get("grade_id"))
        for index, noted in enumerate(map(nbgrader, cells))
        if noted.get("grade") and not noted.get("solution")
    }
    tags = [str(cell["metadata"].get("tags")) for cell in cells]
    return Notebook(
        name,
        " ".join(title[1].split()) if title else "",
        [cell["source"] for cell in cells],
        test_ids,
        frozenset(index for index, text in enumerate(tags) if "raises-exception" in text),
    )
