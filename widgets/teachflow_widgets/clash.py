"""Draws sizes that do not fit. Each operand is a row of its sizes, with the wrong ones marked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

from markupsafe import Markup

from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import (
    Shape,
    join,
    moved,
    rect,
    shape_text,
    shorten,
    tag,
    text,
    text_width,
)
from teachflow_widgets.prose import listed
from teachflow_widgets.translation import tr

CELL, MOST_CELLS = 13, 12  # of the sketch, along each side
GAP = 2  # cells that dots take the place of, in an axis that is longer or of unknown size


@dataclass(frozen=True)
class Operand:
    name: str
    shape: Shape
    dtype: str
    clashing: Collection[int]  # axes


@dataclass(frozen=True)
class _Side:
    """One side of a sketch, in cells. A cut side has a gap before its last cell."""

    length: int
    cut: bool

    def spans(self) -> list[range]:
        if not self.cut:
            return [range(self.length)]
        return [range(self.length - GAP - 1), range(self.length - 1, self.length)]


def draw_clash(operands: Sequence[Operand]) -> Drawing:
    parts, x = [], 20.0
    chips_at = 62 + CELL * max(_sides(operand)[0].length for operand in operands)
    for operand in operands:
        picture = _operand(operand, chips_at)
        parts.append(moved(x, 16, picture.elements))
        x += picture.width + 36
    marked = any(operand.clashing for operand in operands)
    note = tr("The sizes marked ▲ do not fit.") if marked else tr("These shapes do not fit.")
    parts.append(text(note, 20, chips_at + 82, "tf-note"))
    shapes = listed(f"{o.name} {shape_text(o.shape)}" for o in operands)
    summary = tr("Shapes: {shapes}", shapes=shapes)
    return Drawing(summary, Picture(join(parts), max(x - 16, 220), chips_at + 98))


def _operand(operand: Operand, y: float) -> Picture:
    name = shorten(operand.name)
    parts = [text(name, 0, 12, "tf-name"), text(operand.dtype, 0, 26, "tf-type")]
    parts.append(moved(6, 44, _sketch(operand)))
    x = 0.0
    for axis, size in enumerate(operand.shape):
        words, guilty = "?" if size is None else str(size), axis in operand.clashing
        label, tint = "▲ " * guilty + tr("axis {axis}", axis=axis), " tf-tinted" * guilty
        width = max(54, text_width(words, 12) + 16)
        chip = [
            rect(0, 0, width, 26, "tf-box", radius=6),
            text(words, width / 2, 17.5, f"tf-number{tint}", "middle"),
            text(label, width / 2, 40, f"tf-type{tint}", "middle"),
        ]
        parts.append(moved(x, y, *chip, class_="tf-alarm" if guilty else "tf-computed"))
        x += width + 5
    if not operand.shape:
        parts.append(text(tr("one number"), 0, y + 17, "tf-note"))
    width = max(x, text_width(name, 12), 12 + CELL * _sides(operand)[1].length)
    return Picture(join(parts), width, 0)


def _sides(operand: Operand) -> list[_Side]:
    return [
        _Side(
            3 + GAP if size is None else min(size, MOST_CELLS + 1),
            size is None or size > MOST_CELLS,
        )
        for size in (1, 1, *operand.shape)[-2:]
    ]


def _sketch(operand: Operand) -> Markup:
    """The last two axes as a grid, with a thick line along an axis that clashes."""
    rank = len(operand.shape)
    down, across = _sides(operand)
    width, height = across.length * CELL, down.length * CELL
    parts = [rect(6, 6, width, height, "tf-grid")] if rank > 2 else []
    parts.append(rect(0, 0, width, height, "tf-paper"))
    for rows, columns in product(down.spans(), across.spans()):
        parts += [rect(j * CELL, i * CELL, CELL, CELL, "tf-grid") for i in rows for j in columns]
        corner = columns.start * CELL, rows.start * CELL
        parts.append(rect(*corner, len(columns) * CELL, len(rows) * CELL, "tf-box"))
    for offset in (-5, 0, 5):
        dots = [
            (width - (1 + GAP / 2) * CELL + offset, CELL * len(down.spans()[0]) / 2)
        ] * across.cut
        dots += [
            (CELL * len(across.spans()[0]) / 2, height - (1 + GAP / 2) * CELL + offset)
        ] * down.cut
        parts += [tag("circle", cx=x, cy=y, r=1.3, class_="tf-solid") for x, y in dots]
    if rank - 1 in operand.clashing:
        parts.append(rect(0, -6, width, 3.5, "tf-solid tf-alarm", radius=1.5))
    if rank - 2 in operand.clashing:
        parts.append(rect(-6, 0, 3.5, height, "tf-solid tf-alarm", radius=1.5))
    return join(parts)
