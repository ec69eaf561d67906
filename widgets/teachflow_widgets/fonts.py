"""A small font that keeps Chinese legible on a machine that has none for it.

A PNG is drawn with it here. A page or an SVG is drawn later, elsewhere, so it carries the few
characters that it needs.
"""

import base64
import io
import re
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from markupsafe import Markup

from teachflow_widgets.markup import tag
from teachflow_widgets.translation import ENGLISH, current_language

CHINESE = Path(__file__).parent / "static" / "fonts" / "chinese.otf"  # see widgets/cut_font.py
FAMILY = "Teachflow Chinese"  # as theme.css names it
_WIDE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
_ESCAPED = re.compile(r"\\u([0-9a-f]{4})")  # as JSON writes a character


def folders() -> list[str]:
    """A server may have no fonts at all, but there is ours, and matplotlib brings DejaVu."""
    found = find_spec("matplotlib")
    dejavu = [Path(found.origin).parent / "mpl-data/fonts/ttf"] if found and found.origin else []
    return [str(folder) for folder in [*dejavu, CHINESE.parent]]


def embedded(content: str) -> Markup:
    """A style element with the Chinese characters of this content, or nothing if it has none."""
    return tag("style", css) if (css := rule(content)) else Markup()


def rule(content: str) -> str:
    """The same as CSS."""
    content += "".join(chr(int(code, 16)) for code in set(_ESCAPED.findall(content)))
    characters = frozenset(_WIDE.findall(content))
    if characters and current_language() != ENGLISH:
        characters |= {mark for mark in "“”" if mark in content}  # Chinese sets these wide too
    return _font_face(characters) if characters else ""


@lru_cache(maxsize=64)  # the frames of a live view differ in their numbers, not their words
def _font_face(characters: frozenset[str]) -> str:
    from fontTools.ttLib import TTFont  # slow to import, and seldom needed

    file = io.BytesIO(CHINESE.read_bytes())
    font = TTFont(file, lazy=True, recalcBBoxes=False, recalcTimestamp=False)
    part = cut(font, characters, simplify=False)  # ours is simple already
    source = f"data:font/otf;base64,{base64.b64encode(part).decode()}"
    # The range lets each view in a notebook add its own characters to the one family.
    codes = ",".join(f"U+{ord(character):X}" for character in sorted(characters))
    return f"@font-face {{ font-family: {FAMILY}; src: url({source}); unicode-range: {codes}; }}"


def cut(font: Any, characters: Iterable[str], simplify: bool = True) -> bytes:
    """The font with only these characters, and with its copyright and licence."""
    from fontTools import subset

    options = subset.Options(hinting=not simplify, desubroutinize=simplify)
    options.name_IDs = [*range(7), 13, 14]
    options.drop_tables += ["BASE", "GPOS", "GSUB", "VORG", "vhea", "vmtx"]
    cutter, file = subset.Subsetter(options), io.BytesIO()
    cutter.populate(unicodes=map(ord, characters))
    cutter.subset(font)
    font.save(file)
    return file.getvalue()
