"""Draws one op, value or arrow.

Colour is never the only cue: each phase has a sign, and each kind of value an outline.
"""

import math
from collections.abc import Sequence

from markupsafe import Markup

from teachflow_widgets.drawing import Picture
from teachflow_widgets.graph.labels import Point, label_box
from teachflow_widgets.graph.model import Op, Value
from teachflow_widgets.markup import join, moved, rect, shorten, tag, text, text_width
from teachflow_widgets.prose import note_width
from teachflow_widgets.translation import tr

HEIGHT = 30
SIGNS = {"forward": "↓", "backward": "↑", "update": "↻"}
SQUARE = ("parameter", "state")  # other values have round ends


def op_width(op: Op) -> float:
    words = max(text_width(shorten(op.name), 12), text_width(shorten(op.caption), 10))
    return _tidy(words + (52 if op.copies else 36))


def op_box(op: Op, width: float) -> Picture:
    parts = [
        rect(0, 0, width, HEIGHT, "tf-paper", radius=6),
        rect(0, 0, width, HEIGHT, "tf-box", radius=6),
        text(SIGNS[op.phase], 13, 19.5, "tf-sign", "middle"),
        text(shorten(op.name), 25, 13.5 if op.caption else 19, "tf-name"),
    ]
    if op.caption:
        parts.append(text(shorten(op.caption), 25, 25, "tf-type" + " tf-tinted" * bool(op.mark)))
    if op.copies:
        parts.append(tag("path", d=f"M{width - 18},15h10", class_="tf-line"))
        parts.append(tag("path", d=f"M{width - 13},10v10", class_="tf-line tf-while-shut"))
    if op.copies > 1:  # a pile
        parts[:0] = [rect(d, d / 2, width, HEIGHT - d, "tf-pile", radius=6) for d in (8, 4)]
    return Picture(_op_group(op, *parts), width, HEIGHT)


def op_frame(op: Op, bodies: Sequence[Picture]) -> Picture:
    """A loop or a branch: a box around its bodies, which stand side by side."""
    top = HEIGHT + 26
    inside, x, height = [], 14.0, 0.0
    for body, picture in zip(op.bodies, bodies):
        inside += [text(body.title, x, HEIGHT + 17, "tf-note"), moved(x, top, picture.elements)]
        y = top + picture.height + (6 if body.remarks else 0)
        for remark in body.remarks:
            y += 14
            inside.append(text(remark, x, y, "tf-type"))
        x += max(picture.width, *(text_width(t, 10) for t in (body.title, *body.remarks))) + 22
        height = max(height, y + 12)
    width, height = _tidy(max(x - 8, op_width(op))), _tidy(height)
    outline = tag("g", rect(0, 0, width, height, "tf-frame", radius=6), class_=f"tf-{op.phase}")
    return Picture(join([outline, op_box(op, width).elements, *inside]), width, height)


def value_box(value: Value, width: float = 0) -> Picture:
    width = max(width, label_width(value) + 16)
    parts = [
        tag("title", f"{value.name}: {value.type}"),
        value_outline(value.kind, width, HEIGHT),
        text(shorten(value.name), width / 2, 13.5, "tf-label tf-strong", "middle"),
        text(value.type, width / 2, 24.5, "tf-type", "middle"),
    ]
    group = tag("g", *parts, class_=f"tf-value tf-{value.kind}", data_value=value.id)
    return Picture(group, width, HEIGHT)


def value_outline(kind: str, width: float, height: float) -> Markup:
    radius = 0 if kind in SQUARE else height / 2
    return join(rect(0, 0, width, height, style, radius) for style in ("tf-paper", "tf-box"))


def label_width(value: Value) -> float:
    return _tidy(8 + max(text_width(shorten(value.name), 10), text_width(value.type, 10)))


def label(value: Value, x: float, y: float, spread: float = 0) -> Markup:
    """A value's name above its shape and dtype, with `spread` pixels for a wire between."""
    name = text(shorten(value.name), x + 7, y - 2 - spread / 2, "tf-label")
    return name + text(value.type, x + 7, y + 9 + spread / 2, "tf-type")


def label_on_paper(value: Value, x: float, y: float) -> Markup:
    """For a tangle, where some wire has to pass behind the label."""
    left, top, right, bottom = label_box((x, y), label_width(value))
    paper = rect(left - 1, top, right - left + 2, bottom - top, "tf-paper", radius=3)
    return tag("g", paper, label(value, x, y), class_="tf-wire", data_value=value.id)


def wire(
    value: Value, lane: str, curve: Sequence[Point], label: str = "", into: int | None = None
) -> Markup:
    """An arrow that carries a value, perhaps `into` the op of that id."""
    tooltip = tag("title", f"{value.name}: {value.type}")
    style = f"tf-wire tf-{lane}"
    return tag("g", tooltip, arrow(curve), label, class_=style, data_value=value.id, data_into=into)


def sideways(start: Point, end: Point) -> list[Point]:
    """A curve that leaves and arrives horizontally."""
    middle = (start[0] + end[0]) / 2
    return [start, (middle, start[1]), (middle - 2, end[1]), end]


def arrow(curve: Sequence[Point]) -> Markup:
    first, *rest = (f"{x:.1f},{y:.1f}" for x, y in curve)
    x, y = curve[-1]
    behind = next((p for p in reversed(curve) if math.dist(p, (x, y)) > 3), curve[0])
    angle = math.degrees(math.atan2(y - behind[1], x - behind[0]))
    turned = f"translate({x:.1f} {y:.1f}) rotate({angle:.0f})"
    head = tag("path", d="M0,0l-6,-3v6z", transform=turned, class_="tf-head")
    return tag("path", d=f"M{first}C{' '.join(rest)}", class_="tf-line") + head


def way_back(body: Picture, starts: Sequence[Point], ends: Sequence[Point], words: str) -> Picture:
    """A loop's body, with a line from the values that end a turn round to those that start one."""
    top, bottom = -20, body.height + 16
    right = max(body.width + 14, min(x for x, _ in ends) + note_width(words, 6.1) + 20)
    rise = f"H{right - 8}q8,0 8,-8V{top + 8}q0,-8 -8,-8"
    paths = [f"M{x:.1f},{y:.1f}V{bottom - 8}q0,8 8,8" for x, y in ends]
    paths.append(f"M{min(x for x, _ in ends) + 8:.1f},{bottom}{rise}")
    paths.append(f"H{min((x for x, _ in starts), default=0) + 8:.1f}")
    middle = (top + bottom) / 2
    parts = [
        tag("path", d="".join(paths), class_="tf-line"),
        tag("path", d=f"M{right},{middle - 5}l4.5,10h-9z", class_="tf-head"),
        *(arrow([(x + 8, top), (x, top), (x, top + 4), (x, y)]) for x, y in starts),
        text(words, right - 8, bottom + 15, "tf-note tf-tinted", "end"),
    ]
    line = tag("g", *parts, class_="tf-state tf-way-back")
    return Picture(moved(0, -top, body.elements, line), right + 4, bottom + 18 - top)


def _tidy(width: float) -> int:
    """Graphviz rounds to whole pixels, so a box stays centred only if its halves are whole."""
    return 4 * math.ceil(width / 4)


def _op_group(op: Op, *parts: Markup) -> Markup:
    lines = [op.name, *(tr("reads {name}: {type}", name=v.name, type=v.type) for v in op.inputs)]
    lines += [tr("writes {name}: {type}", name=v.name, type=v.type) for v in op.outputs]
    marked = f" tf-{op.mark}" if op.mark else ""
    button = {"role": "button", "tabindex": 0, "aria_expanded": "false"} if op.copies else {}
    return tag(
        "g",
        tag("title", "\n".join([*lines, op.source]).strip()),
        *parts,
        class_=f"tf-op tf-{op.phase}{' tf-folded' * bool(op.copies)}{marked}",
        data_op=op.id,
        data_reads=" ".join(str(value.id) for value in op.inputs),
        data_writes=" ".join(str(value.id) for value in op.outputs),
        **button,
    )
