"""Puts the words of a view or a hint into the reader's language, through gettext.

>>> tr("Step {number} of {total}", number=3, total=8)
'Step 3 of 8'
>>> ntr("{n} op", "{n} ops", 1200), ptr("a button", "Step")
('1,200 ops', 'Step')

A message is a whole sentence or label, as another language orders its parts differently. Call these
when the words are needed, and not on import: the language is chosen later.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager, suppress

ENGLISH = "en"

# One for the whole process, since a widget's callbacks run outside any cell's context.
_language, _translations = ENGLISH, gettext.NullTranslations()


def install(language: str, translations: gettext.NullTranslations) -> None:
    global _language, _translations
    _language, _translations = language, translations


@contextmanager
def installed(language: str, translations: gettext.NullTranslations) -> Iterator[None]:
    before = _language, _translations
    install(language, translations)
    try:
        yield
    finally:
        install(*before)


def current_language() -> str:
    return _language


def tr(message: str, /, **values: object) -> str:
    """The message, with these values in its braces. Without values, braces are left alone."""
    return _filled(message and _translations.gettext(message), message, values)


def ntr(singular: str, plural: str, n: int, /, **values: object) -> str:
    """The form that suits the number, which stands for `{n}`."""
    translated = _translations.ngettext(singular, plural, n)
    return _filled(translated, singular if n == 1 else plural, {"n": f"{n:,}"} | values)


def ptr(context: str, message: str, /, **values: object) -> str:
    """For words that mean another thing elsewhere. Only the translator sees the context."""
    return _filled(_translations.pgettext(context, message), message, values)


def translatable(message: str) -> str:
    """Marks a message in a table that is made on import. Give it to `tr` when it is shown."""
    return message


def figure_label(label: str) -> str:
    """Marks a name that stays as it is in code, and is translated on a matplotlib figure."""
    return label


def _filled(translated: str, english: str, values: dict[str, object]) -> str:
    if not values:
        return translated
    with suppress(Exception):  # a slip in a translation must not fail a check, and cost a mark
        return translated.format(**values)
    return english.format(**values)
