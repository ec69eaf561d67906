"""matplotlib's figures in another language.

Every edition has the same code cells, so a label is looked up when its figure is drawn. Only the
labels that a course's catalogs list are changed.
"""

import logging
import re
from contextlib import suppress
from functools import partial
from typing import Any

from babel.messages.catalog import Catalog

from teachflow_widgets import fonts

CONTEXT = "figure"  # of a label, in a catalog
_HOOK = f"{__name__}:translate_when_drawn"
_BLANK = re.compile(r"\{\d+\}")  # where an f-string has a value
# A number, or a name from code, such as all_at_once or CUDAPlace(0).
_VALUE = re.compile(r" *[-−+]?\d[\d,.]*(e[-+]?\d+)?%?|\w*(_|[A-Z]{2})\w*(\(\d+\))?")
_LONGEST = 200
_SYSTEM_FONTS = ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC")  # for rarer characters

_labels: dict[re.Pattern[str], str] = {}


def set_up(catalog: Catalog) -> None:
    from matplotlib import font_manager, rcParams  # slow to import

    installed = set(font_manager.get_font_names())
    if fonts.FAMILY not in installed:
        font_manager.fontManager.addfont(fonts.CHINESE)
    fallbacks = [fonts.FAMILY, *(name for name in _SYSTEM_FONTS if name in installed)]
    rcParams["font.family"] = list(dict.fromkeys([*rcParams["font.family"], *fallbacks]))
    logging.getLogger("matplotlib.font_manager").addFilter(_is_worth_saying)
    rcParams["figure.hooks"] = list(dict.fromkeys([*rcParams["figure.hooks"], _HOOK]))
    _labels.clear()
    for message in catalog:
        if message.context == CONTEXT:
            fixed = _BLANK.split(str(message.id))
            _labels[re.compile("(.+?)".join(map(re.escape, fixed)))] = str(message.string)


def _is_worth_saying(record: logging.LogRecord) -> bool:
    """matplotlib reports each fallback font that has no bold, even if the text never needs it."""
    message = record.getMessage()
    is_fallback = any(name in message for name in (fonts.FAMILY, *_SYSTEM_FONTS))
    return not (is_fallback and "font weight" in message)


def translated(label: str) -> str:
    if len(label) > _LONGEST:
        return label
    return _listed(label) or "\n".join(_listed(line) or line for line in label.split("\n"))


def _listed(label: str) -> str | None:
    """A blank takes a value or a listed label. With any word, "step {0}" would fit "step size"."""
    for pattern, translation in _labels.items():
        if (found := pattern.fullmatch(label)) and label not in found.groups():
            values = [part if _VALUE.fullmatch(part) else _listed(part) for part in found.groups()]
            if None not in values:
                with suppress(Exception):  # the translation has other blanks
                    return translation.format(*values) if values else translation
    return None


def translate_when_drawn(figure: Any) -> None:
    figure.draw = partial(_draw, figure)


def _ticks(formatter: Any, values: Any) -> list[str]:
    """All of them or none: a sentence's words are data, even if one of them is a listed label."""
    labels: list[str] = type(formatter).format_ticks(formatter, values)
    words = [label for label in map(str, labels) if re.search("[A-Za-z]{3}", label)]
    is_listed = words and all(len(word) <= _LONGEST and _listed(word) for word in words)
    return [translated(str(label)) for label in labels] if is_listed else labels


def _draw(figure: Any, renderer: Any) -> None:
    from matplotlib.axis import Axis
    from matplotlib.text import Text

    for axis in figure.findobj(Axis):  # a tick gets its text from the formatter, while it is drawn
        formatter = axis.get_major_formatter()
        formatter.format_ticks = partial(_ticks, formatter)
    for text in figure.findobj(Text):
        text.set_text(translated(text.get_text()))
    type(figure).draw(figure, renderer)
