"""Places each element in its stage's lane, tied by a thread to what it was made from.

Everything is drawn once, with the steps between which it can be seen. `static/pipeline.js` only
shows, hides and moves it.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from markupsafe import Markup

from teachflow_widgets.markup import moved, rect, tag, text, text_width
from teachflow_widgets.pipeline import chips, words
from teachflow_widgets.pipeline.model import Chip, Item, Sample, Stage
from teachflow_widgets.translation import tr

Point = tuple[float, float]
SLOT_HEIGHT = 26


class Tray:
    """The slots inside a stage, in which elements wait."""

    def __init__(self, stage: Stage, width: float) -> None:
        self.stage = stage
        self.waiting = [item for before in stage.inputs for item in before.items]
        self.slot_width = max(map(chips.token_width, self.waiting), default=22)
        self.across = max(int((width + 3) // (self.slot_width + 3)), 1)
        self.whole = stage.capacity <= 2 * self.across
        self.slots = int(stage.capacity) if self.whole else max(self.across - 1, 1)
        self.height = SLOT_HEIGHT * math.ceil(self.slots / self.across)

    def corner(self, slot: int) -> Point:
        return slot % self.across * (self.slot_width + 3), slot // self.across * SLOT_HEIGHT

    def seats(self) -> dict[Item, int]:
        """Each item takes the first free slot, if there is one, and stays in it."""
        free_at, seats = [0.0] * self.slots, {}
        for item in self.waiting:
            slot = next((n for n, time in enumerate(free_at) if time <= item.came), None)
            if slot is not None:
                seats[item], free_at[slot] = slot, item.left or math.inf
        return seats


class Lanes:
    """Gathers the moving parts of the picture, in layers."""

    def __init__(self, times: Sequence[int]) -> None:
        self.times = times  # of the steps
        self.threads: list[Markup] = []
        self.fixed: list[Markup] = []
        self.items: list[Markup] = []
        self._corners: dict[Item, Point] = {}
        self._seats: dict[Item, Point] = {}

    def add_lane(self, stage: Stage, x: float, y: float, with_epochs: bool) -> float:
        """Draw what came out of a stage, and return where the row ends."""
        *edges, end = chips.starts(stage.items)
        expected, middle = 0, y + chips.BAND / 2 + 4
        for edge, item in zip(edges, stage.items):
            self._corners[item] = (x + edge, y)
            if item.position > expected:
                dots = text("⋯", x + edge - 10, middle, "tf-type tf-small", "middle")
                self.fixed.append(tag("g", dots, data_from=self._step(item.came)))
            expected = item.position + 1
            self._add_item(item)
        if with_epochs:
            self._add_epochs(stage.items, y)
        if stage.total > expected:
            dots = text("⋯", x + end + 6, middle, "tf-type tf-small", "middle")
            self.fixed.append(tag("g", dots, data_from=len(self.times)))
        return x + end + chips.DOTS * (stage.total > expected)

    def add_tray(self, tray: Tray, x: float, y: float) -> None:
        for slot in range(tray.slots):
            left, top = tray.corner(slot)
            self.fixed.append(rect(x + left, y + top, tray.slot_width, chips.BAND, "tf-slot", 5))
        if tray.slots and not tray.whole:
            self.fixed.append(text("⋯", x + tray.corner(tray.slots)[0] + 3, y + 14, "tf-type"))
        self._add_strangers(tray, x, y)
        for item, slot in tray.seats().items():
            left, top = tray.corner(slot)
            self._seats[item] = (x + left, y + top)
            shape = chips.draw_token(item, tray.slot_width)
            token = self._moving(shape, self._seats[item], self._corners[item])
            until = self._step(item.left or math.inf)
            self.items.append(self._between(self._step(item.came), until, token, "tf-token"))

    def _add_strangers(self, tray: Tray, x: float, y: float) -> None:
        """Grey in the slots of elements that the stage holds, but that are not drawn."""
        taken, seats = [], tray.seats()
        for time in self.times:
            used = {n for one, n in seats.items() if one.came <= time < (one.left or math.inf)}
            free = [slot for slot in range(tray.slots) if slot not in used]
            taken.append(free[: tray.stage.holds(time) - len(used)])
        for slot in range(tray.slots):
            left, top = tray.corner(slot)
            grey, step = rect(x + left, y + top, tray.slot_width, chips.BAND, "tf-band", 5), 1
            for is_taken, run in groupby(slot in slots for slots in taken):
                first, step = step, step + len(list(run))
                if is_taken:
                    self.fixed.append(self._between(first, step, grey))

    def _between(self, first: int, until: int, shape: Markup, style: str | None = None) -> Markup:
        """A still picture shows the last step, so what is gone by then starts hidden."""
        gone = "none" if until <= len(self.times) else None
        return tag("g", shape, class_=style, data_from=first, data_until=until, display=gone)

    def _add_item(self, item: Item) -> None:
        (x, y), step = self._corners[item], self._step(item.came)
        origins = (self._seats.get(parent) or self._corners[parent] for parent in item.made_from)
        body = self._moving(chips.draw_item(item), (x, y), next(origins, (x - 24, y)))
        hint = tag("title", f"{words.labels(item)}: {item.value}")
        self.items.append(tag("g", hint, body, class_="tf-item", data_from=step))
        for chip, top in self._tops(item).items():
            for sample in chip.samples:
                if start := self._bottom(item, chip, sample):
                    self._add_thread(start, top, sample, step)
        if item.dropped and item.left:
            middle, bottom = x + chips.offsets(item)[-1] / 2, y + self._height(item)
            cross = tag("path", d="M0 0v19m-4 3l8 8m0-8l-8 8", class_="tf-curve tf-alarm")
            self.threads.append(moved(middle, bottom, cross, data_from=self._step(item.left)))

    def _add_thread(self, start: Point, end: Point, sample: Sample, step: int) -> None:
        (x0, y0), (x1, y1) = start, end
        bend = (y0 + y1) / 2
        self.threads.append(
            tag(
                "path",
                d=f"M{x0:.1f} {y0:.1f}C{x0:.1f} {bend:.1f} {x1:.1f} {bend:.1f} {x1:.1f} {y1:.1f}",
                stroke=chips.colour(sample),
                class_="tf-thread",
                data_from=step,
                data_samples=sample.label,
            )
        )

    def _add_epochs(self, items: Sequence[Item], y: float) -> None:
        """A bracket under each run of chips that belong to one epoch."""
        y += max(map(self._height, items), default=0) + 10
        placed = [(chip, x, item) for item in items for chip, (x, _) in self._tops(item).items()]
        for epoch, grouped in groupby(placed, key=lambda one: one[0].epoch):
            run = list(grouped)
            left = run[0][1] - chips.chip_width(run[0][0]) / 2 + 1
            right = run[-1][1] + chips.chip_width(run[-1][0]) / 2 - 1
            if epoch is None:
                continue
            name = tr("epoch {number}", number=epoch) if right - left > 60 else str(epoch)
            middle, room = (left + right) / 2, text_width(name, 10) + 5
            bracket = tag("path", d=f"M{left:.1f} {y - 4}v4H{right:.1f}v-4", class_="tf-bracket")
            backing = rect(middle - room / 2, y - 5, room, 11, "tf-paper", radius=3)
            label = text(name, middle, y + 3.5, "tf-type", "middle")
            step = self._step(run[0][2].came)
            self.fixed.append(tag("g", bracket, backing, label, data_from=step))

    def _tops(self, item: Item) -> Mapping[Chip, Point]:
        x, y = self._corners[item]
        edges = zip(item.chips, chips.offsets(item))
        return {chip: (x + edge + chips.chip_width(chip) / 2, y) for chip, edge in edges}

    def _bottom(self, item: Item, chip: Chip, sample: Sample) -> Point | None:
        """Where a sample was one stage earlier. A batch may hold it twice, from two epochs."""
        found = [
            (earlier.epoch != chip.epoch, (x, y + chips.chip_height(earlier)))
            for parent in item.made_from
            for earlier, (x, y) in self._tops(parent).items()
            if sample in earlier.samples
        ]
        for parent in item.made_from if not found else ():  # it is among a batch's undrawn rest
            x, y = self._corners[parent]
            return x + chips.offsets(parent)[-1] - 14, y + self._height(parent)
        return min(found)[1] if found else None

    def _step(self, time: float) -> int:
        """The first step at which something that happens at this time has happened."""
        return 1 + sum(earlier < time for earlier in self.times)

    @staticmethod
    def _height(item: Item) -> float:
        return max(map(chips.chip_height, item.chips))

    @staticmethod
    def _moving(shape: Markup, at: Point, origin: Point) -> Markup:
        flight = f"{origin[0] - at[0]:.0f}px, {origin[1] - at[1]:.0f}px"
        return moved(*at, tag("g", shape, data_flight=flight))
