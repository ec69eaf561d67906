"""`teachflow course translate`, which keeps a course's catalogs in step with its English.

A lesson, its solutions and its checks share one catalog, `locale/LANGUAGE/TOPIC.po`. Messages come
from the files as students get them, so a catalog never holds an answer that they may not see.
"""

import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from textwrap import shorten

from babel.messages.catalog import Catalog, Message
from babel.messages.pofile import write_po

import teachflow_widgets
from teachflow.core.errors import UsageError
from teachflow.course import answers, messages
from teachflow.course.lessons import Course, unnumbered
from teachflow.files.bundled import PACKAGE
from teachflow.files.writing import write_file
from teachflow.languages import catalogs
from teachflow.languages.catalogs import LOCALE
from teachflow_widgets.translation import ENGLISH

Sources = dict[str, bytes]  # files, by name

_WIDGETS = Path(teachflow_widgets.__file__).parent
_PACKAGE_PARTS = ("course", "views", "widgets", "scripts")
_BLANK = re.compile(r"(?<!\{)\{([\w.]+)(?:[!:][^{}]*)?\}")
_DATE = datetime(2026, 1, 1, tzinfo=UTC)  # today's would change every file on every run


def translate(course: Course, files: Sources, language: str, write: bool) -> list[str]:
    """Bring the catalogs up to date with these files, and list the messages that are stale."""
    if not catalogs.is_code(language) or language == ENGLISH:
        raise UsageError(
            f"{language!r} is not the code of a language to translate into.",
            "Give one such as zh, fr or pt_BR.",
        )
    ours = course_sources(files | (bundled_checks() if course.is_bundled else {}), language)
    wanted = {course.folder / name: sources for name, sources in ours.items()}
    # A course has catalogs of teachflow's own words only for a language that teachflow lacks.
    if course.is_bundled or language not in catalogs.languages(PACKAGE):
        home = PACKAGE if course.is_bundled else course.folder
        wanted |= {home / name: sources for name, sources in package_sources(language).items()}
    made = {path: updated(path, sources, language) for path, sources in wanted.items()}
    for path, catalog in made.items():
        if write and len(catalog):
            # A teacher may have no other copy of a translation whose English has left the lesson.
            write_file(path, as_bytes(catalog, keep_obsolete=not course.is_bundled))
    return [
        f"{os.path.relpath(path, course.folder)}: {reason}: {_opening(message)}"
        for path, catalog in made.items()
        for reason, message in stale(catalog)
    ]


def for_students(course: Course, files: Sources) -> Sources:
    """What translates these files. A catalog may hold more, such as an answer since hidden."""
    made = {}
    for language in catalogs.languages(course.folder):
        sources = course_sources(files, language)
        for name in [*sources, *(_package_catalog(part, language) for part in _PACKAGE_PARTS)]:
            if not (course.folder / name).is_file():
                continue
            catalog, given = catalogs.read(course.folder / name), _empty(language)
            current = _template(sources[name], catalog) if name in sources else catalog
            given.mime_headers = [("Plural-Forms", catalog.plural_forms)]
            for message in filter(catalogs.is_usable, catalog):
                is_secret = answers.has_region("\n".join(_forms(message.string or "")))
                if current.get(message.id, message.context) and not is_secret:
                    given.add(message.id, message.string, context=message.context)
            made[name] = as_bytes(given)
    return made


def _opening(message: Message) -> str:
    return shorten(_forms(message.id)[0], 60, placeholder=" ...")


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
    parts = [
        {name: ours[name] for name in ours if name in course and "starter-" not in name},
        {name: ours[name] for name in ours if name not in course},
        _read(_WIDGETS, "**/*.py"),
        _read(_WIDGETS, "static/*.js"),
    ]
    return {_package_catalog(part, language): files for part, files in zip(_PACKAGE_PARTS, parts)}


def _package_catalog(part: str, language: str) -> str:
    return f"{LOCALE}/{language}/teachflow_{part}.po"


def _read(package: Path, pattern: str) -> Sources:
    paths = [p for p in sorted(package.glob(pattern)) if not p.is_relative_to(package / "lessons")]
    return {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in paths}


def updated(path: Path, sources: Sources, language: str) -> Catalog:
    """The catalog, with just today's messages. One whose English has changed is marked fuzzy."""
    catalog = catalogs.read(path) if path.exists() else _empty(language)
    for message in catalog.obsolete.values():  # its English may have come back
        if not catalog.get(message.id, message.context):
            catalog[message.id] = message
    catalog.obsolete.clear()
    catalog.update(_template(sources, catalog), update_creation_date=False)
    return catalog


def _template(sources: Sources, translated: Catalog) -> Catalog:
    template = Catalog(creation_date=_DATE)
    for name, content in sources.items():
        try:
            for english in messages.in_file(name, content):
                if english.is_optional and not translated.get(english.text, english.context):
                    continue
                template.add(english.text, locations=[(name, 0)], context=english.context)
        except (SyntaxError, ValueError) as error:
            # Any other module may be handed out broken, for an exercise to repair.
            if name.startswith(("checks/", "teachflow/", "teachflow_widgets/")):
                raise UsageError(f"{name} is not valid Python: {error}.", "Correct it.") from None
    return template


def _empty(language: str) -> Catalog:
    comment = "# Write each translation as a msgstr, and leave each msgid as it is."
    people = dict.fromkeys(["last_translator", "language_team", "msgid_bugs_address"], " ")
    dates = dict.fromkeys(["creation_date", "revision_date"], _DATE)
    return Catalog(language, None, comment, "teachflow", " ", fuzzy=False, **people, **dates)  # type: ignore[arg-type]


def as_bytes(catalog: Catalog, keep_obsolete: bool = False) -> bytes:
    for message in catalog:
        # Babel guesses these, and takes a formula's braces or a percentage for a placeholder.
        message.flags -= {"python-format", "python-brace-format"}
    file = io.BytesIO()
    catalog.charset = "utf-8"
    write_po(file, catalog, 0, ignore_obsolete=not keep_obsolete, include_lineno=False)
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
        elif not is_prose(message) and _blanks(forms[-1]) != _blanks(english[-1]):
            yield "its {names} differ", message


def is_prose(message: Message) -> bool:
    return not message.context and message.locations[0][0].endswith((".ipynb", ".md"))


def _forms(text: str | tuple[str, ...] | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else list(text)


def _blanks(text: str) -> set[str]:
    return {blank[0] for blank in _BLANK.finditer(text)}
