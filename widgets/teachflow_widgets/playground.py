"""The playground's panel: buttons above its pictures, and the stepper below them.

The panel trains nothing. It tells its listener what was pressed, and shows what it is given.

A widget dies with its kernel, so a second output follows the panel with a plain picture, which is
what a saved notebook keeps. The panel hides that output for as long as it is there itself.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
from IPython.display import DisplayHandle, display
from markupsafe import Markup

from teachflow_widgets import assets, fonts
from teachflow_widgets.chart import Chart, Trend, loss_panel
from teachflow_widgets.curve import draw_chart
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.live import LivePicture
from teachflow_widgets.markup import join, tag
from teachflow_widgets.prose import sentences
from teachflow_widgets.translation import ptr, tr, translatable

WIDGET = "application/vnd.jupyter.widget-view+json"
RATES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)
SPEEDS = {translatable("10/s"): 10, translatable("100/s"): 100, translatable("fastest"): math.inf}
BUTTONS = {
    "play": ("play", translatable("Train until you pause")),
    "pause": ("pause", translatable("Stop training")),
    "step": ("step-forward", translatable("Train once")),
    "reset": (
        "undo",
        translatable("Put back the parameters and random streams, and keep this learning rate"),
    ),
}
STATES = {  # what stands between the stars is bold
    "playing": translatable("*Playing* at step {step:,}"),
    "stopped": translatable("*Stopped* at step {step:,}"),
    "paused": translatable("*Paused* at step {step:,}"),
    "ready": translatable("*Ready* at step {step:,}"),
}
BESIDE = (520, 260)  # the width of the loss curve, and its plot's height, next to the model
STILL_WIDTH = 860  # the widest picture that shrinks to fit a narrow page


class Panel:
    def __init__(self, tell: Callable[[str, Any], object]) -> None:
        self._tell = tell
        self._rate_shown: float | None = None
        self._first_rate: float | None = None  # stays on the menu
        buttons = [self._button(name, words) for name, words in _button_words().items()]
        self._rate = widgets.Dropdown(description=tr("Learning rate"))
        self._rate.observe(self._rate_chosen, "value")
        speeds = {tr(name): speed for name, speed in SPEEDS.items()}
        self._speed = widgets.Dropdown(
            description=ptr("a speed", "Steps"), options=speeds, value=100
        )
        self._inside = widgets.Checkbox(description=tr("Open the next step in the stepper"))
        self._inside.indent = False
        self._inside.tooltip = tr("Call step once, and then undo it as Reset would")
        self._inside.observe(self._stepper_asked, "value")
        self._status, self._problem, self._hint = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self._stepper = widgets.Output()
        self._pictures = _row("tf-pictures")
        self._twin, self._is_displayed = DisplayHandle(), False
        name = self._name = f"tf-{self._twin.display_id}"
        # A host that may show a dead panel without saying so keeps the note on how to revive it.
        twin = f".{name} > :not(p), .jp-OutputArea-child:has(.{name}) {{ display: none }}"
        style = tag("style", Markup(assets.style("controls.css", "playground.css") + twin))
        labelled = [*buttons, self._rate, self._speed, self._inside]
        labels = [*(widget.description for widget in labelled), *speeds]
        style += fonts.embedded("".join([*labels, *(tr(state) for state in STATES.values())]))
        controls = _row("tf-controls", _row("tf-buttons", *buttons), self._rate, self._speed)
        footer = _row("tf-controls", self._status, self._inside)
        frame = widgets.VBox(
            [controls, widgets.HTML(str(style)), self._hint, self._problem, self._pictures, footer]
        )
        frame.add_class("tf-view").add_class("tf-playground")
        self._whole = widgets.VBox([frame, self._stepper])

    @property
    def speed(self) -> float:
        """In steps a second."""
        return float(self._speed.value)

    def display(self) -> None:
        """The widgets, or a blank where they do not render, and then what `save` was given."""
        view = {"version_major": 2, "version_minor": 0, "model_id": self._whole.model_id}
        display({WIDGET: view, "text/html": "<span></span>"}, raw=True)
        self._twin.display(self._framed(self._still.output()), raw=True)
        self._is_displayed = True

    def save(self, still: Drawing, steps: int, problem: str) -> None:
        """Set what the notebook will show when it is reopened."""
        note = tr(
            "The playground at step {step:,}. If its buttons are missing or do nothing, "
            "run the notebook down to this cell.",
            step=steps,
        )
        self._still = still
        self._caption = _with_font(join([tag("pre", problem) if problem else "", tag("p", note)]))
        if self._is_displayed:
            self._twin.update(self._framed(still.frame()), raw=True)

    def _framed(self, output: dict[str, str]) -> dict[str, str]:
        style = tag("style", Markup(assets.read("saved.css")))
        picture = tag("div", Markup(output["text/html"]))
        classes = f"tf-saved {self._name} tex2jax_ignore mathjax_ignore"
        return output | {
            "text/html": str(tag("div", style, picture, self._caption, class_=classes))
        }

    def draw(self, drawings: Sequence[Drawing]) -> None:
        if len(drawings) != len(self._pictures.children):
            self._pictures.children = [LivePicture(drawing) for drawing in drawings]
        for picture, drawing in zip(self._pictures.children, drawings):
            picture.draw(drawing)

    def report(self, playing: bool, steps: int, problem: str, hint: str) -> None:
        state = "playing" if playing else "stopped" if problem else "paused" if steps else "ready"
        parts = enumerate(tr(STATES[state], step=steps).split("*"))
        self._status.value = str(tag("span", *(tag("b", s) if n % 2 else s for n, s in parts)))
        self._problem.value = str(_with_font(tag("pre", problem, role="alert"))) if problem else ""
        self._hint.value = str(_with_font(tag("p", hint))) if hint else ""

    def show_rate(self, rate: float | None, offered: bool) -> None:
        """With no rate yet, the menu is blank."""
        self._rate.layout.display = None if offered else "none"
        # Only a change from elsewhere is sent, or it could overwrite a choice that is on its way.
        if rate != self._rate_shown or not self._rate.options:
            self._rate_shown = rate
            self._rate.unobserve(self._rate_chosen, "value")
            if rate is not None and self._first_rate is None:
                self._first_rate = rate
            rates = sorted({*RATES, *(r for r in (self._first_rate, rate) if r is not None)})
            self._rate.options = [(f"{each:g}", each) for each in rates]
            self._rate.value = rate
            self._rate.observe(self._rate_chosen, "value")

    def show_stepper(self, drawing: Drawing | None) -> None:
        self._inside.unobserve(self._stepper_asked, "value")
        self._inside.value = drawing is not None
        self._inside.observe(self._stepper_asked, "value")
        shown = [drawing.output()] if drawing else []
        self._stepper.outputs = tuple(
            {"output_type": "display_data", "data": data, "metadata": {}} for data in shown
        )

    def _button(self, name: str, words: str) -> Any:
        icon, tooltip = BUTTONS[name]
        button = widgets.Button(description=words, icon=icon, tooltip=tr(tooltip))
        button.on_click(lambda _: self._tell(name, None))
        return button

    def _rate_chosen(self, change: Any) -> None:
        self._rate_shown = change.new
        self._tell("rate", change.new)

    def _stepper_asked(self, change: Any) -> None:
        self._tell("stepper", change.new)


def draw_runs(now: Trend, name: str, earlier: Mapping[str, Trend], alone: bool) -> Drawing:
    """The loss curve, over those of earlier runs."""
    lines = [
        now.line(name, "loss"),
        *(run.line(label, "earlier") for label, run in earlier.items()),
    ]
    steps = max(len(run.losses) for run in (now, *earlier.values()))
    warnings = [warning] if (warning := now.divergence()) else []
    chart = Chart(now.losses, [loss_panel(lines, now.group)], warnings, steps)
    return draw_chart(chart) if alone else draw_chart(chart, *BESIDE)


def draw_still(drawings: Sequence[Drawing]) -> Drawing:
    """The playground without its controls. The last picture shrinks to leave the others room."""
    parts, left, height = [], 0.0, max(drawing.picture.height for drawing in drawings)
    for picture in (drawing.picture for drawing in drawings):
        scale = min(1, (STILL_WIDTH - left) / picture.width)
        placed = f"translate({left:.0f} {28 * (1 - scale):.1f}) scale({scale:.3f})"
        parts.append(tag("g", picture.elements, transform=placed))
        left += scale * picture.width
    shown = ptr("between titles", ". ").join(drawing.summary for drawing in drawings)
    summary = sentences(tr("Playground."), shown)
    return Drawing(summary, Picture(join(parts), left, height))


def _button_words() -> dict[str, str]:
    return {
        "play": ptr("in the playground", "Play"),
        "pause": tr("Pause"),
        "step": ptr("a button", "Step"),
        "reset": tr("Reset"),
    }


def _with_font(content: Markup) -> Markup:
    return content + fonts.embedded(content)


def _row(style: str, *children: Any) -> Any:
    return widgets.HBox(children).add_class(style)
