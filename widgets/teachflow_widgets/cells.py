"""Draws where each number went. Every cell has a tag, and its tag's colour.

A tag is a letter, perhaps with a number, such as `b2`. `static/cells.js` colours it by the letter.
"""

from dataclasses import dataclass
from string import ascii_lowercase

import numpy as np

from teachflow_widgets.markup import shape_text
from teachflow_widgets.numbers import Array, number_text
from teachflow_widgets.translation import tr

MOST_CELLS, MOST_AXES = 64, 4


@dataclass(frozen=True, eq=False)
class Tagged:
    """An array and a tag for each cell. Tags of a larger shape mean that it is broadcast."""

    array: Array
    tags: Array

    @property
    def origins(self) -> list[int]:
        """The position in the array of the number under each tag."""
        numbered = np.arange(self.array.size).reshape(self.array.shape)
        return [int(cell) for cell in np.broadcast_to(numbered, self.tags.shape).flat]


@dataclass(frozen=True)
class Cells:
    name: str
    type: str
    shape: tuple[int, ...]
    numbers: tuple[str, ...]
    tags: tuple[str, ...]
    copies: tuple[int, ...]  # the positions of the cells that only broadcasting made
    notes: tuple[str, ...]


def cells(name: str, tagged: Tagged) -> Cells:
    array, shape, origins = tagged.array, tagged.tags.shape, tagged.origins
    return Cells(
        name,
        f"{shape_text(array.shape)} {array.dtype}",
        shape,
        numbers=tuple(number_text(array.flat[origin]) for origin in origins),
        tags=tuple(tagged.tags.flat),
        copies=tuple(i for i, origin in enumerate(origins) if origins.index(origin) < i),
        notes=()
        if shape == array.shape
        else (tr("broadcast to {shape}", shape=shape_text(shape)),),
    )


def letter(number: int) -> str:
    """0 is a, 25 is z, and 26 is aa."""
    before, last = divmod(number, 26)
    return (letter(before - 1) if before else "") + ascii_lowercase[last]


def can_draw(array: Array) -> bool:
    return 0 < array.size <= MOST_CELLS and array.ndim <= MOST_AXES and array.dtype.kind in "biuf"
