"""Reads gettext's catalogs, which lie in `locale/LANGUAGE/*.po` of the package or of a course."""

import gettext
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from babel import Locale, UnknownLocaleError
from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from teachflow.core.errors import UsageError
from teachflow.files.reading import Limit, parsing, read_file
from teachflow_widgets.translation import ENGLISH

LOCALE = "locale"
CATALOG = Limit(10**7, "a catalog of translations")
_CODE = re.compile(r"[a-z]{2,3}(_[A-Z][a-z]{3})?(_[A-Z]{2})?")
_LINE = re.compile(r'|#.*|(msg[\w\[\]]+\s*)?".*"')


def languages(folder: Path) -> list[str]:
    return sorted(filter(is_code, {path.parent.name for path in folder.glob(f"{LOCALE}/*/*.po")}))


def is_code(language: str) -> bool:
    with suppress(ValueError, UnknownLocaleError):
        return bool(_CODE.fullmatch(language) and Locale.parse(language))
    return False


def check_language(language: object, folders: Sequence[Path]) -> None:
    known = sorted({ENGLISH, *(one for folder in folders for one in languages(folder))})
    if language not in known:
        raise UsageError(
            f"There is no translation into {language!r}.", f"Choose {' or '.join(known)}."
        )


def read(path: Path) -> Catalog:
    try:
        lines = list(io.StringIO(read_file(path, CATALOG).decode("utf-8-sig"), newline=None))
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text.", "Save it again as UTF-8.") from None
    for number, line in enumerate(lines, 1):
        # Babel drops a line's first and last characters, whether or not they are quotes.
        if not _LINE.fullmatch(line.strip()):
            fix = 'Each line of a message starts and ends with a plain ".'
            raise UsageError(f"{path} is damaged in line {number}.", fix)
    with parsing(path, "a catalog of translations"):
        # Babel refuses the lines in which gettext notes an obsolete message's earlier English.
        return read_po([line for line in lines if not line.startswith("#~|")], abort_invalid=True)


def is_usable(message: Message) -> bool:
    """Whether it is translated, and from today's English."""
    return bool(message.id and message.string and all(message.string) and not message.fuzzy)


def merged(language: str, folders: Sequence[Path], names: str = "[!.]*") -> Catalog:
    """The usable messages of these folders' catalogs. A later folder's translation wins."""
    whole = Catalog(locale=language)
    for folder in folders:
        for path in sorted((folder / LOCALE / language).glob(f"{names}.po")):
            for message in filter(is_usable, catalog := read(path)):
                if message.pluralizable:  # Babel's own rule for a language differs by version
                    whole.mime_headers = [("Plural-Forms", catalog.plural_forms)]
                whole.delete(message.id, message.context)
                whole[message.id] = message
    return whole


def compiled(catalog: Catalog) -> gettext.GNUTranslations:
    file = io.BytesIO()
    write_mo(file, catalog)
    file.seek(0)
    return gettext.GNUTranslations(file)
