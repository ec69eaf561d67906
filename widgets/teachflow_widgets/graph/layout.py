"""Has Graphviz decide where each tile goes, and which way each wire bends.

It is given only empty boxes with made-up names. No text of the student's reaches it, and the
layout does not depend on the fonts of the machine.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import graphviz
import numpy as np

from teachflow_widgets.graph.labels import Box, Point, clear_spot, label_box, points_along
from teachflow_widgets.graph.plan import LANES, Plan, Tile, Wire

LABEL_HEIGHT = 16  # Graphviz adds 8 pixels above and below
LANE_GAP, PIECE_GAP = 14, 20
PAGE = 720  # what a picture may take in a narrow window
SLACKS = (0, 0.12, 0.3)  # inches of extra room, tried in turn until every label is clear
FEW_TILES = 60  # a larger graph is laid out only once


@dataclass(frozen=True)
class Room:
    """What a tile needs: a box that wires attach to, and space for its docks around that."""

    width: float
    height: float
    left: float
    right: float
    outer_height: float


@dataclass
class Layout:
    centres: dict[Tile, Point]  # of the box that wires attach to
    curves: dict[Wire, list[Point]]  # cubic Bézier points, from source to target
    labels: dict[Wire, Point]  # the middle of the label's left side
    width: float
    height: float
    crossed: list[Wire] = field(default_factory=list)  # their labels found no clear spot


def lay_out(plan: Plan, rooms: Mapping[Tile, Room], label_widths: Mapping[Wire, float]) -> Layout:
    for slack in SLACKS:
        layout = _ask_graphviz(plan, rooms, label_widths, slack)
        for lane in LANES:
            _move_labels(layout, lane, rooms, label_widths)
        if not layout.crossed or len(plan.tiles) > FEW_TILES:
            break
    for lane in LANES:
        _pack(layout, lane, rooms, label_widths)
    layout.width -= LANE_GAP
    return layout


def _ask_graphviz(
    plan: Plan, rooms: Mapping[Tile, Room], label_widths: Mapping[Wire, float], slack: float
) -> Layout:
    import pygraphviz  # a large library, which only a graph needs

    graph = pygraphviz.AGraph(string=_dot(plan, rooms, label_widths, slack).source)
    graph.layout(prog="dot")
    height = float(graph.graph_attr["bb"].split(",")[3])

    def point(pair: str, shift: float = 0) -> Point:
        x, y = map(float, pair.split(","))
        return x + shift, height - y  # Graphviz counts upwards

    layout = Layout({}, {}, {}, 0, height)
    for number, tile in enumerate(plan.tiles):
        off_centre = (rooms[tile].left - rooms[tile].right) / 2
        layout.centres[tile] = point(graph.get_node(f"t{number}").attr["pos"], off_centre)
    for edge in graph.edges():
        wire = plan.wires[int(edge.attr["id"])]
        curve = [point(pair) for pair in edge.attr["pos"].split()]
        layout.curves[wire] = curve[::-1] if wire.source.lane == "backward" else curve
        if wire in label_widths:
            layout.labels[wire] = point(edge.attr["lp"], -label_widths[wire] / 2)
    return layout


def _dot(
    plan: Plan, rooms: Mapping[Tile, Room], labels: Mapping[Wire, float], slack: float
) -> graphviz.Digraph:
    dot = graphviz.Digraph(
        graph_attr={"ranksep": str(slack + (0.1 if labels else 0.34)), "nodesep": str(slack + 0.2)},
        node_attr={"shape": "plain"},
        edge_attr={"dir": "none"},
    )
    if {tile.lane for tile in plan.tiles} == {"forward"} and not plan.top_row:
        # Pieces that no wire joins, as in a startup Program, would otherwise make one long row.
        widest = max(room.left + room.width + room.right for room in rooms.values())
        across = max(1, int(PAGE // (widest + PIECE_GAP)))
        dot.attr(pack=str(PIECE_GAP), packmode=f"array_it{across}")
    names = {tile: f"t{number}" for number, tile in enumerate(plan.tiles)}
    for tile, name in names.items():
        dot.node(name, _tile_table(rooms[tile]))
    leaving = Counter(wire.source for wire in plan.wires)
    arriving = Counter(wire.target for wire in plan.wires)
    for number, wire in enumerate(plan.wires):
        ends = [f"{names[wire.source]}:box", f"{names[wire.target]}:box"]
        if wire.source.lane == "backward":
            ends.reverse()  # so that this lane flows upwards
        label = _table([_cell(labels.get(wire, 1), LABEL_HEIGHT)]) if labels else None
        # Graphviz keeps heavy edges straight. A wire with no fork at its ends is part of a column.
        weight = 1 + 4 * (leaving[wire.source] == 1) + 4 * (arriving[wire.target] == 1)
        dot.edge(*ends, label=label, id=str(number), weight=str(weight))
    for bridge in plan.bridges.values():
        with dot.subgraph(graph_attr={"rank": "same"}) as row:
            row.node(names[bridge.forward])
            row.node(names[bridge.backward])
    for rank, tiles in (("source", plan.top_row), ("sink", plan.bottom_row)):
        with dot.subgraph(graph_attr={"rank": rank}) as row:
            for tile in tiles:
                row.node(names[tile])
    return dot


def _move_labels(
    layout: Layout, lane: str, rooms: Mapping[Tile, Room], widths: Mapping[Wire, float]
) -> None:
    """Take a lane's labels out of the way of its wires."""
    along = {w: points_along(curve) for w, curve in layout.curves.items() if w.source.lane == lane}
    labels = {w: label_box(at, widths[w]) for w, at in layout.labels.items() if w in along}
    if not labels:
        return
    wires = np.concatenate(list(along.values()))
    tiles = [_tile_box(at, rooms[tile]) for tile, at in layout.centres.items() if tile.lane == lane]
    for wire in labels:
        boxes = tiles + [box for other, box in labels.items() if other is not wire]
        spot = clear_spot(layout.labels[wire], widths[wire], along[wire], wires, boxes)
        if spot:
            layout.labels[wire], labels[wire] = spot, label_box(spot, widths[wire])
        else:
            layout.crossed.append(wire)


def _tile_box(centre: Point, room: Room) -> Box:
    (x, y), across, down = centre, room.width / 2, room.outer_height / 2
    return x - across - room.left, y - down, x + across + room.right, y + down


def _pack(
    layout: Layout, lane: str, rooms: Mapping[Tile, Room], label_widths: Mapping[Wire, float]
) -> None:
    """Slide a lane up against the lanes before it. No wire leaves a lane, so none has to bend."""
    tiles = [tile for tile in layout.centres if tile.lane == lane]
    wires = [wire for wire in layout.curves if wire.source.lane == lane]
    if not tiles:
        return
    labelled = [wire for wire in wires if wire in layout.labels]
    xs = [x for wire in wires for x, _ in layout.curves[wire]]
    xs += [x for wire in labelled for x in label_box(layout.labels[wire], label_widths[wire])[::2]]
    for tile in tiles:
        x, room = layout.centres[tile][0], rooms[tile]
        xs += [x - room.width / 2 - room.left, x + room.width / 2 + room.right]

    shift = layout.width - min(xs)
    for tile in tiles:
        layout.centres[tile] = _slid(layout.centres[tile], shift)
    for wire in wires:
        layout.curves[wire] = [_slid(point, shift) for point in layout.curves[wire]]
    for wire in labelled:
        layout.labels[wire] = _slid(layout.labels[wire], shift)
    layout.width = max(xs) + shift + LANE_GAP


def _slid(point: Point, shift: float) -> Point:
    return point[0] + shift, point[1]


def _tile_table(room: Room) -> str:
    """Three rows of three empty cells. The middle one is the box."""
    margin = (room.outer_height - room.height) / 2
    edge_row = [_cell(width, margin) for width in (room.left, room.width, room.right)]
    box = _cell(room.width, room.height, port="box")
    middle_row = [_cell(room.left, room.height), box, _cell(room.right, room.height)]
    return _table(edge_row, middle_row, edge_row)


def _table(*rows: list[str]) -> str:
    cells = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<<table border="0" cellspacing="0" cellpadding="0">{cells}</table>>'


def _cell(width: float, height: float, port: str = "") -> str:
    return f'<td width="{round(width)}" height="{round(height)}" port="{port}"></td>'
