"""A tensor's card: its facts, and then its numbers, a heat map or its pictures."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from teachflow_widgets import pixels
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import Shape, join, moved, shape_text, shorten, tag, text, text_width
from teachflow_widgets.numbers import Array, number_text, range_text, table, trouble_text
from teachflow_widgets.translation import tr

MARGIN = 18
MOST_ROWS, MOST_COLUMNS = 12, 10  # for showing numbers
MOST_SLICES, MOST_CELLS = 64, 120_000  # these two keep a notebook small


@dataclass(frozen=True)
class Facts:
    name: str
    shape: Shape
    dtype: str
    place: str = ""


def draw_card(facts: Facts, array: Array | None) -> Drawing:
    """`array` is None for a tensor that has a value only while its Program runs."""
    kind = " · ".join(filter(None, [f"{shape_text(facts.shape)} {facts.dtype}", facts.place]))
    lines = [(shorten(facts.name, 48), "tf-title"), (kind, "tf-type tf-small")]
    slices: dict[str, Picture] = {}
    if array is None:
        lines.append((tr("It has a value only while its Program runs."), "tf-note"))
    elif array.dtype.kind == "U":
        shown = table(facts.name, array)
        lines += [("  ".join(word.strip() for word in row), "tf-number") for row in shown.rows]
        lines += [(note, "tf-note") for note in shown.notes]
    elif array.size:
        lines.append((range_text(array) if array.size > 1 else "", "tf-type tf-small"))
        lines.append((trouble_text(array), "tf-small tf-tinted tf-alarm"))
        slices = _slices(array)
    lines = [(words, style) for words, style in lines if words]

    parts = [text(words, MARGIN, 28 + 17 * i, style) for i, (words, style) in enumerate(lines)]
    top = 25 + 17 * len(lines)
    for number, (index, picture) in enumerate(slices.items()):
        hidden = "none" if number else None
        parts.append(moved(MARGIN, top, picture.elements, data_slice=index, display=hidden))
    widths = [text_width(words, 14 if i == 0 else 11) for i, (words, _) in enumerate(lines)]
    width = max(widths + [picture.width for picture in slices.values()]) + 2 * MARGIN
    height = top + max((picture.height + MARGIN for picture in slices.values()), default=0)

    summary, card = f"{facts.name}: {kind}", Picture(join(parts), width, height)
    if len(slices) < 2:
        return Drawing(summary, card)
    slider = tag("input", type="range", min=0, max=len(slices) - 1, value=0)
    picker = tag("div", tag("label", tr("Slice"), slider), class_="tf-toolbar")
    controls = tag("div", card.svg(summary), picker, class_="tf-card")
    return Drawing(summary, card, controls, ("controls.css", "card.js"))


def _slices(array: Array) -> dict[str, Picture]:
    """A picture of the last two axes for each index into the others."""
    images = pixels.as_images(array)
    if images is not None:
        return {"": pixels.image_grid(images)}
    finite = np.abs(array[np.isfinite(array)].astype("float64"))
    limit = float(finite.max(initial=0)) or 1.0
    rows, columns = (1, 1, *array.shape)[-2:]
    few = rows <= MOST_ROWS and columns <= MOST_COLUMNS
    draw = _numbers if few else pixels.heat_map
    if array.ndim <= 2:
        return {"": draw(np.atleast_2d(array), limit)}

    # A written number takes far more room in the file than a pixel does.
    cells = 100 * rows * columns if few else min(rows * columns, pixels.MOST_CELLS**2)
    total = array.size // (rows * columns)
    count = min(total, MOST_SLICES, MOST_CELLS // cells)
    slices = {}
    for index in islice(np.ndindex(array.shape[:-2]), count):
        name = f"[{', '.join(map(str, index))}, :, :]"
        caption = tr("{index} of {all:,} slices", index=name, all=total)
        if count < total:
            caption = tr(
                "{index} of {all:,} slices, the first {shown} shown",
                index=name,
                all=total,
                shown=count,
            )
        picture = draw(array[index], limit)
        elements = text(caption, 0, 8, "tf-label") + moved(0, 16, picture.elements)
        width = max(picture.width, text_width(caption, 10))
        slices[name] = Picture(elements, width, picture.height + 16)
    return slices


def _numbers(matrix: Array, limit: float) -> Picture:
    words = [[number_text(number) for number in row] for row in matrix]
    width, height = 18 + max(text_width(word, 12) for row in words for word in row), 24
    colours = pixels.tint(matrix.astype("float64"), limit)
    parts = []
    for row, column in np.ndindex(matrix.shape):
        red, green, blue, strength = colours[row, column]
        x, y = column * width, row * height
        paint = f"rgba({red},{green},{blue},{0.05 + strength / 700:.2f})"
        parts.append(tag("rect", x=x, y=y, width=width - 2, height=height - 2, rx=3, fill=paint))
        style = "tf-number" if np.isfinite(matrix[row, column]) else "tf-name"
        parts.append(text(words[row][column], x + width - 10, y + 15.5, style, "end"))
    return Picture(join(parts), width * matrix.shape[1], height * len(matrix))
