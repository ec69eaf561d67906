"""Turns a preview into a picture: picks the elements that fit, and gives each its chips.

The first results are picked, with all that they were made from, however far apart in the source
those lie. Whatever room is left goes to the earliest of the others. `lineage.py` finds the samples.
"""

import inspect
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from teachflow.core.errors import TeachflowError, WrongTypeError
from teachflow.data.pipeline import Stage, function_name
from teachflow.data.preview import Element, Lane, Preview
from teachflow.data.stages import Source
from teachflow.views import elements
from teachflow.views.lineage import Leaf, Lineage, lane_of
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.pipeline import chips, model
from teachflow_widgets.pipeline.draw import draw_pipeline
from teachflow_widgets.prose import sentences
from teachflow_widgets.translation import tr, translatable

WIDEST, WIDTH_IF_CUT = 880, 570  # of a lane, in pixels: a whole pass may take more room
MOST_CHIPS, CHIPS_IF_CUT = 10, 4  # in one batch
MOST_IN_A_LANE = 40  # elements that are tried for the picture
MOST_ZIPPED = 3  # samples on one chip
ENOUGH_TO_JUDGE = 12  # elements of a lane, and samples of each
IT_RAN = translatable("The pipeline ran for this picture, and so did any code of yours in it.")
FULL_CACHE = translatable(
    "The cache is full, so it is the source now, and the stages above it do not run."
)
# A stage's own title stays English, since errors quote it. Most are code, and these have words.
WORDED_TITLES = {
    r"(?P<source>.+), (?P<count>\d+) of (?P<total>\d+)": translatable(
        "{source}, {count} of {total}"
    ),
    r"(?P<source>.+), shuffled": translatable("{source}, shuffled"),
    r"(?P<source>.+), split": translatable("{source}, split"),
    r"split\((?P<start>\d+) to (?P<stop>\d+)\)": translatable("split({start} to {stop})"),
    r"reader (?P<name>.+)": translatable("reader {name}"),
}


def is_reader(thing: Any) -> bool:
    """Whether it can be called with no arguments, as a function that yields samples can."""
    if not callable(thing) or inspect.isclass(thing):
        return False
    try:
        inspect.signature(thing).bind()
    except (TypeError, ValueError):
        return False
    return True


def draw_stages(thing: Any) -> Drawing:
    """Draw the pipeline that ends with this stage, or that is only this reader."""
    last = thing if isinstance(thing, Stage) else _source(thing)
    preview = Preview(last)
    if isinstance(preview.error, _NoReader):
        raise preview.error
    items = _Items(preview.lanes)
    picked = _pick(preview.lanes, items)
    notes = [preview.cut]
    if len(picked) < sum(len(lane.elements) for lane in preview.lanes):
        notes.insert(0, tr("Only some samples are drawn; dots stand for the others."))
    if any(lane.inputs and not e.made_from for lane in preview.lanes for e in lane.elements[:1]):
        notes.append(tr(FULL_CACHE))
    if preview.error:
        notes.append(_failure(preview.error))
    if preview.samples or not preview.cut:
        notes.append(tr(IT_RAN))
    return draw_pipeline(_stages(preview.lanes, picked, items), sentences(*notes))


class _NoReader(WrongTypeError):
    """A function was taken for a reader, but gave no samples."""


def _source(reader: Any) -> Stage:
    name = function_name(reader)

    def start() -> Iterable[Any]:
        samples = reader()
        if not isinstance(samples, Iterable):
            raise _NoReader(
                f"show took {name} for a reader, but it returns a {type(samples).__name__}.",
                f"A reader yields samples. To draw what it returns, write show({name}()).",
            )
        return samples

    return Source(f"reader {name}", start).running(reader)


def _failure(error: Exception) -> str:
    problem = error.problem if isinstance(error, TeachflowError) else str(error)
    where = " ".join(getattr(error, "__notes__", ()))
    message = f"{type(error).__name__}: {problem[:300]} {where}".strip()
    return tr("Then the epoch fails with {error}", error=message)


def _title(title: str) -> str:
    for pattern, words in WORDED_TITLES.items():
        if found := re.fullmatch(pattern, title):
            return tr(words, **{key: _title(part) for key, part in found.groupdict().items()})
    return title


class _Items:
    """Each element as it is drawn: a chip for each of its samples."""

    def __init__(self, lanes: list[Lane]) -> None:
        self.lineage = Lineage(lanes)
        self.of, self._only_counts = cache(self._item), cache(self._values_are_numbers)

    def row(self, lane: Lane, picked: set[Element]) -> list[model.Item]:
        row = sorted((e for e in picked if e.lane is lane), key=lambda element: element.came)
        return [self.of(element) for element in row]

    def _item(self, element: Element) -> model.Item:
        lane, size = lane_of(element), self.lineage.batch_size(element)
        shown = CHIPS_IF_CUT if size and size > MOST_CHIPS else MOST_CHIPS
        return model.Item(
            [self._chip(leaf, element) for leaf in islice(self.lineage.leaves(element), shown)],
            size,
            elements.value_text(element.value),
            lane.elements.index(element),
            element.came,
            element.last_used or element.dropped,
            element.last_used is None and element.dropped is not None,
            element.number == 0 and element is not lane.elements[0],
        )

    def _chip(self, leaf: Leaf, element: Element) -> model.Chip:
        chip = model.Chip(leaf.samples[:MOST_ZIPPED], element.epoch or leaf.epoch)
        if self._only_counts(lane_of(element)):
            return chip
        words, picture = elements.short_text(leaf.value), elements.picture_in(leaf.value)
        return replace(chip, words=words, picture=picture)

    def _values_are_numbers(self, lane: Lane) -> bool:
        """Whether the lane's values are just the samples' numbers, which need no saying twice."""
        return all(
            elements.short_text(leaf.value) == ",".join(str(s.number) for s in leaf.samples)
            for element in lane.elements[:ENOUGH_TO_JUDGE]
            for leaf in islice(self.lineage.leaves(element), ENOUGH_TO_JUDGE)
        )


def _pick(lanes: list[Lane], items: _Items) -> set[Element]:
    def fits(chosen: set[Element], width: float) -> bool:
        return all(chips.starts(items.row(lane, chosen))[-1] <= width for lane in lanes)

    if all(len(lane.elements) <= MOST_IN_A_LANE for lane in lanes):
        everything = {element for lane in lanes for element in lane.elements}
        if fits(everything, WIDEST):
            return everything
    picked: set[Element] = set()
    for lane in [lanes[-1], *lanes[:-1]]:
        for element in lane.elements[:MOST_IN_A_LANE]:
            more = picked | _with_ancestors(element, items)
            if picked and not fits(more, WIDTH_IF_CUT):
                break
            picked = more
    return picked


def _with_ancestors(element: Element, items: _Items) -> set[Element]:
    """The element, and all that its chips were on their way here."""
    parents, size = element.made_from, items.of(element).batch_size
    if size and size > MOST_CHIPS and lane_of(element).stage.action != "zip":
        parents = parents[: math.ceil(CHIPS_IF_CUT * len(parents) / size)]
    return {element}.union(*(_with_ancestors(parent, items) for parent in parents))


def _stages(lanes: list[Lane], picked: set[Element], items: _Items) -> list[model.Stage]:
    for element in picked:
        items.of(element).made_from = [items.of(e) for e in element.made_from if e in picked]
    drawn: dict[Lane, model.Stage] = {}
    for lane in lanes:
        stage, received = lane.stage, [e for before in lane.inputs for e in before.elements]
        examples = [stage.element] if stage.element else [e.value for e in lane.elements[:1]]
        letter, title = items.lineage.letters.get(stage), _title(stage.title)
        drawn[lane] = model.Stage(
            f"{letter}: {title}" if letter else title,
            stage.action,
            [line for example in examples for line in elements.shape_lines(example)],
            [drawn[before] for before in lane.inputs],
            items.row(lane, picked),
            len(lane.elements),
            stage.capacity,
            arrivals=sorted(element.came for element in received),
            departures=sorted(filter(None, (e.last_used or e.dropped for e in received))),
        )
    return list(drawn.values())
