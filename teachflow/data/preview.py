"""A preview runs a pipeline's real stages on wrapped elements, to learn where each sample goes.

Stages that only move elements never notice the wrapping. The others call their functions through
the Pass, which here unwraps the arguments and notes what each result was made from. Afterwards
teachflow's random streams, counters and caches are put back. What the user's code did stays done.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from teachflow.core.errors import UsageError
from teachflow.core.journal import undone
from teachflow.data.elements import parts
from teachflow.data.one_shot import draws_on_one_shot
from teachflow.data.pipeline import Pass, Stage, previews
from teachflow_widgets.translation import tr

MOST_STAGES = 40
MOST_RESULTS, MOST_SAMPLES, MOST_BYTES, MOST_SECONDS = 40, 70_000, 400_000_000, 10
ENOUGH_SAMPLES = 300  # in the results: a few large batches say as much as many


@dataclass(eq=False, slots=True)
class Element:
    """A value that came out of a stage."""

    value: Any
    made_from: Sequence[Element] = ()
    number: int = 0  # its place in its pass
    piece: int = 0  # which one it is, if several were made from one element
    lane: Lane | None = None  # where it came out
    epoch: int | None = None
    came: int = 0  # these three are times on the preview's clock
    last_used: int | None = None
    dropped: int | None = None


@dataclass(eq=False)
class Lane:
    """A stage in one place of the pipeline, and all that came out of it there."""

    stage: Stage
    inputs: list[Lane]
    elements: list[Element] = field(default_factory=list)


class _Enough(BaseException):
    """Ends a preview from deep inside it. No stage mistakes it for an error."""


class Preview:
    """The start of the next pass over a pipeline, or all of it if it is short."""

    def __init__(self, last: Stage) -> None:
        self.lanes: list[Lane] = []  # each after those that feed it
        self.cut = ""  # why it stopped early
        self.error: Exception | None = None
        self.clock = self.samples = self.bytes = 0
        self._stages = 0
        self._started: set[Stage] = set()
        self._add_lane(last)
        self._deadline = time.monotonic() + MOST_SECONDS
        with undone(), previews.pushed(self.start):
            try:
                self._run()
            except _Enough as reason:
                self.cut = str(reason)
            except Exception as error:
                self.error = error

    def _add_lane(self, stage: Stage) -> Lane:
        self._stages += 1
        if self._stages > MOST_STAGES:
            raise UsageError(
                f"show draws at most {MOST_STAGES} stages, and this pipeline has more.",
                "Show an earlier part of it.",
            )
        self.lanes.append(Lane(stage, [self._add_lane(before) for before in stage.inputs]))
        return self.lanes[-1]

    def _run(self) -> None:
        members = 0
        for number, result in enumerate(_WatchedPass(self, self.lanes[-1], None).elements(), 1):
            while len(result.made_from) == 1:
                [result] = result.made_from
            members += len(result.made_from)
            if number > MOST_RESULTS or (number > 4 and members > ENOUGH_SAMPLES):
                raise _Enough(tr("The epoch continues after these."))

    def start(self, stage: Stage) -> None:
        if stage not in self._started and draws_on_one_shot(stage.user_code):
            raise _Enough(
                tr(
                    "{outcome}: {stage} uses an iterator or a file that can be read only once, and "
                    "showing it would use it up. Make that inside the function, or turn it into a "
                    "list.",
                    outcome=tr("It stops here") if self.samples else tr("No sample was read"),
                    stage=stage.title,
                )
            )
        self._started.add(stage)

    def tick(self) -> int:
        self.clock += 1
        if self.samples > MOST_SAMPLES:
            raise _Enough(tr("Stopped after reading {count:,} samples.", count=MOST_SAMPLES))
        if self.bytes > MOST_BYTES:
            raise _Enough(
                tr("Stopped after making {size} MB of elements.", size=MOST_BYTES // 10**6)
            )
        if time.monotonic() > self._deadline:
            raise _Enough(tr("Stopped after {count} seconds.", count=MOST_SECONDS))
        return self.clock


class _WatchedPass(Pass):
    def __init__(self, preview: Preview, lane: Lane, epoch: int | None) -> None:
        super().__init__(lane.stage)
        self.preview, self.lane, self.epoch = preview, lane, epoch
        self.received: list[Element] = []  # and perhaps not passed on yet

    def elements(self) -> Iterator[Element]:
        self.preview.start(self.stage)
        return self._noting(self.stage.run(self))

    def read(self, number: int = 0, epoch: int | None = None) -> Iterator[Any]:
        before = _WatchedPass(self.preview, self.lane.inputs[number], epoch or self.epoch)
        return self._receiving(before.elements())

    def inspecting(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda element: function(element.value)

    def changing(self, function: Callable[[Any], Any]) -> Callable[[Any], Any]:
        return lambda element: self._made(function(element.value), [element])

    def joining(self, function: Callable[[list[Any]], Any]) -> Callable[[list[Any]], Any]:
        return lambda group: self._made(function([one.value for one in group]), group)

    def splitting(self, function: Callable[[Any], Iterable[Any]]) -> Callable[[Any], Iterable[Any]]:
        def pieces(element: Element) -> Iterator[Element]:
            for piece, value in enumerate(function(element.value)):
                self.preview.samples += piece > 0
                yield self._made(value, [element], piece)

        return pieces

    def _made(self, value: Any, made_from: Sequence[Element], piece: int = 0) -> Element:
        self.preview.bytes += _own_bytes(value)
        return Element(value, made_from, piece=piece)

    def _receiving(self, elements: Iterator[Element]) -> Iterator[Element]:
        for element in elements:
            self.received.append(element)
            yield element
            if not self.stage.capacity and self.stage.action != "zip":
                self._drop_unused()  # it asks for another, and has nowhere to keep this one

    def _noting(self, outputs: Iterator[Any]) -> Iterator[Element]:
        for number, output in enumerate(outputs):
            if not isinstance(output, Element):
                output = self._fresh(output, number)
            elif output.lane:  # the stage only moved it
                output = Element(output.value, [output])
            output.number, output.lane, output.epoch = number, self.lane, self.epoch
            output.came = self.preview.tick()
            for used in output.made_from:
                used.last_used = output.came
            self.lane.elements.append(output)
            yield output
        self._drop_unused()

    def _fresh(self, value: Any, number: int) -> Element:
        """A sample from a source, or from a cache, which may have been filled before our eyes."""
        self.preview.samples += 1
        if self.lane.inputs and number < len(self.lane.inputs[0].elements):
            return Element(value, [self.lane.inputs[0].elements[number]])
        return self._made(value, ())

    def _drop_unused(self) -> None:
        for element in self.received:
            if element.last_used is None:
                element.dropped = self.preview.tick()
        self.received.clear()


def _own_bytes(value: Any) -> int:
    """The memory that keeping this value costs. A row of a larger array costs none."""
    if isinstance(value, np.ndarray):
        whole = value.base
        return value.nbytes if getattr(whole, "nbytes", value.nbytes) <= value.nbytes else 0
    if isinstance(value, tuple | dict):
        return sum(map(_own_bytes, parts(value)))
    return len(value) * (8 if isinstance(value, list) else 1) if isinstance(value, _SIZED) else 0


_SIZED = (list, str, bytes)
