"""Makes a course's files in another language. `translating.py` keeps the catalogs.

Each Markdown cell is replaced by its translation, or stays in English if that is missing or stale.
The code cells are shared, but for one line that tells the views and the hints the language.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from teachflow.course import messages, notebooks
from teachflow.course.lessons import Course
from teachflow.course.notebooks import Document
from teachflow.course.translating import catalog_name
from teachflow.languages import catalogs
from teachflow_widgets.translation import ENGLISH

_LOADS = re.compile(r"(?m)^%load_ext +teachflow\b(?!\.).*")
_IMPORTS = re.compile(r"(?m)^(from|import) +(teachflow|checks)\b")


def edition(course: Course, files: Mapping[str, bytes], language: str) -> dict[str, bytes]:
    """These files of the course, under the same names."""
    catalogs.check_language(language, [course.folder])
    if language == ENGLISH:
        return dict(files)

    @cache
    def translations(catalog: Path) -> dict[str, str]:
        if not catalog.exists():
            return {}
        usable = filter(catalogs.is_usable, catalogs.read(catalog))
        return {str(message.id): str(message.string) for message in usable if not message.context}

    made = dict(files)
    for name, content in files.items():
        if name.endswith(".ipynb"):
            document = notebooks.parse(content)
            reword(document, translations(course.folder / catalog_name(name, language)), language)
            made[name] = notebooks.as_bytes(document)
        elif name.endswith(".md"):
            words = translations(course.folder / catalog_name(name, language))
            if not words.keys().isdisjoint(parts := messages.sections(content)):
                made[name] = ("\n\n".join(words.get(part, part) for part in parts) + "\n").encode()
    return made


def reword(document: Document, words: Mapping[str, str], language: str | None) -> None:
    """Replace the Markdown cells that `words` has, and the language line. Leave all else alone."""
    for cell in document["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = words.get(cell["source"].strip(), cell["source"])
    code = [cell for cell in document["cells"] if cell["cell_type"] == "code"]
    code = [cell for cell in code if not cell["source"].startswith("%%")]  # such as %%writefile
    for cell in code:
        cell["source"] = notebooks.without_language_line(cell["source"])
    if language:
        _add_language_line(code, language)


def _add_language_line(cells: list[dict[str, Any]], language: str) -> None:
    """As early as it can run. A notebook that uses nothing of teachflow's needs none."""
    for cell in cells:
        source = cell["source"]
        if found := _LOADS.search(source):
            at, line = found.end(), f"\n%language {language}"
        elif found := _IMPORTS.search(source):
            at, line = found.start(), f'import teachflow; teachflow.set_language("{language}")\n'
        else:
            continue
        cell["source"] = source[:at] + line + source[at:]
        return


def outputs_path(course: Course, name: str, language: str) -> Path:
    """The bundled course keeps each edition's outputs, by cell id, for `teachflow export`."""
    return (course.folder / catalogs.LOCALE / language / "outputs" / name).with_suffix(".json")


def stored(course: Course, name: str, content: bytes, language: str) -> Document:
    """A notebook of an edition, with the outputs that it gave in that language."""
    document, english = notebooks.parse(content), notebooks.load(course.folder / name)
    path = outputs_path(course, name, language)
    own = json.loads(path.read_bytes()) if path.exists() else {}
    for cell, source in zip(document["cells"], english["cells"]):
        if cell["cell_type"] == "code":
            cell["outputs"] = own.get(cell["id"], source["outputs"])
            cell["execution_count"] = source["execution_count"]
    return document
