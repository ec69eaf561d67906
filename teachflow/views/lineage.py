"""Finds the samples that an element of a pipeline holds, through those that it was made from.

The answer is a Tree: a Leaf for one sample, or for several zipped into one, and a list for a batch.
"""

from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeAlias

from teachflow.data.preview import Element, Lane
from teachflow.views import elements
from teachflow_widgets.pipeline.model import Sample


class Leaf(NamedTuple):
    samples: tuple[Sample, ...]
    epoch: int | None
    value: Any  # the last that it had by itself


Tree: TypeAlias = "Leaf | list[Tree]"


class Lineage:
    """A sample goes by its number in its source, and by that source's letter if there are more."""

    def __init__(self, lanes: list[Lane]) -> None:
        sources = list(dict.fromkeys(lane.stage for lane in lanes if not lane.inputs))
        self.letters = dict(zip(sources, ascii_lowercase)) if len(sources) > 1 else {}
        self._tree = cache(self._grow)

    def leaves(self, element: Element) -> Iterator[Leaf]:
        return _leaves(self._tree(element), element.value)

    def batch_size(self, element: Element) -> int | None:
        tree = self._tree(element)
        return None if isinstance(tree, Leaf) else _size(tree)

    def _grow(self, element: Element) -> Tree:
        stage = lane_of(element).stage
        parts = [self._tree(parent) for parent in element.made_from]
        if not parts:
            sample = Sample(self.letters.get(stage, ""), element.number)
            return Leaf((sample,), element.epoch, element.value)
        if stage.action in ("batch", "window"):
            return parts
        tree = _zipped(parts) if len(parts) > 1 else parts[0]
        if stage.action == "unbatch" and isinstance(tree, list) and element.piece < len(tree):
            tree = tree[element.piece]
        if isinstance(tree, Leaf):
            return Leaf(tree.samples, element.epoch or tree.epoch, element.value)
        return _in_epoch(tree, element.epoch) if element.epoch else tree


def lane_of(element: Element) -> Lane:
    assert element.lane
    return element.lane


def _zipped(parts: list[Tree]) -> Tree:
    """Samples that are zipped become one chip, and so do the members of equally long batches."""
    leaves = [part for part in parts if isinstance(part, Leaf)]
    if len(leaves) == len(parts):
        samples = tuple(dict.fromkeys(sample for leaf in leaves for sample in leaf.samples))
        epoch = max((leaf.epoch for leaf in leaves if leaf.epoch), default=None)
        return Leaf(samples, epoch, tuple(leaf.value for leaf in leaves))
    if not leaves and len({len(part) for part in parts}) == 1:
        return [_zipped(list(row)) for row in zip(*parts)]
    return parts


def _in_epoch(tree: Tree, epoch: int) -> Tree:
    if isinstance(tree, Leaf):
        return tree._replace(epoch=epoch)
    return [_in_epoch(part, epoch) for part in tree]


def _size(tree: Tree) -> int:
    return 1 if isinstance(tree, Leaf) else sum(map(_size, tree))


def _leaves(tree: Tree, value: Any) -> Iterator[Leaf]:
    """Each sample, with its own share of the value if that can be found."""
    if isinstance(tree, Leaf):
        yield tree if value is None else tree._replace(value=value)
    else:
        for number, part in enumerate(tree):
            yield from _leaves(part, elements.member(value, number, len(tree)))
