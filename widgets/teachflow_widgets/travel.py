"""A loss curve on which kept steps can be visited: each has its layers' pictures and a stepper.

`static/travel.js` works it with no kernel. Each part of a stepper is compressed by itself and sent
once, so the steps share their layout and their source, and differ only in their values.
"""

import base64
import json
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from teachflow_widgets import layer_maps, stepper, walk
from teachflow_widgets.chart import Chart
from teachflow_widgets.curve import SUMMARY, draw_chart
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, tag, text
from teachflow_widgets.prose import sentences, wrapped
from teachflow_widgets.translation import tr

MOST_BYTES = 2_000_000  # of steppers
WIDTH, LOSS_HEIGHT = 760, 130
FILES = (*stepper.FILES, "travel.css", "layer_maps.js", "travel.js")


@dataclass(frozen=True)
class Stop:
    """A training step that was kept."""

    step: int
    loss: str
    layers: Mapping[str, layer_maps.Arrays]
    stepper: Callable[[], Drawing]  # drawn only if there is room
    landmark: str = ""  # such as "Spike"
    story: str = ""  # where its trouble began
    culprit: int | None = None  # that op's place in the stepper


def draw_travel(chart: Chart, stops: Sequence[Stop], order: Sequence[int], note: str) -> Drawing:
    """`order` has the steps from the most important to the least, which may get no stepper."""
    curve = draw_chart(chart, WIDTH, LOSS_HEIGHT).picture
    if not stops:
        return Drawing(tr(SUMMARY), _captioned(curve, [note]))
    parcels = _Parcels()
    by_step = {stop.step: stop for stop in stops}
    steppers = parcels.pack(by_step[step] for step in order if step in by_step)
    if len(steppers) < len(stops):
        room = tr("The page has room for the ops of {count} of them.", count=len(steppers))
        note = sentences(note, room)
    layers, left_out = layer_maps.of([stop.layers for stop in stops])
    if left_out:
        some = tr(
            "The list has {shown} of {all} layers.", shown=len(layers), all=len(layers) + left_out
        )
        note = sentences(note, some)
    data = {
        "stops": [
            {key: getattr(stop, key) for key in ("step", "loss", "landmark", "story", "culprit")}
            | {"stepper": steppers.get(stop.step)}
            for stop in stops
        ],
        "layers": layers,
        "parcels": list(parcels.numbers),
        "letters": "".join(sorted(parcels.letters)),  # so that the page gets a font for them
    }
    stories = [
        tr("Step {step:,}: {story}", step=stop.step, story=stop.story)
        for stop in stops
        if stop.landmark and stop.story
    ]
    controls = _controls(curve, stops, [layer["name"] for layer in layers], note)
    return Drawing(tr(SUMMARY), _captioned(curve, [*stories, note]), controls, FILES, data)


def _controls(curve: Picture, stops: Sequence[Stop], layers: Sequence[str], note: str) -> Markup:
    jumps = [
        tag("button", stop.landmark, type="button", class_="tf-landmark", data_stop=number)
        for number, stop in enumerate(stops)
        if stop.landmark
    ]
    opener = tag("button", type="button", name="open", title="Enter")
    travel = walk.frame(
        tr("Kept steps"),
        "tf-travel",
        tag(
            "div",
            curve.svg(tr(SUMMARY)),
            class_="tf-canvas",
            title=tr("Click a step, or drag along"),
        ),
        walk.toolbar(len(stops), join(jumps)),
        tag("div", walk.STORY, opener, class_="tf-verdict"),
        layer_maps.frame(layers),
        note=note,
    )
    return travel + tag("div", class_="tf-visit tf-hidden")


def _captioned(curve: Picture, notes: Sequence[str]) -> Picture:
    rows = [row for note in notes for row in wrapped(note, 112)]
    words = join(text(row, 18, curve.height + 10 + 16 * n, "tf-note") for n, row in enumerate(rows))
    return Picture(curve.elements + words, curve.width, curve.height + 16 * len(rows) + 8)


class _Parcels:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.letters: set[str] = set()

    def pack(self, stops: Iterable[Stop]) -> dict[int, dict[str, int]]:
        """For each step that there is room for, the number of each part of its stepper."""
        packed = {}
        for stop in stops:
            drawing = stop.stepper()
            if not isinstance(drawing.data, dict):
                continue
            parts = {"controls": drawing.controls, **drawing.data}
            parcels = {name: self._compressed(part) for name, part in parts.items()}
            if sum(map(len, {*self.numbers, *parcels.values()})) > MOST_BYTES:
                break
            packed[stop.step] = {
                name: self.numbers.setdefault(parcel, len(self.numbers))
                for name, parcel in parcels.items()
            }
        return packed

    def _compressed(self, part: Any) -> str:
        written = json.dumps(part, separators=(",", ":"), ensure_ascii=False)
        self.letters.update(letter for letter in set(written) if not letter.isascii())
        return base64.b64encode(zlib.compress(written.encode(errors="replace"))).decode()
