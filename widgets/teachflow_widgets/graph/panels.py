"""Lets fifty copies of a block share one layout, as a picture with blanks for their names.

A saved view has no kernel, so whatever can be opened is drawn beforehand. `static/groups.js`
fills in the blanks, and the ids of the ops, for the copy that is asked for.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from teachflow_widgets.graph.folding import Folding, Group
from teachflow_widgets.graph.model import Body, Op, Value, every_op
from teachflow_widgets.graph.runs import shared_layer
from teachflow_widgets.markup import shorten, text_width

BLANK = "\ue000"  # from Unicode's private area; a blank is this, its number, and padding


def panels(folding: Folding) -> tuple[list[Sequence[Op]], list[dict[str, Any]]]:
    """The ops of each distinct picture, and what the page needs to know about each group."""
    groups = [_described(group) for group in folding.groups]
    alike = defaultdict(list)
    for group, described in zip(folding.groups, groups):
        for ops, copy in zip(group.copies, described["copies"]):
            form = _form(ops, folding.gradients, _collector(copy["words"]))
            alike[form].append((ops, copy))

    pictures: list[Sequence[Op]] = []
    for copies in alike.values():
        columns = list(zip(*(copy["words"] for _, copy in copies)))
        varying = [column for column in dict.fromkeys(columns) if len(set(column)) > 1]
        blanks = {column: _blank(number, column) for number, column in enumerate(varying)}
        words = [blanks.get(column, column[0]) for column in columns]
        for turn, (_, copy) in enumerate(copies):
            copy.update(picture=len(pictures), words=[column[turn] for column in varying])
        pictures.append(_form(copies[0][0], folding.gradients, _dispenser(words)))
    return pictures, groups


def outermost(data: Any, op: int) -> int:
    """Given a graph's data, the id of what stands for this op in the overview."""
    homes = {id: box for group in data["groups"] for box, held in group["boxes"] for id in held}
    while op in homes:
        op = homes[op]
    return op


def _described(group: Group) -> dict[str, Any]:
    def held(box: Op) -> list[int]:
        ops = [op for copy in group.copies for op in copy if op.phase == box.phase]
        return [op.id for op in every_op(ops)]

    def title(copy: Sequence[Op]) -> str:
        ops = [op for op in copy if op.phase == "forward" and (op.layer or op.copies)]
        ops = [replace(op, layer=op.layer or op.name) for op in ops]
        return shorten(shared_layer(ops) or ", ".join(dict.fromkeys(op.layer for op in ops)), 40)

    copies = [
        {"title": title(copy), "ops": [op.id for op in every_op(copy)], "words": []}
        for copy in group.copies
    ]
    return {"name": group.name, "boxes": [[b.id, held(b)] for b in group.boxes], "copies": copies}


def _form(
    ops: Sequence[Op], gradients: Container[int], word: Callable[[str], str]
) -> tuple[Op, ...]:
    """The ops, numbered from zero, with `word` applied to whatever may differ between copies."""
    numbers: dict[int | None, int] = {op.id: number for number, op in enumerate(every_op(ops))}
    written = {value.id for op in every_op(ops) for value in op.outputs}
    value_numbers: dict[int, int] = {}

    @cache
    def value(old: Value) -> Value:
        kind = "gradient" if old.id in gradients and old.id not in written else old.kind
        number = value_numbers.setdefault(old.id, len(value_numbers))
        return Value(number, word(old.name), old.shape, old.dtype, kind)

    def body(old: Body) -> Body:
        carried = tuple((value(before), value(after)) for before, after in old.carried)
        return Body(old.title, tuple(map(op, old.ops)), tuple(map(word, old.remarks)), carried)

    def op(old: Op) -> Op:
        return Op(
            numbers[old.id],
            word(old.name),
            old.phase,
            tuple(map(value, old.inputs)),
            tuple(map(value, old.outputs)),
            word(old.caption),
            word(old.source),
            numbers.get(old.mirrors),
            tuple(map(body, old.bodies)),
            copies=old.copies,
        )

    return tuple(map(op, ops))


def _collector(words: list[str]) -> Callable[[str], str]:
    def collect(word: str) -> str:
        words.append(word)
        return ""

    return collect


def _dispenser(words: Sequence[str]) -> Callable[[str], str]:
    remaining = iter(words)
    return lambda _: next(remaining)


def _blank(number: int, words: Sequence[str]) -> str:
    """As wide as the widest of the words that will fill it."""
    width = max(text_width(shorten(word), 1) for word in words) / text_width("_", 1)
    return f"{BLANK}{number}".ljust(min(math.ceil(round(width, 1)), 32) - 1, "_") + BLANK
