"""Writes HTML and SVG so that a student's text can never become markup.

>>> tag("b", "x < y", class_="tf-name")
Markup('<b class="tf-name">x &lt; y</b>')
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from markupsafe import Markup, escape

Shape = Sequence[int | None]

# XML has no way to write these, not even escaped.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def tag(name: str, /, *children: str, **attributes: object) -> Markup:
    """One element. `class_` stands for `class`, `data_op` for `data-op`; None is left out."""
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(_rounded(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    end = "" if name in ("img", "input") else f"</{name}>"
    return Markup(UNWRITABLE.sub("\ufffd", f"<{name}{written}>{join(children)}{end}"))


def join(parts: Iterable[str]) -> Markup:
    """Join the parts, escaping those that are plain strings."""
    return Markup("").join(parts)


def text(words: str, x: float, y: float, style: str, anchor: str | None = None) -> Markup:
    return tag("text", words, x=x, y=y, class_=style, text_anchor=anchor)


def rect(x: float, y: float, width: float, height: float, style: str, radius: float = 0) -> Markup:
    return tag("rect", x=x, y=y, width=width, height=height, rx=radius or None, class_=style)


def moved(x: float, y: float, *children: str, **attributes: object) -> Markup:
    return tag("g", *children, transform=f"translate({x:.1f} {y:.1f})", **attributes)


def text_width(words: str, size: float) -> float:
    """Pixels taken in a monospace font. Counted, not measured, so as to be the same anywhere."""
    return size * sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.61 for c in words)


def shorten(words: str, limit: int = 32) -> str:
    """Drop the middle of a long name, since its two ends say the most."""
    half = (limit - 1) // 2
    return words if len(words) <= limit else f"{words[:half]}…{words[-half:]}"


def shape_text(shape: Shape) -> str:
    return "[" + ", ".join("?" if size is None else str(size) for size in shape) + "]"


def _rounded(value: object) -> object:
    return f"{value:.1f}".removesuffix(".0") if isinstance(value, float) else value
