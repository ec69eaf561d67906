"""Finds the English that is to be translated, in notebooks, Markdown, Python and JavaScript."""

import ast
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from teachflow.course import notebooks
from teachflow.languages import figures
from teachflow_widgets import assets

# How many literals each starts with.
_MARKERS = {"tr": 1, "translatable": 1, "figure_label": 1, "ntr": 2, "ptr": 2}
_SENTENCE = re.compile(r"(?s)(?=.*[^\W\d]{2}).*[.?!]\)?")
_LABEL_KEYWORDS = {"label", "title", "xlabel", "ylabel"}
_LABEL_CALLS = re.compile(r"(set_|sup)?([xy]?label|title)|annotate|text|legend|side_by_side")
_DRAWS = re.compile(r"\bplt\.|side_by_side\(|\.(plot|bar|barh|scatter|imshow|hist)\(")


@dataclass(frozen=True)
class English:
    text: str | tuple[str, str]  # the pair is a singular and its plural
    context: str | None = None
    is_optional: bool = False  # it may not be for readers, so it counts only once it is translated


def in_file(name: str, content: bytes) -> Iterator[English]:
    if name.endswith(".ipynb"):
        for cell in notebooks.parse(content)["cells"]:
            if cell["cell_type"] == "markdown" and cell["source"].strip():
                yield English(cell["source"].strip())
            elif cell["cell_type"] == "code":
                yield from _labels(cell["source"])
    elif name.endswith(".md"):
        yield from map(English, sections(content))
    elif name.endswith(".py"):
        tree = ast.parse(content, name)
        if "checks" in name.split("/"):
            yield from _sentences(tree)
        yield from _marked(tree)
    elif name.endswith(".js"):
        for call in assets.MESSAGE.finditer(content.decode()):
            yield English(json.loads(call["text"]), call["context"] and json.loads(call["context"]))


def sections(markdown: bytes) -> list[str]:
    """A Markdown file has no cells, so it is cut at its headings."""
    text = "\n".join(markdown.decode("utf-8-sig", errors="replace").splitlines())
    return [part.strip() for part in re.split(r"\n\n(?=#{1,6} )", text) if part.strip()]


def _marked(tree: ast.AST) -> Iterator[English]:
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        count = _MARKERS.get(name := _called(call), 0)
        texts = [str(one.value) for one in call.args[:count] if isinstance(one, ast.Constant)]
        if not count or len(texts) < count:
            continue
        if name == "ntr":
            yield English((texts[0], texts[1]))
        elif name == "figure_label":
            yield English(texts[0], figures.CONTEXT)
        else:
            yield English(texts[-1], texts[0] if name == "ptr" else None)


def _sentences(node: ast.AST) -> Iterator[English]:
    """A verdict is looked up as a whole, so in a check a plain sentence needs no `tr`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        if _SENTENCE.fullmatch(node.value):
            yield English(node.value)
        return
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Call) and _called(node) in _MARKERS:
        children = [*node.args[_MARKERS[_called(node)] :], *node.keywords]
    else:
        children = list(ast.iter_child_nodes(node))
    if not is_docstring and not isinstance(node, ast.JoinedStr):
        for child in children:
            yield from _sentences(child)


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def _labels(cell: str) -> Iterator[English]:
    """What a cell writes on a figure. In an f-string, the values become {0}, {1} and so on."""
    try:
        tree = ast.parse(re.sub(r"(?m)^[%!].*", "", cell))
    except (SyntaxError, ValueError):
        return
    places: list[ast.expr] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.keyword) and node.arg in _LABEL_KEYWORDS:
            places.append(node.value)
        elif isinstance(node, ast.Call) and _LABEL_CALLS.fullmatch(_called(node)):
            places += node.args
        elif isinstance(node, ast.For):  # it may give each line or panel its label
            places.append(node.iter)
    for text in (text for place in places if _DRAWS.search(cell) for text in _texts(place)):
        if re.search(r"[A-Za-z]{3}", text):
            yield English(text, figures.CONTEXT)
    for node in ast.walk(tree):  # any other string may reach a figure through a variable
        if isinstance(node, ast.Constant | ast.JoinedStr):
            yield from (English(text, figures.CONTEXT, True) for text in _texts(node) if text)


def _texts(node: ast.AST) -> Iterator[str]:
    blanks = (f"{{{index}}}" for index in itertools.count())
    if isinstance(node, ast.JoinedStr):
        parts = (str(p.value) if isinstance(p, ast.Constant) else next(blanks) for p in node.values)
        yield "".join(parts)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield re.sub(r"\{(:[^{}]*)?\}", lambda _: next(blanks), node.value)  # for str.format
    elif not isinstance(node, ast.Subscript):
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)
