"""Sets the still pictures of several views next to each other.

>>> view = side_by_side(("Before", [1.0, 2.0]), ("After", [0.5, 1.5]))
"""

from typing import Any

from teachflow.languages.figures import translated
from teachflow.views.show import View, show
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import moved, tag, text, text_width

_HEADING = 36  # pixels above each picture
_GAP = 24
_WIDEST = 1180  # a wider row would not shrink to fit a notebook, and its end would be out of sight


def side_by_side(*columns: tuple[str, Any]) -> View:
    """Each column is a heading, and anything that `show` can draw. A full row wraps."""
    parts, summaries, left, top, right, bottom = [], [], 0.0, 0.0, 1.0, 0.0
    for label, thing in columns:
        heading, drawing = translated(label), show(thing).drawing
        picture, width = drawing.picture, max(drawing.picture.width, text_width(heading, 14))
        if left and left + width > _WIDEST:
            left, top = 0, bottom
        parts.append(text(heading, left + width / 2, top + 24, "tf-title", "middle"))
        parts.append(moved(left + (width - picture.width) / 2, top + _HEADING, picture.elements))
        summaries.append(f"{heading}. {drawing.summary}")
        right, bottom = max(right, left + width), max(bottom, top + _HEADING + picture.height)
        left += width + _GAP
    whole = Picture(tag("g", *parts), right, bottom)
    return View(Drawing("\n".join(summaries), whole))
