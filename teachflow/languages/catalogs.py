"""Reads gettext's catalogs, which lie in `locale/LANGUAGE/*.po` of the package or of a course."""

import gettext
import io
from collections.abc import Sequence
from pathlib import Path

from babel.messages.catalog import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from teachflow.core.errors import UsageError
from teachflow.files.reading import Limit, read_file
from teachflow_widgets.translation import ENGLISH

LOCALE = "locale"
CATALOG = Limit(10**7, "a catalog of translations")


def languages(folder: Path) -> list[str]:
    return sorted({path.parent.name for path in folder.glob(f"{LOCALE}/*/*.po")})


def check_language(language: object, folders: Sequence[Path]) -> None:
    known = sorted({ENGLISH, *(one for folder in folders for one in languages(folder))})
    if language not in known:
        raise UsageError(
            f"There is no translation into {language!r}.", f"Choose {' or '.join(known)}."
        )


def read(path: Path) -> Catalog:
    content = read_file(path, CATALOG)
    try:
        return read_po(io.StringIO(content.decode("utf-8-sig"), None), abort_invalid=True)
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text.", "Save it again as UTF-8.") from None
    except Exception as error:  # damaged text can make a parser fail in any way
        problem = f"{path} is not a catalog of translations, or is damaged ({error!s:.200})."
        raise UsageError(problem, "Each line of a message starts and ends with a quote.") from None


def is_usable(message: Message) -> bool:
    """Whether it is translated, and from today's English."""
    return bool(message.id and message.string and all(message.string) and not message.fuzzy)


def merged(language: str, folders: Sequence[Path], names: str = "[!.]*") -> Catalog:
    """The usable messages of these folders' catalogs. A later folder's translation wins."""
    whole = Catalog(locale=language)
    for folder in folders:
        for path in sorted((folder / LOCALE / language).glob(f"{names}.po")):
            for message in filter(is_usable, read(path)):
                whole.delete(message.id, message.context)
                whole[message.id] = message
    return whole


def compiled(catalog: Catalog) -> gettext.GNUTranslations:
    file = io.BytesIO()
    write_mo(file, catalog)
    file.seek(0)
    return gettext.GNUTranslations(file)
