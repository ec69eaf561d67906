"""A widget that swaps a picture in place, so that the controls around it are not redrawn."""

import anywidget
import traitlets

from teachflow_widgets import assets, fonts
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.translation import current_language


class LivePicture(anywidget.AnyWidget):
    # These two are read on import, before a language is chosen, so they must hold no words.
    _esm = assets.read("live.js")
    _css = assets.style()
    svg = traitlets.Unicode().tag(sync=True)
    font = traitlets.Unicode().tag(sync=True)  # apart, so that it is sent only when it changes
    language = traitlets.Unicode().tag(sync=True)

    def __init__(self, drawing: Drawing) -> None:
        super().__init__()
        self.draw(drawing)

    def draw(self, drawing: Drawing) -> None:
        self._summary = drawing.summary
        self.language = current_language()
        self.font = str(fonts.embedded(drawing.picture.elements))
        self.svg = str(drawing.picture.svg(drawing.summary))

    def __repr__(self) -> str:
        return self._summary
