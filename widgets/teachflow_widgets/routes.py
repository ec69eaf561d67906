"""The ways through a recording other than op by op: spans, phases, a search and weights."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from markupsafe import Markup

from teachflow_widgets.graph.plan import LANES
from teachflow_widgets.graph.shapes import SIGNS
from teachflow_widgets.markup import tag
from teachflow_widgets.numbers import Array
from teachflow_widgets.prose import phase_name
from teachflow_widgets.translation import ptr, tr

FILES = ("routes.css", "moves.js", "search.js", "weights.js")


@dataclass(frozen=True)
class Span:
    """The steps of one layer, loop, turn or run, which can be stepped over."""

    label: str
    first: int
    last: int


@dataclass(frozen=True)
class Stop:
    """A step that matters to a weight."""

    step: int
    numbers: Sequence[str]  # one for each of the weight's cells
    array: Array  # by which the tables that show it are found


Trail = tuple[Stop, Stop | None, Stop | None]  # its value, its gradient and its update


@dataclass(frozen=True)
class Weight:
    name: str
    cells: Sequence[str]  # those that can be followed, such as `w[2, 0]`
    positions: Sequence[int]  # of those cells, in reading order
    remark: str
    trails: Sequence[Trail]  # one for each training step


@dataclass(frozen=True)
class Routes:
    spans: Sequence[Span] = ()
    weights: Sequence[Weight] = ()

    @property
    def data(self) -> dict[str, Any]:
        def sent(stop: Stop | None) -> dict[str, Any] | None:
            return None if stop is None else {"step": stop.step, "numbers": stop.numbers}

        weights: list[dict[str, Any]] = [
            {**vars(weight), "trails": [[sent(stop) for stop in trail] for trail in weight.trails]}
            for weight in self.weights
        ]
        return {"spans": [*map(asdict, self.spans)], "weights": weights}


def bars(toolbar: Markup, routes: Routes, phases: Collection[str]) -> Markup:
    """The toolbar and the rows below it. A control that would lead nowhere is hidden."""
    over = _button("over", ptr("a button", "Over"), aria_label=tr("Step over"))
    out = _button("out", ptr("a button", "Out"), aria_label=tr("Step out"))
    jumps = [_jump(phase) for phase in LANES if phase in phases and len(phases) > 1]
    row = tag(
        "div",
        tag("div", over, out, class_=None if routes.spans else "tf-hidden"),
        tag("div", *jumps, class_="tf-phases") if jumps else "",
        _search_box(),
        _weight_picker(routes.weights),
        class_="tf-routes",
    )
    return tag("div", toolbar, row, _trail(), class_="tf-bars")


def _jump(phase: str) -> Markup:
    title = tr("Go to the {phase} phase ({key})", phase=phase_name(phase), key=phase[0].upper())
    return _button(phase, f"{SIGNS[phase]} {phase_name(phase)}", title)


def _search_box() -> Markup:
    box = tag(
        "input",
        type="search",
        placeholder=tr("Find a name"),
        aria_label=tr("Find a name"),
        title=tr("An op, a layer, a tensor or “line 12” (/). Enter goes to the next match"),
        spellcheck="false",
    )
    return tag("label", box, tag("output"), class_="tf-search")


def _weight_picker(weights: Sequence[Weight]) -> Markup:
    return tag(
        "select",
        tag("option", tr("Follow a weight"), value=""),
        *(tag("option", weight.name, value=number) for number, weight in enumerate(weights)),
        aria_label=tr("Follow a weight"),
        class_="tf-follow" if weights else "tf-follow tf-hidden",
    )


def _trail() -> Markup:
    title = tr("Go to this step ([ and ] go to the previous and next use)")
    value = _button("value", ptr("of a weight", "value") + tag("b"), title)
    gradient = _button("gradient", tr("gradient") + tag("b"), title)
    updated = _button("updated", ptr("of a weight", "updated") + tag("b"), title)
    cell = tag("select", aria_label=tr("Cell of the weight"))
    remark = tag("span", class_="tf-remark")
    return tag("div", cell, value, "→", gradient, "→", updated, remark, class_="tf-trail tf-hidden")


def _button(name: str, words: str, title: str | None = None, **more: str) -> Markup:
    return tag("button", words, type="button", name=name, title=title, class_="tf-worded", **more)
