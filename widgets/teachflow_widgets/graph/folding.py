"""Makes a large graph small, by folding each group of ops into a box for each phase.

A group takes its gradients and updates with it, so the folded graph is still a U. Its boxes are
ordinary Ops, with ids below zero, and what is inside a group is folded in its turn.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from teachflow_widgets.graph.model import Op, Value, every_op
from teachflow_widgets.graph.plan import LANES
from teachflow_widgets.graph.runs import Run, runs
from teachflow_widgets.translation import ntr, ptr, tr, translatable

FEW_OPS = 24  # a graph of this size is drawn fully open
BUNDLES = {
    "input": translatable("{count:,} inputs"),
    "parameter": translatable("{count:,} parameters"),
    "state": translatable("{count:,} states"),
    "constant": translatable("{count:,} constants"),
    "computed": translatable("{count:,} tensors"),
    "gradient": translatable("{count:,} gradients"),
}


@dataclass
class Group:
    name: str
    copies: list[list[Op]]
    boxes: list[Op] = field(default_factory=list)


class Folding:
    def __init__(self, ops: Sequence[Op]) -> None:
        everything = list(every_op(ops))
        self._new_id = count(-1, -1).__next__
        self._readers = _readers(everything)
        self._phases = {value.id: op.phase for op in everything for value in op.outputs}
        carried = [pair for op in everything for body in op.bodies for pair in body.carried]
        self._carried = {value.id for pair in carried for value in pair}
        self.gradients = {id for id, phase in self._phases.items() if phase == "backward"}
        self.groups: list[Group] = []
        self.overview = self._fold(ops)

    def _fold(self, ops: Sequence[Op]) -> list[Op]:
        loose, boxes = list(ops), []
        for phase in LANES if len(ops) > FEW_OPS else ():
            leaders = [op for op in loose if op.phase == phase]
            if phase == "update" and len(leaders) < len(ops):
                named = self._other_updates(leaders)
            elif phase == "forward" or len(leaders) > FEW_OPS:
                named = [run for run in runs(leaders) if run.name]
            else:
                continue
            members, loose = _with_followers(named, loose)
            boxes += [box for each in zip(named, members) for box in self._group(*each)]
        loose = [self._with_folded_bodies(op) if op.bodies else op for op in loose]
        if not boxes:
            return loose
        places = {op.id: (LANES.index(op.phase), op.id) for op in loose}
        places |= {box.id: (LANES.index(box.phase), last) for box, last in boxes}
        folded = sorted([*loose, *(box for box, _ in boxes)], key=lambda op: places[op.id])
        return self._bundled(folded)

    def _other_updates(self, ops: Sequence[Op]) -> list[Run]:
        """Updates that cannot stand beside one gradient, such as a clip of all, share a box."""

        def is_simple(op: Op) -> bool:
            gradients = [value for value in op.inputs if value.id in self.gradients]
            return len(gradients) == 1 and any(value.kind == "parameter" for value in op.inputs)

        others = [op for op in ops if len(ops) > FEW_OPS or not is_simple(op)]
        name = ptr("a group of ops", "updates")
        return [Run([others], name, [op.name for op in others])] if len(others) > 1 else []

    def _with_folded_bodies(self, op: Op) -> Op:
        bodies = tuple(replace(body, ops=tuple(self._fold(body.ops))) for body in op.bodies)
        return replace(op, bodies=bodies)

    def _group(self, run: Run, copies: list[list[Op]]) -> list[tuple[Op, int]]:
        """The group's boxes, each with the id of the last op that it stands for."""
        group = Group(run.name, [])
        self.groups.append(group)
        members = [op for copy in copies for op in copy]
        found = []
        for phase in LANES:
            if ops := [op for op in members if op.phase == phase]:
                name, caption = run.name, ntr("{n} op", "{n} ops", len(ops))
                if phase == run.copies[0][0].phase:
                    caption = ", ".join(dict.fromkeys(run.contents)) or caption
                elif phase == "update":
                    name = ops[-1].name
                inputs, outputs = self._ends(ops, members)
                mirrors = group.boxes[0].id if phase == "backward" and group.boxes else None
                box = Op(self._new_id(), name, phase, inputs, outputs, caption, ops[0].source)
                group.boxes.append(replace(box, mirrors=mirrors, copies=len(copies)))
                found.append((group.boxes[-1], max(op.id for op in ops)))
        group.copies = [self._fold(copy) for copy in copies]
        return found

    def _ends(self, ops: Sequence[Op], members: Sequence[Op]) -> tuple[list[Value], list[Value]]:
        """What one box shows that it reads and writes. The rest is seen once it is opened."""
        phase = ops[0].phase
        inside = {op.id for op in every_op(members if phase == "forward" else ops)}
        written = {value.id for op in ops for value in op.outputs}
        read = {value.id: value for op in ops for value in op.inputs if value.id not in written}

        def arrives(value: Value) -> bool:
            if phase == "update":
                return self._phases.get(value.id, "forward") != "forward"
            is_detail = value.kind == "state" or (value.kind == "constant" and not value.shape)
            return not is_detail or value.id in self._phases

        def leaves(value: Value, op: Op) -> bool:
            if self._readers[value.id]:
                return not self._readers[value.id] <= inside
            is_result = not any(self._readers[output.id] for output in op.outputs)
            return phase == "backward" or (phase == "forward" and is_result)

        inputs = [value for value in read.values() if arrives(value) or value.id in self._carried]
        outputs = [v for op in ops for v in op.outputs if leaves(v, op) or v.id in self._carried]
        for kind in ("parameter", "computed") if phase == "backward" else ("parameter",):
            kept = [v for v in inputs if v.kind == kind and v.id not in self.gradients]
            if len(kept) > 1:
                ids = {value.id for value in kept}
                inputs = [*(v for v in inputs if v.id not in ids), self._bundle(kept)]
        return inputs, outputs

    def _bundled(self, ops: Sequence[Op]) -> list[Op]:
        """Values that all take the same way into or out of a box get one wire between them."""
        readers, writers = _readers(ops), {v.id: op.id for op in ops for v in op.outputs}
        lanes = {op.id: op.phase for op in ops}
        ways = defaultdict(list)
        for value in {v.id: v for op in ops for v in (*op.inputs, *op.outputs)}.values():
            writer = writers.get(value.id, 0)
            if min([writer, *readers[value.id]]) < 0 and value.id not in self._carried:
                way = writer, frozenset(readers[value.id]), value.kind, self._phases.get(value.id)
                ways[way].append(value)
        bundles: dict[int, Value] = {}
        for (_, ends, _, phase), values in ways.items():
            finished = phase == "backward" and all(lanes[end] == "update" for end in ends)
            if len(values) > (1 if finished else 3):
                bundles |= dict.fromkeys((value.id for value in values), self._bundle(values))

        def swapped(values: Sequence[Value]) -> tuple[Value, ...]:
            return tuple(dict.fromkeys(bundles.get(value.id, value) for value in values))

        return [replace(op, inputs=swapped(op.inputs), outputs=swapped(op.outputs)) for op in ops]

    def _bundle(self, values: Sequence[Value]) -> Value:
        first, shapes = values[0], [value.shape for value in values]
        name = BUNDLES["gradient" if first.id in self.gradients else first.kind]
        if any(shape is None or None in shape for shape in shapes):
            size = first.type if len(set(shapes)) == 1 else tr("of several shapes")
        else:
            numbers = sum(math.prod(n or 0 for n in shape or ()) for shape in shapes)
            size = tr("{count:,} numbers", count=numbers)
        return Value(self._new_id(), tr(name, count=len(values)), None, size, first.kind)


def _with_followers(
    leading: Sequence[Run], ops: Sequence[Op]
) -> tuple[list[list[list[Op]]], list[Op]]:
    """The ops of each copy of each run, its gradients and updates included, and those left over."""
    members: list[list[list[Op]]] = [[[] for _ in run.copies] for run in leading]
    homes: dict[int, tuple[int, int] | None] = {
        op.id: (number, turn)
        for number, run in enumerate(leading)
        for turn, copy in enumerate(run.copies)
        for op in copy
    }
    users = _readers(op for op in ops if op.phase == "forward")
    writers = {value.id: op.id for op in ops if op.phase != "forward" for value in op.outputs}
    mixed: set[int] = set()  # updates that depend on several groups' gradients
    loose: list[Op] = []
    for op in ops:
        if op.phase != "forward" and op.id not in homes:
            by_weight = [user for v in op.inputs if v.kind == "parameter" for user in users[v.id]]
            by_input = [writers[value.id] for value in op.inputs if value.id in writers]
            leaders = [op.mirrors] if op.mirrors is not None else by_weight or by_input
            found = {homes.get(leader) for leader in leaders}
            if op.phase == "update" and (len(found) > 1 or mixed.intersection(by_input)):
                mixed.add(op.id)
            elif len(found) == 1:
                homes[op.id] = found.pop()
        home = homes.get(op.id)
        (members[home[0]][home[1]] if home else loose).append(op)
    return members, loose


def _readers(ops: Iterable[Op]) -> defaultdict[int, set[int]]:
    """The ids of the ops that read each value."""
    readers = defaultdict(set)
    for op in ops:
        for value in op.inputs:
            readers[value.id].add(op.id)
    return readers
