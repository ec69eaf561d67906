"""A widget that swaps a picture in place, so that the controls around it are not redrawn."""

import anywidget
import traitlets

from teachflow_widgets import assets
from teachflow_widgets.drawing import Drawing


class LivePicture(anywidget.AnyWidget):
    _esm = assets.read("live.js")
    _css = assets.style()
    svg = traitlets.Unicode().tag(sync=True)

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self.draw(drawing)

    def draw(self, drawing: Drawing) -> None:
        self._summary = drawing.summary
        self.svg = str(drawing.picture.svg(drawing.summary))

    def __repr__(self) -> str:
        return self._summary
