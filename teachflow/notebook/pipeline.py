"""How does a rehearsal become a picture? Pick the elements that fit, and name the samples in each.

The first results are picked, with all that they were made from, however far apart in the source
those lie. Whatever room is left goes to the earliest of the others.
"""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeAlias

from teachflow.core.errors import DTypeError, TeachflowError
from teachflow.data.pipeline import Stage, function_name
from teachflow.data.rehearsal import Element, Lane, Rehearsal
from teachflow.data.stages import Source
from teachflow.notebook import elements
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.pipeline import chips, model
from teachflow_widgets.pipeline.draw import draw_pipeline

WIDEST, WIDTH_IF_CUT = 880, 570  # of a lane, in pixels: a whole pass may take more room
MOST_CHIPS, CHIPS_IF_CUT = 10, 4  # in one batch
FULL_CACHE = "The cache is full, so it is the source now, and the stages above it do not run."


class _Leaf(NamedTuple):
    samples: tuple[model.Sample, ...]
    epoch: int | None
    value: Any  # the last that it had by itself


_Tree: TypeAlias = "_Leaf | list[_Tree]"  # a list is a batch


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
    rehearsal = Rehearsal(last)
    if isinstance(rehearsal.error, _NoReader):
        raise rehearsal.error
    story = _Story(rehearsal.lanes)
    picked = story.pick()
    notes = [rehearsal.cut]
    if len(picked) < sum(len(lane.elements) for lane in rehearsal.lanes):
        notes.insert(0, "Only some samples are drawn; dots stand for the others.")
    if any(lane.inputs and not e.made_from for lane in rehearsal.lanes for e in lane.elements[:1]):
        notes.append(FULL_CACHE)
    if rehearsal.error:
        notes.append(_failure(rehearsal.error))
    return draw_pipeline(story.stages(picked), " ".join(filter(None, notes)))


class _NoReader(DTypeError):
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

    return Source(f"reader {name}", start)


def _failure(error: Exception) -> str:
    problem = error.problem if isinstance(error, TeachflowError) else str(error)
    where = " ".join(getattr(error, "__notes__", ()))
    return f"Then the pass fails with {type(error).__name__}: {problem[:300]} {where}".strip()


class _Story:
    def __init__(self, lanes: list[Lane]) -> None:
        self.lanes = lanes
        sources = list(dict.fromkeys(lane.stage for lane in lanes if not lane.inputs))
        self.letters = dict(zip(sources, ascii_lowercase)) if len(sources) > 1 else {}
        self.tree, self.item = cache(self._tree), cache(self._item)
        self.counting: dict[Lane, bool] = {}

    def pick(self) -> set[Element]:
        if all(len(lane.elements) <= 40 for lane in self.lanes):
            everything = {element for lane in self.lanes for element in lane.elements}
            if self._fit(everything, WIDEST):
                return everything
        picked: set[Element] = set()
        for lane in [self.lanes[-1], *self.lanes[:-1]]:
            for element in lane.elements[:40]:
                more = picked | self._with_ancestors(element)
                if picked and not self._fit(more, WIDTH_IF_CUT):
                    break
                picked = more
        return picked

    def stages(self, picked: set[Element]) -> list[model.Stage]:
        drawn: dict[Lane, model.Stage] = {}
        for element in picked:
            self.item(element).made_from = [self.item(e) for e in element.made_from if e in picked]
        for lane in self.lanes:
            stage, received = lane.stage, [e for before in lane.inputs for e in before.elements]
            examples = [stage.element] if stage.element else [e.value for e in lane.elements[:1]]
            letter = self.letters.get(stage)
            drawn[lane] = model.Stage(
                f"{letter}: {stage.title}" if letter else stage.title,
                stage.action,
                [line for example in examples for line in elements.shape_lines(example)],
                [drawn[before] for before in lane.inputs],
                self._row(lane, picked),
                len(lane.elements),
                stage.capacity,
                arrivals=sorted(element.came for element in received),
                departures=sorted(filter(None, (e.last_used or e.dropped for e in received))),
            )
        return list(drawn.values())

    def _row(self, lane: Lane, picked: set[Element]) -> list[model.Item]:
        row = sorted((e for e in picked if e.lane is lane), key=lambda element: element.came)
        return [self.item(element) for element in row]

    def _fit(self, picked: set[Element], width: float) -> bool:
        return all(chips.starts(self._row(lane, picked))[-1] <= width for lane in self.lanes)

    def _with_ancestors(self, element: Element) -> set[Element]:
        """The element, and all that its chips were on their way here."""
        parents, size = element.made_from, self.item(element).batch_size
        if size and size > MOST_CHIPS and self._lane(element).stage.action != "zip":
            parents = parents[: -(-CHIPS_IF_CUT * len(parents) // size)]
        return {element}.union(*map(self._with_ancestors, parents))

    def _item(self, element: Element) -> model.Item:
        tree = self.tree(element)
        size = None if isinstance(tree, _Leaf) else _size(tree)
        shown = CHIPS_IF_CUT if size and size > MOST_CHIPS else MOST_CHIPS
        leaves = list(islice(_leaves(tree, element.value), shown))
        return model.Item(
            [self._chip(leaf, element) for leaf in leaves],
            size,
            elements.value_text(element.value),
            self._lane(element).elements.index(element),
            element.came,
            element.last_used or element.dropped,
            element.last_used is None and element.dropped is not None,
            element.number == 0 and element is not self._lane(element).elements[0],
        )

    def _chip(self, leaf: _Leaf, element: Element) -> model.Chip:
        chip = model.Chip(leaf.samples[:3], element.epoch or leaf.epoch)
        words = elements.short_text(leaf.value)
        if self._only_counts(self._lane(element)):
            return chip
        return replace(chip, words=words, picture=elements.picture_in(leaf.value))

    def _only_counts(self, lane: Lane) -> bool:
        """Whether the lane's values are just the samples' numbers, which need no saying twice."""
        if lane not in self.counting:
            trees = ((self.tree(element), element.value) for element in lane.elements[:12])
            leaves = (leaf for tree, value in trees for leaf in islice(_leaves(tree, value), 12))
            self.counting[lane] = all(
                elements.short_text(leaf.value) == ",".join(str(s.number) for s in leaf.samples)
                for leaf in leaves
            )
        return self.counting[lane]

    def _tree(self, element: Element) -> _Tree:
        """Which samples an element holds, and how they are batched."""
        lane = self._lane(element)
        parts = [self.tree(parent) for parent in element.made_from]
        if not parts:
            sample = model.Sample(self.letters.get(lane.stage, ""), element.number)
            return _Leaf((sample,), element.epoch, element.value)
        if lane.stage.action in ("batch", "window"):
            return parts
        tree = _zipped(parts) if len(parts) > 1 else parts[0]
        if lane.stage.action == "unbatch" and isinstance(tree, list) and element.piece < len(tree):
            tree = tree[element.piece]
        if isinstance(tree, _Leaf):
            return _Leaf(tree.samples, element.epoch or tree.epoch, element.value)
        return _in_epoch(tree, element.epoch) if element.epoch else tree

    @staticmethod
    def _lane(element: Element) -> Lane:
        assert element.lane
        return element.lane


def _zipped(parts: list[_Tree]) -> _Tree:
    """Samples that are zipped become one chip, and so do the members of equally long batches."""
    leaves = [part for part in parts if isinstance(part, _Leaf)]
    if len(leaves) == len(parts):
        samples = tuple(dict.fromkeys(sample for leaf in leaves for sample in leaf.samples))
        epoch = max((leaf.epoch for leaf in leaves if leaf.epoch), default=None)
        return _Leaf(samples, epoch, tuple(leaf.value for leaf in leaves))
    if not leaves and len({len(part) for part in parts}) == 1:
        return [_zipped(list(row)) for row in zip(*parts)]
    return parts


def _in_epoch(tree: _Tree, epoch: int) -> _Tree:
    if isinstance(tree, _Leaf):
        return tree._replace(epoch=epoch)
    return [_in_epoch(part, epoch) for part in tree]


def _size(tree: _Tree) -> int:
    return 1 if isinstance(tree, _Leaf) else sum(map(_size, tree))


def _leaves(tree: _Tree, value: Any) -> Iterator[_Leaf]:
    """Each sample, with its own share of the value if that can be found."""
    if isinstance(tree, _Leaf):
        yield tree if value is None else tree._replace(value=value)
    else:
        for number, part in enumerate(tree):
            yield from _leaves(part, elements.member(value, number, len(tree)))
