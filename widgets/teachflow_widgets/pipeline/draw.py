"""Puts stages, lanes, sentences and controls together into a pipeline to step through."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from teachflow_widgets import walk
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, moved, rect, shorten, tag, text
from teachflow_widgets.pipeline import chips, words
from teachflow_widgets.pipeline.lanes import Lanes, Tray
from teachflow_widgets.pipeline.model import Stage
from teachflow_widgets.prose import note_width, sentences, wrapped
from teachflow_widgets.translation import tr, translatable

MARGIN, BOX_WIDTH, BOX_HEIGHT, RAIL = 16, 222, 40, 10
KEY = translatable("Each box is one sample, numbered by its place in the source.")
FILES = (*walk.FILES, "pipeline.css", "pipeline.js")


def draw_pipeline(stages: Sequence[Stage], note: str = "") -> Drawing:
    """`stages` has each stage after its inputs. `note` says what was left out, or went wrong."""
    steps = _steps(stages)
    picture = _picture(stages, [step.pop("time") for step in steps])
    results = " ".join(map(words.labels, stages[-1].items))
    summary = tr("Pipeline: {stages}.", stages=" → ".join(stage.title for stage in stages))
    summary = sentences(summary, results and tr("Samples out: {samples}.", samples=results), note)
    if not steps:
        return Drawing(summary, _with_note(picture, note or tr("It yields nothing.")))

    controls = walk.frame(
        tr("Pipeline"),
        "tf-pipeline",
        walk.toolbar(len(steps), _sample_picker(stages)),
        walk.STORY,
        tag("div", picture.svg(summary), class_="tf-canvas"),
        note=note,
    )
    return Drawing(summary, _with_note(picture, note), controls, FILES, {"steps": steps})


def _steps(stages: Sequence[Stage]) -> list[dict[str, Any]]:
    """One step each time that a drawn element comes out of a stage, or is dropped by the next."""
    events = []
    for stage in stages:
        after = next((later for later in stages if stage in later.inputs), None)
        for item in stage.items:
            events.append((item.came, stage, words.came_out(item, stage, after), item.value))
            if after and item.dropped and item.left:
                events.append((item.left, after, words.dropped(item, after), item.value))
    return [
        {
            "time": time,
            "stage": stages.index(stage),
            "title": stage.title,
            "sentence": sentence,
            "value": tr("value: {value}", value=value),
            "held": [words.fullness(one, time) for one in stages if one.capacity],
        }
        for time, stage, sentence, value in sorted(events, key=lambda event: event[0])
    ]


def _picture(stages: Sequence[Stage], times: Sequence[int]) -> Picture:
    lanes, parts = Lanes(times), []
    # An input that is not the stage just above comes down a rail on the left.
    far = [a for n, b in enumerate(stages) for a in b.inputs if a is not stages[n - 1]]
    x, y = MARGIN + RAIL * len(far), float(MARGIN)
    lane_x = right = x + BOX_WIDTH + 22.0
    if times:
        parts.append(text(tr(KEY), lane_x, y + 24, "tf-note"))
        right += note_width(tr(KEY), 5.6)
    ends: dict[Stage, tuple[float, float]] = {}  # the bottom of its box, and of its lane
    for number, stage in enumerate(stages):
        tray = Tray(stage, BOX_WIDTH - 20)
        height = BOX_HEIGHT + tray.height
        held = words.fullness(stage, times[-1] if times else 0)
        parts.append(moved(x, y, _box(stage, height, held), class_="tf-stage", data_stage=number))
        lanes.add_tray(tray, x + 10, y + BOX_HEIGHT)
        for before in stage.inputs:
            rail = x - RAIL * (len(far) - far.index(before)) if before in far else None
            parts.append(_arrow(x, *ends[before], y, rail))

        y += height
        room = _lane_height(stage)
        top = y + 10 + max(0, 6 * len(stage.element) - 14)
        for line, part in enumerate(stage.element):
            middle = y + 24 + 12 * line - (6 if len(stage.element) > 1 else 0)
            parts.append(text(shorten(part, 34), x + 28, middle, "tf-label"))
        right = max(right, lanes.add_lane(stage, lane_x, top, _has_epochs(stage)))
        ends[stage] = (y, y + room)
        y += room
    parts += [
        _arrow(x, *ends[stages[-1]], y, None),
        text(tr("your loop"), x + 2, y + 14, "tf-note"),
    ]
    layers = join([*parts, *lanes.threads, *lanes.fixed, *lanes.items])
    return Picture(layers, right + MARGIN, y + 14 + MARGIN)


def _lane_height(stage: Stage) -> float:
    drawn = [chip for item in stage.items for chip in item.chips]
    tallest = max(map(chips.chip_height, drawn), default=chips.BAND)
    return max(tallest + 20 + 6 * _has_epochs(stage), 12 * len(stage.element) + 18)


def _has_epochs(stage: Stage) -> bool:
    return stage.action == "repeat" or any(map(_has_epochs, stage.inputs))


def _box(stage: Stage, height: float, held: str) -> Markup:
    parts = [
        tag("title", stage.title),
        rect(0, 0, BOX_WIDTH, height, "tf-box", radius=8 if stage.inputs else 18),
        text(shorten(stage.title, 28), 10, 17, "tf-name"),
        text(words.purpose(stage), 10, 32, "tf-note"),
    ]
    if stage.capacity:
        parts.append(text(held, BOX_WIDTH - 10, 32, "tf-type tf-held", "end"))
    return tag("g", *parts, class_="tf-forward" if stage.inputs else "tf-input")


def _arrow(x: float, start: float, lane_end: float, end: float, rail: float | None) -> Markup:
    if rail is None:
        line, head = f"M{x + 18} {start}V{end - 6}", f"M{x + 14} {end - 7}h8l-4 7z"
    else:
        line = f"M{x + 18} {start}V{lane_end - 10}H{rail}V{end + 20}H{x - 6}"
        head = f"M{x - 7} {end + 16}v8l7-4z"
    return tag("path", d=line, class_="tf-line") + tag("path", d=head, class_="tf-head")


def _with_note(picture: Picture, note: str) -> Picture:
    """A still picture has no footnote, so the note goes into it."""
    width = max(picture.width, 520) if note else picture.width
    lines = wrapped(note, int((width - 2 * MARGIN) / 6.2))
    written = [text(s, MARGIN, picture.height + 6 + 15 * n, "tf-note") for n, s in enumerate(lines)]
    return Picture(picture.elements + join(written), width, picture.height + 17 * len(lines))


def _sample_picker(stages: Sequence[Stage]) -> Markup:
    drawn = (chip for stage in stages for item in stage.items for chip in item.chips)
    samples = sorted({sample for chip in drawn for sample in chip.samples})
    options = [
        tag("option", tr("Follow sample {label}", label=s.label), value=s.label) for s in samples
    ]
    everything = tag("option", tr("All samples"), value="")
    return tag("select", everything, *options, aria_label=tr("Follow a sample"))
