"""matplotlib's figures in another language.

Every edition has the same code cells, so a label is looked up when its figure is drawn. Only the
labels that a course's catalogs list are changed, and never those of ticks, which are often data.
"""

import re
from contextlib import suppress
from functools import partial
from typing import Any

from babel.messages.catalog import Catalog

from teachflow_widgets import fonts

CONTEXT = "figure"  # of a label, in a catalog
_HOOK = f"{__name__}:translate_when_drawn"
_BLANK = re.compile(r"\{\d+\}")  # where an f-string has a value
_NUMBER = re.compile(r" *[-−+]?\d[\d,.]*(e[-+]?\d+)?%?")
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
    rcParams["figure.hooks"] = list(dict.fromkeys([*rcParams["figure.hooks"], _HOOK]))
    _labels.clear()
    for message in catalog:
        if message.context == CONTEXT:
            fixed = _BLANK.split(str(message.id))
            _labels[re.compile("(.+?)".join(map(re.escape, fixed)))] = str(message.string)


def translated(label: str) -> str:
    return label if len(label) > _LONGEST else _listed(label) or label


def _listed(label: str) -> str | None:
    """A blank takes a number or a listed label. With any word, "step {0}" would fit "step size"."""
    for pattern, translation in _labels.items():
        if (found := pattern.fullmatch(label)) and label not in found.groups():
            values = [part if _NUMBER.fullmatch(part) else _listed(part) for part in found.groups()]
            if None not in values:
                with suppress(Exception):  # the translation has other blanks
                    return translation.format(*values) if values else translation
    return None


def translate_when_drawn(figure: Any) -> None:
    figure.draw = partial(_draw, figure)


def _draw(figure: Any, renderer: Any) -> None:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set_text(translated(text.get_text()))
    type(figure).draw(figure, renderer)
