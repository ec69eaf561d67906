"""Turns a recorded run into something to step through.

The graph is laid out once, here. Everything that changes from step to step is sent along as
data, so that `static/stepper.js` can step with no kernel behind it.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from teachflow_widgets import walk
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.graph.controls import FILES as GRAPH_FILES
from teachflow_widgets.graph.draw import draw_graph
from teachflow_widgets.graph.model import Op
from teachflow_widgets.graph.panels import outermost
from teachflow_widgets.markup import tag
from teachflow_widgets.prose import phase_counts, sentences
from teachflow_widgets.routes import FILES as ROUTE_FILES
from teachflow_widgets.routes import Routes, bars
from teachflow_widgets.translation import current_language, tr
from teachflow_widgets.values import Named, Values
from teachflow_widgets.workings import Origins

FILES = (
    *walk.FILES,
    *GRAPH_FILES,
    *ROUTE_FILES,
    *("stepper.css", "lighting.js", "source.js", "cues.css", "cues.js", "stepper.js"),
    *("details.css", "details.js", "cells.css", "cells.js"),
    *("workings.css", "workings.js", "arithmetic.js"),
)


@dataclass(frozen=True, eq=False)
class Listing:
    """Some lines of a file, or of a notebook cell, each with its number."""

    label: str
    lines: Sequence[tuple[int, str]]


@dataclass(frozen=True)
class Moment:
    """One op, run once."""

    name: str
    phase: str
    graph: int  # which of the graphs it is in
    op: int  # its id there
    listing: Listing
    line: int
    formula: str
    inputs: Sequence[Named]
    outputs: Sequence[Named]
    context: Sequence[str] = ()  # such as its layer, and the turn of the loop around it
    legend: str = ""  # what the tags mean, if its values are Tagged
    origins: Origins | None = None  # where each cell of its outputs came from
    error: str = ""  # why it has no outputs, if it failed


def draw_stepper(
    graphs: Sequence[Sequence[Op]], moments: Sequence[Moment], routes: Routes, note: str = ""
) -> Drawing:
    if not moments:
        return Drawing.of_words(tr("Nothing ran, so there is nothing to step through."))
    drawings = [_laid_out(tuple(ops), current_language()) for ops in graphs]
    controls = walk.frame(
        tr("Stepper"),
        "tf-stepper",
        bars(walk.toolbar(len(moments)), routes, {moment.phase for moment in moments}),
        tag(
            "div",
            tag("div", *(d.controls or "" for d in drawings), class_="tf-canvas"),
            tag("div", class_="tf-code"),
            tag("div", class_="tf-detail", aria_live="polite"),
            class_="tf-panes",
        ),
        note=note,
    )
    counts = phase_counts(Counter(moment.phase for moment in moments))
    summary = sentences(tr("Stepper: {counts}.", counts=counts), note)
    still = max(drawings, key=lambda drawing: len(drawing.picture.elements)).picture
    if moments[-1].error:
        failed = drawings[moments[-1].graph]
        still = _marked(failed.picture, outermost(failed.data, moments[-1].op))
    data = _data(moments, routes) | routes.data | {"graphs": [drawing.data for drawing in drawings]}
    return Drawing(summary, still, controls, (*FILES, "stepper_alone.js"), data)


@lru_cache(maxsize=4)
def _laid_out(ops: tuple[Op, ...], language: str) -> Drawing:
    """The steps of one training run share a layout, which has words in it."""
    return draw_graph(ops)


def _marked(picture: Picture, failed: int) -> Picture:
    """A still picture has no script to mark the op that failed."""
    rule = (
        f"g.tf-op[data-op='{failed}'] .tf-box {{ fill: #c81e3a; stroke: #c81e3a; stroke-width: 4 }}"
    )
    return replace(picture, elements=picture.elements + tag("style", Markup(rule)))


def _data(moments: Sequence[Moment], routes: Routes) -> dict[str, Any]:
    """Many steps share a listing, so each is sent once and referred to by number."""
    listings: dict[Listing, int] = {}
    values = Values(routes.weights)
    steps = [
        vars(moment)
        | {"listing": listings.setdefault(moment.listing, len(listings))}
        | values.of(moment.inputs, moment.outputs, moment.phase, moment.origins)
        for moment in moments
    ]
    return {
        "steps": steps,
        "tables": values.tables,
        "spots": values.spots,
        "listings": [vars(listing) for listing in listings],
    }
