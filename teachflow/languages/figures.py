"""matplotlib's figures in another language.

Every edition has the same code cells, so a label is looked up when its figure is drawn. Only the
labels that a course's catalogs list are changed.
"""

import re
from functools import partial
from typing import Any

from babel.messages.catalog import Catalog

from teachflow_widgets import fonts

CONTEXT = "figure"  # of a label, in a catalog
_HOOK = f"{__name__}:translate_when_drawn"
_BLANK = re.compile(r"\{(\d+)\}")  # where an f-string has a value
_NUMBER = r"([-−+]?\d[\d,.]*(?:e[-+]?\d+)?%?)"  # with words too, "step {0}" would fit "step size"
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
            fixed = _BLANK.split(str(message.id))[::2]
            _labels[re.compile(_NUMBER.join(map(re.escape, fixed)))] = str(message.string)


def translated(label: str) -> str:
    for pattern, translation in _labels.items():
        if found := pattern.fullmatch(label):
            numbers = {str(index): number for index, number in enumerate(found.groups())}
            return _BLANK.sub(partial(_filled, numbers), translation)
    return label


def _filled(numbers: dict[str, str], blank: re.Match[str]) -> str:
    return numbers.get(blank[1], blank[0])


def translate_when_drawn(figure: Any) -> None:
    figure.draw = partial(_draw, figure)


def _draw(figure: Any, renderer: Any) -> None:
    from matplotlib.text import Text

    for text in figure.findobj(Text):
        text.set_text(translated(text.get_text()))
    type(figure).draw(figure, renderer)
