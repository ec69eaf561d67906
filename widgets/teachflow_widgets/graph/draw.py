"""Puts the plan, the layout and the shapes together into one picture."""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from markupsafe import Markup

from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.graph import shapes
from teachflow_widgets.graph.controls import FILES, controls
from teachflow_widgets.graph.folding import Folding
from teachflow_widgets.graph.layout import PAGE, Layout, Room, lay_out
from teachflow_widgets.graph.model import Op, Value, every_op
from teachflow_widgets.graph.panels import panels
from teachflow_widgets.graph.plan import LANES, Bridge, Plan, Tile
from teachflow_widgets.markup import join, moved, rect, shorten, tag, text
from teachflow_widgets.prose import note_width, phase_counts, phase_name
from teachflow_widgets.translation import ptr, tr

MARGIN = 14
DOCK_GAP = 24  # between an op and what is docked beside it
DOCK_PITCH = shapes.HEIGHT + 6
MOST_OPS = 20_000
MOST_IN_PANELS = 2_000  # ops, with like groups counted once: about 3 MB


def draw_graph(ops: Sequence[Op]) -> Drawing:
    folding = Folding(ops[:MOST_OPS])
    forms, groups = panels(folding)
    summary, picture = _summary(ops), _with_margin(_draw_block(folding.overview), _draw_legend(ops))
    totals = accumulate(len(list(every_op(form))) for form in forms)
    pictures = [_draw_panel(form, total <= MOST_IN_PANELS) for form, total in zip(forms, totals)]
    html = controls(picture.svg(summary, role="group" if groups else "img"), bool(groups))
    data = {"pictures": pictures, "groups": groups}
    return Drawing(summary, picture, html, (*FILES, "graph.js"), data)


def draw_open(ops: Sequence[Op]) -> Picture:
    """A still picture with nothing folded."""
    return _with_margin(_draw_block(ops), _draw_legend(ops))


def _draw_panel(ops: Sequence[Op], has_room: bool) -> str:
    if has_room:
        picture = _with_margin(_draw_block(ops), Picture(Markup(), 0, -MARGIN))
    else:
        words = tr(
            "Not drawn: the groups before this one reach the limit of {most:,} ops.",
            most=MOST_IN_PANELS,
        )
        picture = Drawing.of_words(words).picture
    return str(picture.svg(tr("The ops of the group"), role="group"))


def _with_margin(graph: Picture, legend: Picture) -> Picture:
    width = max(graph.width, legend.width) + 2 * MARGIN
    elements = [
        moved((width - graph.width) / 2, MARGIN, graph.elements),
        moved((width - legend.width) / 2, graph.height + 2 * MARGIN, legend.elements),
    ]
    height = graph.height + legend.height + 2.7 * MARGIN
    return Picture(join(elements), width, height)


def _summary(ops: Sequence[Op]) -> str:
    counts = phase_counts(Counter(op.phase for op in every_op(ops)))
    return tr("Graph of ops: {counts}", counts=counts) if counts else tr("Graph of ops: none yet")


def _draw_block(ops: Sequence[Op], carried: Sequence[tuple[Value, Value]] = ()) -> Picture:
    if not ops:
        return Picture(text(tr("no ops"), 0, 12, "tf-note"), 40, 16)
    plan = Plan(ops, carried)
    tiles = _Tiles(plan)
    labels = {wire: shapes.label_width(wire.value) for wire in plan.wires if wire.labelled}
    layout = lay_out(plan, tiles.rooms, labels)

    parts = [_draw_bridge(bridge, layout, tiles.rooms) for bridge in plan.bridges.values()]
    for wire in plan.wires:
        clear = wire.labelled and wire not in layout.crossed
        label = shapes.label(wire.value, *layout.labels[wire]) if clear else ""
        into = wire.target.subject.id if isinstance(wire.target.subject, Op) else None
        parts.append(shapes.wire(wire.value, wire.source.lane, layout.curves[wire], label, into))
    parts += [shapes.label_on_paper(wire.value, *layout.labels[wire]) for wire in layout.crossed]
    parts += [moved(*layout.centres[tile], tiles.drawn[tile]) for tile in plan.tiles]
    picture = Picture(join(parts), layout.width, layout.height)
    if not plan.bottom_row:
        return picture
    half = shapes.HEIGHT / 2
    starts = [(x, y - half) for x, y in map(layout.centres.__getitem__, plan.top_row)]
    ends = [(x, y + half) for x, y in map(layout.centres.__getitem__, plan.bottom_row)]
    words = tr("repeat, if {condition} is true", condition=shorten(carried[0][1].name))
    return shapes.way_back(picture, starts, ends, words)


class _Tiles:
    """Draws each tile around the point (0, 0). Like things share a width, so that they line up."""

    def __init__(self, plan: Plan) -> None:
        self._op_width = dict.fromkeys(LANES, 0.0)
        self._gradient_width = 0.0
        for tile in plan.tiles:
            updates = [update for _, update in tile.right if update]
            for op in [tile.subject, *updates]:
                if isinstance(op, Op):
                    self._op_width[op.phase] = max(self._op_width[op.phase], shapes.op_width(op))
            for value, update in tile.right:
                if update:
                    self._gradient_width = max(self._gradient_width, shapes.label_width(value))

        self.drawn: dict[Tile, Markup] = {}
        self.rooms: dict[Tile, Room] = {}
        for tile in plan.tiles:
            self._draw(tile)

    def _draw(self, tile: Tile) -> None:
        box = self._box(tile.subject)
        half = box.width / 2
        parts = [moved(-half, -box.height / 2, box.elements)]
        left = right = 0.0

        widest = max((shapes.value_box(value).width for value in tile.left), default=0)
        for value, (y, entry) in zip(tile.left, _dock_rows(len(tile.left), box.height)):
            left = widest + DOCK_GAP
            curve = shapes.sideways((-half - DOCK_GAP, y), (-half, entry))
            dock = shapes.value_box(value, widest)
            parts.append(shapes.wire(value, value.kind, curve))
            parts.append(moved(-half - left, y - dock.height / 2, dock.elements))

        for (value, update), (y, exit) in zip(tile.right, _dock_rows(len(tile.right), box.height)):
            dock = self._box(update or value)
            curve = shapes.sideways((half, exit), (half + DOCK_GAP, y))
            if update:  # the gradient's name goes on the wire, which grows to hold it
                label = shapes.label(value, half + DOCK_GAP - 10, y, spread=5)
                curve += shapes.sideways(curve[-1], (curve[-1][0] + self._gradient_width, y))[1:]
                parts.append(shapes.wire(value, tile.lane, curve, label))
            else:
                parts.append(shapes.wire(value, tile.lane, curve))
            parts.append(moved(curve[-1][0], y - dock.height / 2, dock.elements))
            right = max(right, curve[-1][0] + dock.width - half)

        stacked = (max(len(tile.left), len(tile.right)) - 1) * DOCK_PITCH + shapes.HEIGHT
        self.rooms[tile] = Room(box.width, box.height, left, right, max(box.height, stacked))
        self.drawn[tile] = join(parts)

    def _box(self, subject: Op | Value) -> Picture:
        if isinstance(subject, Value):
            return shapes.value_box(subject)
        if subject.bodies:
            bodies = [_draw_block(body.ops, body.carried) for body in subject.bodies]
            return shapes.op_frame(subject, bodies)
        return shapes.op_box(subject, self._op_width[subject.phase])


def _dock_rows(count: int, box_height: float) -> list[tuple[float, float]]:
    """For each dock: its height, and the height at which its wire meets the op."""
    pitch_at_box = min(DOCK_PITCH, box_height / (count + 0.5))
    rows = [number - (count - 1) / 2 for number in range(count)]
    return [(row * DOCK_PITCH, row * pitch_at_box) for row in rows]


def _draw_bridge(bridge: Bridge, layout: Layout, rooms: dict[Tile, Room]) -> Markup:
    (start, y), (end, _) = layout.centres[bridge.forward], layout.centres[bridge.backward]
    start += rooms[bridge.forward].width / 2 + rooms[bridge.forward].right
    end -= rooms[bridge.backward].width / 2
    curve = shapes.sideways((start, y), (end, y))
    if isinstance(bridge.forward.subject, Value):
        return shapes.wire(bridge.forward.subject, "backward", curve)
    if not bridge.values or not isinstance(bridge.backward.subject, Op):
        return Markup()
    reused = [tr("reuses {name}: {type}", name=v.name, type=v.type) for v in bridge.values]
    tooltip = tag("title", "\n".join(reused))
    into = bridge.backward.subject.id
    return tag("g", tooltip, shapes.arrow(curve), class_="tf-bridge", data_into=into)


def _draw_legend(ops: Sequence[Op]) -> Picture:
    """A key to the things that this graph has, and to no others."""
    everything = list(every_op(ops))
    present = {op.phase for op in everything}
    drawn = [op for op in everything if op.phase != "update"]
    present |= {value.kind for op in drawn for value in (*op.inputs, *op.outputs)}

    kinds = {
        "input": tr("input"),
        "parameter": tr("parameter"),
        "state": ptr("a kind of value", "state"),
        "constant": tr("constant"),
    }
    entries = [
        (words, f"tf-{kind}", shapes.value_outline(kind, 20, 13))
        for kind, words in kinds.items()
        if kind in present
    ]
    for phase in filter(present.__contains__, LANES):
        sign = text(shapes.SIGNS[phase], 10, 10, "tf-sign tf-small", "middle")
        key = rect(0, 0, 20, 13, "tf-box", radius=3) + sign
        entries.append((phase_name(phase), f"tf-{phase}", key))
    if any(op.mirrors is not None for op in everything):
        dotted = tag("g", shapes.arrow(shapes.sideways((0, 6.5), (20, 6.5))), class_="tf-bridge")
        entries.append((tr("reused by backward"), "", dotted))
    if any("□" in op.caption for op in everything):
        entries.append((tr("inputs"), "", text("□", 20, 10.5, "tf-type", "end")))
    if len(ops) > MOST_OPS:
        cut = tr("only the first {shown:,} of {all:,} ops are drawn", shown=MOST_OPS, all=len(ops))
        entries.append((cut, "", Markup()))

    parts, x, y, width = [], 0.0, 0, 0.0
    for words, style, key in entries:
        needs = 25 + note_width(words, 6.1)
        if x + needs > PAGE:
            x, y = 0, y + 20
        parts.append(moved(x, y, key, text(words, 26, 10.5, "tf-note"), class_=style))
        x, width = x + needs + 16, max(width, x + needs)
    return Picture(join(parts), width, y + 14)
