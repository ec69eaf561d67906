"""Draws one element: a coloured, numbered chip, or a frame around a batch of them."""

from collections.abc import Sequence

from markupsafe import Markup

from teachflow_widgets.markup import join, moved, rect, tag, text, text_width
from teachflow_widgets.pipeline.model import Chip, Item, Sample
from teachflow_widgets.pixels import thumbnail

# Light enough for dark digits and strong enough for thin threads, on a light or a dark page.
COLOURS = (
    "#f58f86", "#f7b155", "#e2d04a", "#8fd06a", "#4ccbb0",
    "#62bdf0", "#96a1f7", "#cb98f0", "#f297c8", "#c2a98c",
)  # fmt: skip
DIGITS = "#1c2430"
BAND, WORDS, PICTURE = 20, 16, 40  # the heights of a chip's number, and of what is below that
PADDING, GAP, DOTS, PAUSE = 3, 4, 16, 14


def colour(sample: Sample) -> str:
    return COLOURS[sample.number % len(COLOURS)]


def chip_width(chip: Chip) -> float:
    face = PICTURE + 4 if chip.picture is not None else text_width(chip.words, 10) + 6
    return max(_band_width(chip.samples), face)


def chip_height(chip: Chip) -> float:
    return BAND + (PICTURE + 2 if chip.picture is not None else WORDS if chip.words else 0)


def offsets(item: Item) -> list[float]:
    """Where each of the item's chips starts, and last the item's whole width."""
    if item.batch_size is None:
        return [0, chip_width(item.chips[0])]
    edges: list[float] = [PADDING]
    for chip in item.chips:
        edges.append(edges[-1] + chip_width(chip) + 2)
    edges[-1] += PADDING - 2 + (text_width(_rest(item), 10) + 6 if _rest(item) else 0)
    return edges


def starts(items: Sequence[Item]) -> list[float]:
    """Where each item of a row starts, and last the row's width. Dots stand for those left out."""
    edges, x, expected = [], 0.0, 0
    for item in items:
        x += DOTS if item.position > expected else PAUSE * item.starts_again
        edges.append(x)
        x, expected = x + offsets(item)[-1] + GAP, item.position + 1
    return [*edges, x]


def draw_item(item: Item) -> Markup:
    *edges, width = offsets(item)
    parts = [moved(x, 0, _draw_chip(chip)) for x, chip in zip(edges, item.chips)]
    if item.batch_size is not None:
        height = max(map(chip_height, item.chips))
        frame = rect(0, -PADDING, width, height + 2 * PADDING, "tf-bundle", radius=8)
        parts = [frame, *parts, text(_rest(item), width - 6, height / 2 + 3.5, "tf-type", "end")]
    return join(parts)


def token_width(item: Item) -> float:
    return _band_width(_stripes(item)) + 2 * PADDING * (item.batch_size is not None)


def draw_token(item: Item, width: float) -> Markup:
    """An item in small, as it waits inside a stage."""
    samples = _stripes(item)
    if item.batch_size is None:
        return _draw_band(samples, width)
    frame = rect(0, -2, width, BAND + 4, "tf-bundle", radius=7)
    return frame + moved(PADDING, 0, _draw_band(samples, width - 2 * PADDING))


def _stripes(item: Item) -> list[Sample]:
    return [sample for chip in item.chips for sample in chip.samples][:3]


def _rest(item: Item) -> str:
    hidden = (item.batch_size or 0) - len(item.chips)
    return f"+{hidden:,}" if hidden > 0 else ""


def _band_width(samples: Sequence[Sample]) -> float:
    return max(22, len(samples) * max(text_width(sample.label, 11) + 7 for sample in samples))


def _draw_chip(chip: Chip) -> Markup:
    width, height = chip_width(chip), chip_height(chip)
    band = _draw_band(chip.samples, width)
    if height == BAND:
        return band
    card = tag(
        "rect",
        x=0.5, y=0.5, width=width - 1, height=height - 1, rx=5,
        class_="tf-paper", stroke=colour(chip.samples[0]),
    )  # fmt: skip
    if chip.picture is None:
        face = text(chip.words, width / 2, BAND + 11, "tf-label", "middle")
    else:
        face = moved((width - PICTURE) / 2, BAND, thumbnail(chip.picture, PICTURE))
    return tag("g", card, face, data_samples=" ".join(s.label for s in chip.samples)) + band


def _draw_band(samples: Sequence[Sample], width: float) -> Markup:
    """The samples' numbers on their colours, side by side in one rounded shape."""
    each, parts = width / len(samples), []
    for number, sample in enumerate(samples):
        a, b = 5 * (number == 0), 5 * (number == len(samples) - 1)  # the left and right radius
        outline = f"M{a} 0H{each - b:.1f}q{b} 0 {b} {b}V{BAND - b}q0 {b} -{b} {b}"
        outline += f"H{a}q-{a} 0 -{a} -{a}V{a}q0 -{a} {a} -{a}z"
        label = tag("text", sample.label, x=each / 2, y=14, fill=DIGITS, class_="tf-digits")
        shape = tag("path", d=outline, fill=colour(sample))
        parts.append(moved(number * each, 0, shape, label, data_samples=sample.label))
    return join(parts)
