"""`teachflow course translate`, which keeps a course's catalogs in step with its English.

A lesson, its solutions and its checks share one catalog, `locale/LANGUAGE/TOPIC.po`. Messages come
from the files as students get them, so a catalog never holds an answer that they may not see.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import write_po

import teachflow_widgets
from teachflow.core.errors import UsageError
from teachflow.course import messages
from teachflow.course.lessons import unnumbered
from teachflow.files.bundled import PACKAGE
from teachflow.languages import catalogs
from teachflow.languages.catalogs import LOCALE

Sources = dict[str, bytes]  # files, by name

_WIDGETS = Path(teachflow_widgets.__file__).parent
_BLANK = re.compile(r"(?<!\{)\{([\w.]+)(?:[!:][^{}]*)?\}")
_DATE = datetime(2026, 1, 1, tzinfo=UTC)  # today's would change every file on every run


def catalog_name(name: str, language: str) -> str:
    """`02_line.ipynb`, `solutions/02_line.ipynb` and `checks/line.py` all have `line.po`."""
    path = PurePosixPath(unnumbered(name))
    topic = path.parent.name if path.stem == "README" and path.parent.name else path.stem
    return f"{LOCALE}/{language}/{topic}.po"


def course_sources(files: Mapping[str, bytes], language: str) -> dict[str, Sources]:
    """The files of each catalog."""
    grouped: dict[str, Sources] = defaultdict(dict)
    for name, content in files.items():
        if name.endswith((".ipynb", ".md", ".py")):
            grouped[catalog_name(name, language)][name] = content
    return grouped


def bundled_checks() -> Sources:
    return _read(PACKAGE, "notebook/checks/[!_]*.py")


def package_sources(language: str) -> dict[str, Sources]:
    """The same for teachflow's own words, apart from the hints of the bundled lessons."""
    checks = bundled_checks()
    ours = {name: code for name, code in _read(PACKAGE, "**/*.py").items() if name not in checks}
    course = {name for name in ours if name.startswith(("teachflow/course", "teachflow/notebook"))}
    parts = {
        "course": {name: ours[name] for name in ours if name in course and "starter-" not in name},
        "views": {name: ours[name] for name in ours if name not in course},
        "widgets": _read(_WIDGETS, "**/*.py"),
        "scripts": _read(_WIDGETS, "static/*.js"),
    }
    return {f"{LOCALE}/{language}/teachflow_{part}.po": files for part, files in parts.items()}


def _read(package: Path, pattern: str) -> Sources:
    paths = [p for p in sorted(package.glob(pattern)) if not p.is_relative_to(package / "lessons")]
    return {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in paths}


def updated(path: Path, sources: Sources, language: str) -> Catalog:
    """The catalog, with just today's messages. One whose English has changed is marked fuzzy."""
    template = Catalog(creation_date=_DATE)
    for name, content in sources.items():
        try:
            for english in messages.in_file(name, content):
                template.add(english.text, locations=[(name, 0)], context=english.context)
        except (SyntaxError, ValueError) as error:
            raise UsageError(f"{name} is not valid Python: {error}.") from None
    catalog = catalogs.read(path) if path.exists() else _empty(language)
    catalog.update(template, update_creation_date=False)
    return catalog


def _empty(language: str) -> Catalog:
    comment = f"# {Locale.parse(language).english_name}. Write each msgstr, and leave each msgid."
    people = dict.fromkeys(["last_translator", "language_team", "msgid_bugs_address"], " ")
    dates = dict.fromkeys(["creation_date", "revision_date"], _DATE)
    return Catalog(language, None, comment, "teachflow", " ", fuzzy=False, **people, **dates)  # type: ignore[arg-type]


def as_bytes(catalog: Catalog) -> bytes:
    for message in catalog:
        # Babel guesses these, and takes a formula's braces or a percentage for a placeholder.
        message.flags -= {"python-format", "python-brace-format"}
    file = io.BytesIO()
    catalog.charset = "utf-8"
    write_po(file, catalog, 0, ignore_obsolete=True, include_previous=True, include_lineno=False)
    return file.getvalue()


def stale(catalog: Catalog) -> Iterator[tuple[str, Message]]:
    """Each message that needs a translator, and why."""
    for message in catalog:
        if not message.id:
            continue
        english, forms = _forms(message.id), _forms(message.string or "")
        if not all(forms):
            yield "not translated", message
        elif message.fuzzy:
            yield "English changed", message
        elif not is_prose(message) and any(
            _blanks(form) != _blanks(english[-1]) for form in forms[-1:]
        ):
            yield "its {names} differ", message


def is_prose(message: Message) -> bool:
    return not message.context and message.locations[0][0].endswith((".ipynb", ".md"))


def _forms(text: str | tuple[str, ...] | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else list(text)


def _blanks(text: str) -> set[str]:
    return {blank[0] for blank in _BLANK.finditer(text)}


def check_code(language: str) -> None:
    try:
        is_standard = str(Locale.parse(language)) == language
    except (ValueError, TypeError, UnknownLocaleError):
        is_standard = False
    if not is_standard or language == "en":
        raise UsageError(
            f"{language!r} is not the code of a language to translate into.",
            "Give one such as zh, fr or pt_BR.",
        )
