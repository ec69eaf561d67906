"""Turns a notebook into HTML that needs no network.

Formulas become MathML, which browsers draw themselves, and each view is stored with its own script
and styles already.
"""

import base64
import re
from collections.abc import Callable, Sequence
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from teachflow_widgets.drawing import data_uri
from teachflow_widgets.markup import join, tag
from teachflow_widgets.translation import tr

Relink = Callable[[str], str | None]  # a link's new address, or None if there is no such page

LEAST_SCALE = 0.6  # of a matplotlib figure, whose labels are about 15 pixels high
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def cells(notebook: Any, relink: Relink) -> Markup:
    return join(_cell(cell, relink) for cell in notebook.cells)


def prose(markdown: str, relink: Relink) -> Markup:
    tokens = _MARKDOWN.parse(markdown)
    for token in tokens:
        _relink(token.children or [], relink)
    html = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return tag("div", Markup(html), class_="course-prose")


def code(source: str, number: int | None = None) -> Markup:
    """Errors and steppers name a cell by its number."""
    return tag("pre", _coloured(source, "python"), class_="course-code", data_number=number)


def contents(links: Markup) -> Markup:
    """The list of lessons. A narrow page keeps it behind a button at the top."""
    button = tag("button", f"☰ {tr('Lessons')}", popovertarget="lessons", class_="course-menu")
    look = {"id": "lessons", "class_": "course-contents", "aria_label": tr("Lessons")}
    return button + tag("nav", tag("b", "teachflow"), links, popover="auto", **look)


def _cell(cell: Any, relink: Relink) -> Markup:
    if cell.cell_type == "markdown":
        return prose(cell.source, relink)
    outputs = [_output(output, relink) for output in cell.get("outputs", [])]
    source = code(cell.source, cell.get("execution_count"))
    return source + join(tag("div", one, class_="course-output") for one in outputs)


def _output(output: Any, relink: Relink) -> Markup:
    if output.output_type == "stream":
        return _printed(output.text)
    if output.output_type == "error":
        return _printed("\n".join(output.traceback), "course-error")
    forms, words = output.data, output.data.get("text/plain", "")
    if "text/html" in forms:
        return Markup(forms["text/html"])
    if "text/markdown" in forms:
        return prose(forms["text/markdown"], relink)
    if "image/svg+xml" in forms:
        return Markup(forms["image/svg+xml"])
    if "image/png" in forms:
        width = output.metadata.get("image/png", {}).get("width")
        return _figure(base64.b64decode(forms["image/png"]), words, width)
    return _printed(words)


def _figure(png: bytes, words: str, width: int | None) -> Markup:
    """It shrinks to fit the page, but scrolls before its labels get too small to read."""
    least = LEAST_SCALE * (width or int.from_bytes(png[16:20]))  # where a PNG has its width
    source = data_uri(png, "image/png")
    return tag("img", src=source, alt=words, width=width, style=f"min-width: {least:.0f}px")


def _printed(text: str, style: str | None = None) -> Markup:
    return tag("pre", _TERMINAL_COLOUR.sub("", text), class_=style)


def _relink(tokens: Sequence[Token], relink: Relink) -> None:
    for token in tokens:
        if token.type == "link_open" and (address := relink(str(token.attrs.pop("href")))):
            token.attrs["href"] = address


def _coloured(source: str, language: str, _attributes: str = "") -> Markup:
    try:
        lexer = get_lexer_by_name(language)
    except ClassNotFound:
        lexer = get_lexer_by_name("text")
    return Markup(highlight(source, lexer, HtmlFormatter(nowrap=True)))


def _formula(latex: str, options: dict[str, Any]) -> str:
    return convert(latex, display="block" if options["display_mode"] else "inline")


_MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": lambda *fence: str(_coloured(*fence))})
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, renderer=_formula, allow_labels=False)
    # A heading has the address that JupyterLab gives it.
    .use(anchors_plugin, max_level=4, slug_func=lambda heading: heading.replace(" ", "-"))
)
