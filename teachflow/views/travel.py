"""Time travel: chooses the steps that `live(keep_steps=True)` keeps, and describes each."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from statistics import median

from teachflow.core.errors import UsageError
from teachflow.views.stepper import MOST_STEPS, draw_scenes
from teachflow.watching.hindsight import Culprit, find_culprit, layer_values
from teachflow.watching.keeping import STEP_BYTES, STEP_OPS, Keeper
from teachflow.watching.layers import Layers
from teachflow.watching.losses import Curve
from teachflow.watching.recording import Recording
from teachflow_widgets.chart import Chart
from teachflow_widgets.drawing import Drawing
from teachflow_widgets.numbers import number_text
from teachflow_widgets.prose import sentences
from teachflow_widgets.spikes import REMEMBERED, Spike, Spikes
from teachflow_widgets.translation import ptr, tr, translatable
from teachflow_widgets.travel import Stop, draw_travel

AROUND = 2  # steps on each side of the spike, and before the first NaN
LEAP = 10  # times the usual loss. Less may be the noise of small batches
TOWER = 4  # times the highest of the earlier losses, which has that noise in it


class History:
    def __init__(self) -> None:
        self.keeper = Keeper(self._wanted)
        self._spikes: defaultdict[Curve, Spikes] = defaultdict(Spikes)
        self._latest = 0

    def add(self, curve: Curve) -> None:
        """This curve has just gained a loss."""
        self._spikes[curve].add(curve.losses[-1])
        self._latest = curve.steps[-1]
        self.keeper.note_step(self._latest, len(curve.steps) - 1)

    def recording(self, step: int) -> Recording:
        if step not in self.keeper.kept:
            steps = self._listed() or "none"
            raise UsageError(f"Step {step:,} was not kept.", f"The kept steps are: {steps}.")
        return self.keeper.kept[step]

    def summary(self) -> str:
        kept, too_large = self.keeper.kept, self.keeper.too_large
        steps = self._listed() or ptr("steps", "none")
        facts = {"count": len(kept), "total": self._latest, "steps": steps}
        words = [tr("Kept {count} of {total:,} steps: {steps}.", **facts)]
        if too_large:
            room = {"ops": STEP_OPS, "size": STEP_BYTES / 1e6}
            words.append(
                tr("{count:,} did not fit in {ops:,} ops and {size:g} MB.", count=too_large, **room)
            )
        if any(recording.cut for recording in kept.values()):
            words.append(tr("Of a large step, only the first ops were kept."))
        return sentences(*words)

    def _listed(self) -> str:
        kept = self.keeper.kept
        firsts = [step for step in kept if step - 1 not in kept]
        lasts = [step for step in kept if step + 1 not in kept]
        return ", ".join(f"{a}–{b}" if a < b else f"{a}" for a, b in zip(firsts, lasts))

    def _worst(self) -> tuple[Curve, Spike] | None:
        found = [(curve, spikes.worst) for curve, spikes in self._spikes.items() if spikes.worst]
        return max(found, key=lambda pair: pair[1].rank, default=None)

    def _first_bad(self) -> tuple[Curve, int] | None:
        found = [(c, s.first_bad) for c, s in self._spikes.items() if s.first_bad is not None]
        return min(found, key=lambda pair: pair[0].steps[pair[1]], default=None)

    def _wanted(self) -> list[int]:
        """The most important first. The latest wait, in case the next step is a spike."""
        places: list[tuple[int, Curve, int]] = []  # how far from trouble, and where on which curve
        if bad := self._first_bad():
            places += [(n, bad[0], bad[1] - n) for n in range(AROUND + 1)]
        if worst := self._worst():
            curve, spike = worst
            places += [(abs(n), curve, spike.peak + n) for n in range(-AROUND, AROUND + 1)]
            places += [(1 + n, curve, spike.onset - n) for n in range(2)]
        for curve in self._spikes:
            if self._latest - curve.steps[-1] < 100:  # and so it is still being minimized
                places += [(1 + n, curve, len(curve.steps) - 1 - n) for n in range(AROUND)]
        places.sort(key=lambda place: place[0])
        return [curve.steps[at] for _, curve, at in places if 0 <= at < len(curve.steps)]

    def draw(self, chart: Chart) -> Drawing:
        stops = sorted(self._stops(), key=lambda stop: stop.step)
        order = list(dict.fromkeys([*self._wanted(), *self.keeper.kept]))
        return draw_travel(
            replace(chart, kept=list(self.keeper.kept)), stops, order, self.summary()
        )

    def _landmarks(self) -> dict[int, str]:
        found = {}
        if worst := self._worst():
            curve, spike = worst
            losses = curve.losses
            if spike.is_remarkable or _stands_out(losses, spike.peak) or _towers(losses, spike):
                found[curve.steps[spike.peak]] = tr("Spike")
        if bad := self._first_bad():
            curve, place = bad
            found[curve.steps[place]] = tr("First {value}", value=number_text(curve.losses[place]))
        return found

    def _stops(self) -> Iterator[Stop]:
        layers, landmarks, kept = Layers(), self._landmarks(), self.keeper.kept
        spikes = {step for step, name in landmarks.items() if name == tr("Spike")}
        for curve in self._spikes:
            ordinary: tuple[int, float] | None = None  # the latest step in which nothing leapt
            began = 0  # a step just before the spike, in which an op has leapt
            for place, (step, loss) in enumerate(zip(curve.steps, curve.losses)):
                if (recording := kept.get(step)) is None:
                    continue
                culprit, story = None, ""
                if ordinary:
                    rise = _rise(curve.losses, place, ordinary[1], step in landmarks)
                    # A bad batch may cost little itself, but wreck the weights for the next step.
                    ahead = curve.steps[place + 1 : place + 1 + AROUND]
                    leads_up = not spikes.isdisjoint(ahead)
                    rise = max(rise, 10**4) if leads_up else rise  # so an op must grow tenfold
                    culprit = find_culprit(recording.events, kept[ordinary[0]].events, rise)
                    story = _in_words(culprit, ordinary[0]) if culprit else ""
                    if culprit and leads_up and not began:
                        began, landmarks[step] = step, landmarks.get(step, tr("Before it"))
                if began and step in spikes:
                    earlier = tr("The problem began earlier, at step {step:,}.", step=began)
                    story = sentences(story, earlier)
                if math.isfinite(loss) and not (culprit and culprit.event.phase == "forward"):
                    ordinary = step, loss
                values = layer_values(recording.events, layers)
                yield Stop(
                    step,
                    f"{curve.name} = {number_text(loss)}",
                    {name: (v.weights, v.activations, v.gradients) for name, v in values.items()},
                    partial(
                        draw_scenes, recording.scenes, recording.cut, explains=step in landmarks
                    ),
                    landmarks.get(step, ""),
                    story,
                    culprit.place if culprit and culprit.place < MOST_STEPS else None,
                )


def _stands_out(losses: Sequence[float], place: int) -> bool:
    """The first few losses cannot say what is usual, so it has to stand out from them all."""
    earlier = [abs(x) for x in losses[max(0, place - REMEMBERED) : place] if math.isfinite(x)]
    usual = median(earlier) if len(earlier) >= 5 else max(earlier, default=math.inf)
    return losses[place] >= LEAP * usual


def _towers(losses: Sequence[float], spike: Spike) -> bool:
    earlier = losses[max(0, spike.onset - REMEMBERED) : spike.onset]
    return len(earlier) >= 20 and spike.height > TOWER * max(map(abs, earlier))


def _rise(losses: Sequence[float], place: int, ordinary: float, is_landmark: bool) -> float:
    """How many times the `ordinary` loss this one is, or 1 if that may be noise."""
    loss = losses[place]
    if not math.isfinite(loss):
        return math.inf
    has_leapt = is_landmark or (loss >= LEAP * ordinary and _stands_out(losses, place))
    return loss / ordinary if has_leapt and ordinary > 0 else 1


def _in_words(culprit: Culprit, ordinary: int) -> str:
    _, event, result, given = culprit
    if math.isfinite(result.now):
        first = translatable(
            "{op}, on line {line}, is the first op with a spike: its result reaches {now}, "
            "against {before} at step {step:,}."
        )
    else:
        first = translatable("{op}, on line {line}, is the first op to give {now}.")
    now, before = number_text(result.now, 3), number_text(result.before, 3)
    words = tr(first, op=event.op, line=event.line, now=now, before=before, step=ordinary)
    if given is None:
        return words
    if math.isfinite(given.now):
        but = translatable(
            "But {name} already reaches {now}, against {before}, so look at {cause}."
        )
    else:
        but = translatable("But {name} already has {now} in it, so look at {cause}.")
    is_weight = given.tensor.role == "parameter"
    cause = tr("an earlier update") if is_weight else tr("what this step was given")
    name = given.tensor.label or tr("its input")
    now, before = number_text(given.now, 3), number_text(given.before, 3)
    return sentences(words, tr(but, name=name, now=now, before=before, cause=cause))
