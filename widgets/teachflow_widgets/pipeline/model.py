"""What the pipeline view must be told: the stages, and the elements that came out of each."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from teachflow_widgets.numbers import Array


@dataclass(frozen=True, order=True)
class Sample:
    """It keeps its label and its colour wherever it goes."""

    source: str  # a letter, if there are several sources
    number: int  # its place in the source

    @property
    def label(self) -> str:
        return f"{self.source}{self.number}"


@dataclass(frozen=True, eq=False)
class Chip:
    """One sample, or several that were zipped, as it looks at one point of the pipeline."""

    samples: tuple[Sample, ...]
    epoch: int | None = None
    words: str = ""  # its value, if that is short
    picture: Array | None = None  # (height, width) or (height, width, channels)


@dataclass(eq=False)
class Item:
    """An element: one chip, or a batch of them."""

    chips: Sequence[Chip]
    batch_size: int | None  # it can exceed the number of chips
    value: str
    position: int  # among all that came out of its stage, drawn or not
    came: int  # these three are times on one clock
    left: int | None  # when the next stage let go of it
    dropped: bool
    starts_again: bool  # it is the first of a new pass
    made_from: Sequence[Item] = ()


@dataclass(eq=False)
class Stage:
    title: str
    action: str  # a key of words.ACTIONS
    element: Sequence[str]  # a line for each part of what comes out
    inputs: Sequence[Stage]
    items: Sequence[Item]
    total: int  # of the elements that came out, drawn or not
    capacity: float = 0
    arrivals: Sequence[int] = field(default_factory=list)  # sorted times, of all elements
    departures: Sequence[int] = field(default_factory=list)

    def holds(self, time: float) -> int:
        return bisect_right(self.arrivals, time) - bisect_right(self.departures, time)
