"""Draws a network as boxes within boxes, each with its shapes and its parameters.

>>> dense = Box("fc", "Dense", [Call([(8, 3)], [(8, 2)])], [Weight("weight", (2, 3))])
>>> drawing = draw_boxes(Box("", "Net", children=[dense]))

The page uses <details>, which the browser opens. The still picture has every box open.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup

from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import Shape, join, rect, shape_text, shorten, tag, text, text_width
from teachflow_widgets.prose import note_width, sentences
from teachflow_widgets.translation import tr

MOST_BOXES = 300
MOST_OPEN = 24  # a network of so many boxes starts with every layer in sight
HEAD, WEIGHT, GAP, INDENT, INSET, COUNT = 28, 22, 7, 20, 8, 96


class Call(NamedTuple):
    inputs: Sequence[Shape]
    outputs: Sequence[Shape]


@dataclass(eq=False)
class Weight:
    """Put the same Weight into each box that shares it, and it is counted once."""

    name: str
    shape: Sequence[int]
    trainable: bool = True


@dataclass
class Box:
    name: str
    kind: str
    calls: Sequence[Call] | None = None  # None if the network was not run
    weights: Sequence[Weight] = ()
    children: Sequence["Box"] = field(default_factory=list)
    copies: Sequence["Box"] = ()  # the like boxes after it, which it stands for

    def walk(self) -> Iterator["Box"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def count(self, trainable: bool = True) -> int:
        return sum(math.prod(w.shape) for w in self._all_weights() if w.trainable == trainable)

    def _all_weights(self) -> set[Weight]:
        others = (box._all_weights() for box in [*self.children, *self.copies])
        return set(self.weights).union(*others)

    @property
    def idle(self) -> bool:
        return self.calls is not None and not any(box.calls for box in self.walk())


class _Words(NamedTuple):
    name: str
    kind: str
    shapes: str
    size: str


def draw_boxes(root: Box) -> Drawing:
    root = _folded(replace(root, name=root.kind, kind=""))
    boxes = list(root.walk())
    summary = tr("{name}: {count:,} trainable numbers", name=root.name, count=root.count())
    note = _note(root, boxes)
    shown = {id(box) for box in boxes[:MOST_BOXES]}
    buttons = [tag("button", tr("Open all"), data_open=""), tag("button", tr("Close all"))]
    shapes, count = tr("shapes: in → out") * bool(root.calls), tr("trainable")
    heads = tag("div", *(tag("span", words) for words in ("", "", shapes, count)), class_="tf-row")
    opened = {id(box) for box in boxes if box.children and len(boxes) <= MOST_OPEN} | {id(root)}
    opened -= {id(box) for box in boxes if box.copies}
    controls = tag(
        "div",
        tag("div", heads, _html(root, shown, opened), tag("p", note), class_="tf-nest"),
        tag("div", *buttons, class_="tf-toolbar tf-choices") if root.children else "",
        class_="tf-card",
    )
    width = max(_width(root, shown), note_width(note[:-1], 5.6), 520)
    elements, bottom = _svg(root, shown, 14, 28, width)
    elements += text(shapes, width + 14 - COUNT, 21, "tf-note", "end")
    elements += text(count, width + 4, 21, "tf-note", "end")
    elements += text(note, 16, bottom + 20, "tf-note")
    files = ("controls.css", "boxes.css", "boxes.js")
    return Drawing(summary, Picture(elements, width + 28, bottom + 32), controls, files)


def _note(root: Box, boxes: Sequence[Box]) -> str:
    count, frozen = root.count(), root.count(trainable=False)
    if frozen:
        total = tr(
            "{count:,} trainable numbers in all; "
            "{frozen:,} more, in dashed boxes, are not trained.",
            count=count,
            frozen=frozen,
        )
    else:
        total = tr("{count:,} trainable numbers in all.", count=count)
    folded = tr("A box marked × counts all its copies, and shows one.")
    cut = tr("The first {shown} of {all:,} boxes are shown.", shown=MOST_BOXES, all=len(boxes))
    has_copies = any(box.copies for box in boxes)
    return sentences(total, folded * has_copies, cut * (len(boxes) > MOST_BOXES))


def _folded(box: Box) -> Box:
    """In a list, neighbouring blocks that are built and called alike become one box."""

    def design(block: Box) -> object:
        if not (block.children and block.name.isdigit()):
            return id(block)
        return [
            (part is block or part.name, part.kind, part.calls, [*map(vars, part.weights)])
            for part in block.walk()
        ]

    children = []
    for _, (first, *others) in groupby(box.children, design):
        if others:
            name, kind = f"{first.name}–{others[-1].name}", f"{first.kind} × {len(others) + 1}"
            first = replace(first, name=name, kind=kind, copies=others)
        children.append(_folded(first))
    return replace(box, children=children)


def _words(thing: Box | Weight) -> _Words:
    if isinstance(thing, Weight):
        size = f"{math.prod(thing.shape):,}"
        return _Words(shorten(thing.name), shape_text(thing.shape), "", size)
    shapes, calls = tr("not called") if thing.idle else "", thing.calls
    if calls:
        shapes = " → ".join(_shapes_text(side) for side in calls[0])
        if len(calls) > 1:
            shapes = tr("{shapes} (first of {count} calls)", shapes=shapes, count=len(calls))
    count = f"{thing.count():,}" if thing.count() else ""
    return _Words(shorten(thing.name), shorten(thing.kind), shapes, count)


def _shapes_text(shapes: Sequence[Shape]) -> str:
    more = f" +{len(shapes) - 3}" * (len(shapes) > 3)
    return " ".join(map(shape_text, shapes[:3])) + more or tr("no tensor")


def _html(box: Box, shown: set[int], opened: set[int]) -> Markup:
    def row(element: str, thing: Box | Weight, style: str = "") -> Markup:
        name, *rest = _words(thing)
        cells = [tag("b", name), *(tag("span", words) for words in rest)]
        return tag(element, *cells, class_=f"tf-row {style}".strip())

    style = "tf-part tf-idle" if box.idle else "tf-part"
    inside = [row("div", w, "tf-weight" + " tf-state" * (not w.trainable)) for w in box.weights]
    inside += [_html(child, shown, opened) for child in box.children if id(child) in shown]
    if not inside:
        return tag("div", row("div", box), class_=style)
    is_open = "" if id(box) in opened else None
    return tag("details", row("summary", box), *inside, class_=style, open=is_open)


def _width(thing: Box | Weight, shown: set[int]) -> float:
    inside: list[Box | Weight] = []
    if isinstance(thing, Box):
        inside = [*thing.weights, *(child for child in thing.children if id(child) in shown)]
    own = text_width("  ".join(_words(thing)[:3]), 12) + COUNT + 30
    return max([own, *(_width(part, shown) + INDENT + INSET for part in inside)])


def _svg(box: Box, shown: set[int], x: float, top: float, width: float) -> tuple[Markup, float]:
    """The box's elements, and where its lower edge is."""
    parts = [_svg_row(box, x, top + 18, width)]
    left, y, inner = x + INDENT, top + HEAD, width - INDENT - INSET
    for weight in box.weights:
        style = "tf-parameter" if weight.trainable else "tf-state"
        parts.append(tag("g", rect(left, y, inner, WEIGHT, "tf-box"), class_=style))
        parts.append(_svg_row(weight, left, y + 15, inner))
        y += WEIGHT + GAP
    for child in box.children:
        if id(child) in shown:
            elements, bottom = _svg(child, shown, left, y, inner)
            parts.append(elements)
            y = bottom + GAP
    frame = rect(x, top, width, y - top, "tf-box" if box.idle else "tf-frame", 7)
    return join([tag("g", frame, class_="tf-computed" if box.idle else "tf-forward"), *parts]), y


def _svg_row(thing: Box | Weight, x: float, y: float, width: float) -> Markup:
    name, kind, shapes, count = _words(thing)
    cells = [
        text(name, x + 10, y, "tf-name"),
        text(kind, x + 18 + text_width(name, 12), y, "tf-type tf-small"),
        text(shapes, x + width - COUNT, y, "tf-number", "end"),
        text(count, x + width - 10, y, "tf-small tf-tinted tf-parameter", "end"),
    ]
    return join(cells)
