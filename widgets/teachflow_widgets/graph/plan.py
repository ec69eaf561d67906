"""Decides what goes beside what, so that no edge has to cross the picture.

Each phase has a lane of its own, and wires stay inside their lane. Whatever else an op touches
is docked beside it: on the left what only it reads, on the right the gradients that it finishes
and their updates. A bridge stands for all the forward values that a backward op reuses.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from teachflow_widgets.graph.model import Op, Value

LANES = ("forward", "backward", "update")


@dataclass(eq=False)
class Tile:
    """An op or a value, with whatever is docked beside it."""

    lane: str
    subject: Op | Value
    left: list[Value] = field(default_factory=list)
    right: list[tuple[Value, Op | None]] = field(default_factory=list)  # an output, its update


@dataclass(eq=False)
class Wire:
    source: Tile
    target: Tile
    value: Value

    @property
    def labelled(self) -> bool:
        """A wire that starts or ends at its value's own tile needs no second label."""
        return isinstance(self.source.subject, Op) and isinstance(self.target.subject, Op)


@dataclass
class Bridge:
    """Keeps a forward tile and a backward tile level, and carries values from one to the other."""

    forward: Tile
    backward: Tile
    values: list[Value]


class Plan:
    def __init__(self, ops: Sequence[Op], carried: Sequence[tuple[Value, Value]] = ()) -> None:
        self._before = {before.id for before, _ in carried}
        self._after = {after.id for _, after in carried}
        self.tiles: list[Tile] = []
        self.wires: list[Wire] = []
        self.bridges: dict[Tile, Bridge] = {}  # by their forward end

        self._writer = {value.id: op for op in ops for value in op.outputs}
        self._readers: defaultdict[int, list[Op]] = defaultdict(list)
        for op in ops:
            for value in _distinct(op.inputs):
                self._readers[value.id].append(op)
        self._op_tiles: dict[int, Tile] = {}
        self._value_tiles: dict[tuple[str, int], Tile] = {}  # by lane and value

        for op in ops:
            if not self._is_docked(op):
                tile = self._op_tiles[op.id] = self._add(op.phase, op)
                self._connect_inputs(op, tile)
                self._show_results(op, tile)

        # What a loop carries has a row at the top and one at the bottom, for an arrow to join.
        values = {id: tile for (lane, id), tile in self._value_tiles.items() if lane == "forward"}
        computed = {value.id for op in ops if op.phase == "forward" for value in op.outputs}
        self.top_row = [tile for id, tile in values.items() if id in self._before]
        self.bottom_row = [tile for id, tile in values.items() if id in self._after & computed]

    def _connect_inputs(self, op: Op, tile: Tile) -> None:
        from_outside = []
        for value in _distinct(op.inputs):
            writer = self._writer.get(value.id)
            if writer and writer.phase == op.phase and writer.id in self._op_tiles:
                self.wires.append(Wire(self._op_tiles[writer.id], tile, value))
            elif value.kind == "gradient":
                self.wires.append(Wire(self._value_tile(op.phase, value), tile, value))
            else:
                from_outside.append(value)

        partner = self._partner(op)
        if partner is not None and partner not in self.bridges:
            self.bridges[partner] = Bridge(partner, tile, from_outside)
            return
        for value in from_outside:
            shared = value.kind != "constant" and len(self._readers_in(op.phase, value)) > 1
            if shared or (value.id in self._before and op.phase == "forward"):
                self.wires.append(Wire(self._value_tile(op.phase, value), tile, value))
            else:
                tile.left.append(value)

    def _show_results(self, op: Op, tile: Tile) -> None:
        """Show the outputs that no wire carries away."""
        results = [value for value in op.outputs if not self._readers_in(op.phase, value)]
        ends_here = len(results) == len(op.outputs)
        carried = [v for v in op.outputs if v.id in self._after and op.phase == "forward"]
        for value in _distinct(results + carried):
            readers = self._readers[value.id]
            if (op.phase != "backward" and ends_here) or value in carried:
                self.wires.append(Wire(tile, self._value_tile(op.phase, value), value))
            elif not readers or any(reader.mirrors != op.id for reader in readers):
                tile.right.append((value, None))
        for value in op.outputs:
            for update in filter(self._is_docked, self._readers[value.id]):
                tile.right = [dock for dock in tile.right if dock != (value, None)]
                tile.right.append((value, update))

    def _partner(self, op: Op) -> Tile | None:
        """The forward tile that a backward op stands level with."""
        if op.phase != "backward":
            return None
        if op.mirrors is not None:
            mirrored = self._op_tiles.get(op.mirrors)  # in a second derivative, a backward op
            return mirrored if mirrored and mirrored.lane == "forward" else None
        if len(op.inputs) == 1:  # the first gradient, made from the loss: the bottom of the U
            return self._value_tiles.get(("forward", op.inputs[0].id))
        return None

    def _is_docked(self, op: Op) -> bool:
        """Is this an update that needs one gradient and nothing from any other update?"""
        if op.phase != "update" or op.bodies:
            return False
        phases = [self._writer[v.id].phase for v in _distinct(op.inputs) if v.id in self._writer]
        passes_on = any(self._readers_in("update", value) for value in op.outputs)
        return phases.count("backward") == 1 and "update" not in phases and not passes_on

    def _readers_in(self, lane: str, value: Value) -> list[Op]:
        return [op for op in self._readers[value.id] if op.phase == lane]

    def _value_tile(self, lane: str, value: Value) -> Tile:
        if (lane, value.id) not in self._value_tiles:
            self._value_tiles[lane, value.id] = self._add(lane, value)
        return self._value_tiles[lane, value.id]

    def _add(self, lane: str, subject: Op | Value) -> Tile:
        self.tiles.append(Tile(lane, subject))
        return self.tiles[-1]


def _distinct(values: Sequence[Value]) -> list[Value]:
    return list({value.id: value for value in values}.values())
