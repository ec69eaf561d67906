"""Puts the attention view together, as controls and as a still picture."""

import math
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from teachflow_widgets import walk
from teachflow_widgets.attention import model
from teachflow_widgets.attention.board import Board, label, shade
from teachflow_widgets.attention.labels import PARTS, bare
from teachflow_widgets.attention.model import Attention, Guess, Words
from teachflow_widgets.attention.overview import draw_overview
from teachflow_widgets.attention.packing import MASKED, fates, packed_layer, shown
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, moved, rect, shorten, tag, text, text_width
from teachflow_widgets.prose import note_width, sentences
from teachflow_widgets.translation import ntr, ptr, tr, translatable
from teachflow_widgets.words.wording import percent

FILES = (
    *walk.FILES, "cues.css", "cues.js", "attention.css",
    "attention_data.js", "attention_board.js", "attention_sums.js", "attention.js",
)  # fmt: skip


def draw_attention(
    layers: Sequence[Attention],
    words: Sequence[Sequence[Words]],
    guesses: Sequence[Sequence[Guess]],
) -> Drawing:
    """`words` is by layer and sample, and `guesses`, which may be empty, by sample and word."""
    heads = sum(layer.weights.shape[1] for layer in layers)
    summary = tr(
        "Attention: {layers}, {heads} in all, {queries} × {keys} weights in the first",
        layers=ntr("{n} layer", "{n} layers", len(layers)),
        heads=ntr("{n} head", "{n} heads", heads),
        queries=layers[0].weights.shape[2],
        keys=layers[0].weights.shape[3],
    )
    count, samples, with_vectors, notes = _what_fits(layers)
    layers = layers[:count]
    boards = {each: Board(each) for layer in words[:count] for each in layer[:samples]}
    if any(PARTS[0] in word for each in boards for word in each.keys):
        notes.append(tr("A raised number marks a token that holds only part of a character."))
    overviews = [
        draw_overview([shown(x.weights, samples)[min(n, len(x.weights) - 1)] for x in layers])
        for n in range(samples if heads > 1 else 0)
    ]
    options = [tag("option", str(number)) for number in range(samples)]
    picker = tag("label", tr("Sample"), tag("select", *options, name="sample"), class_="tf-sampler")
    top = [_heads_pane(overviews) if overviews else "", _guesses_pane() if guesses else ""]
    canvas = tag(
        "div",
        *(board.picture().svg(tr("Weights, by query and key")) for board in boards.values()),
        class_="tf-canvas tf-board",
        tabindex=0,
        role="application",
        aria_label=tr("Weights. The arrow keys choose one."),
    )
    controls = walk.frame(
        tr("Attention"),
        "tf-attention",
        walk.toolbar(len(words[0][0].queries), picker * (samples > 1)),
        walk.STORY,
        tag("div", *top, class_="tf-above") * any(top),
        tag("div", canvas, class_="tf-boards"),
        tag(
            "div",
            _key().svg(ptr("of a picture", "Key")),
            tag("span", _phrases()["hint"]),
            class_="tf-legend-row",
        ),
        tag("div", class_="tf-steps", aria_label=tr("The arithmetic of one weight"), role="group"),
        note=sentences(*notes),
    )
    data = {
        "layers": [
            packed_layer(layer, samples, with_vectors)
            | {"name": shorten(layer.name, 48), "altered": layer.altered}
            | {"boards": [list(boards).index(each) for each in labels[:samples]]}
            for layer, labels in zip(layers, words)
        ],
        "boards": [board.geometry() for board in boards.values()],
        "guesses": [[guess._asdict() for guess in sample] for sample in guesses[:samples]],
        "phrases": _phrases() | ({"title": tr("Attention")} if heads == 1 else {}),
    }
    weights, hidden = shown(layers[0].weights, 1)[0, 0], fates(layers[0], 1)[0, 0] == MASKED
    above = [*overviews[:1], *(_still_guess(sample[-1], words[0][0]) for sample in guesses[:1])]
    still = _stacked(above, boards[words[0][0]].picture(weights, hidden), notes)
    return Drawing(summary, still, controls, FILES, data)


def _what_fits(layers: Sequence[Attention]) -> tuple[int, int, bool, list[str]]:
    """How many layers and samples, whether with their vectors, and what is then left out."""
    sizes = np.cumsum([shown(layer.weights, 1).size for layer in layers[: model.MOST_LAYERS]])
    count = max(int((sizes <= model.MOST_WEIGHTS).sum()), 1)
    batch = max(len(layer.weights) for layer in layers[:count])
    matches = [layer.match for layer in layers[:count] if layer.match]
    features = sum(match.queries[0].size + match.keys[0].size for match in matches)
    room = min(model.MOST_WEIGHTS // sizes[count - 1], model.MOST_FEATURES // max(features, 1))
    samples = int(np.clip(room, 1, min(batch, model.MOST_SAMPLES)))
    longest = max(max(layer.weights.shape[2:]) for layer in layers[:count])
    limits = [
        (translatable("Only the first {shown} of {all} layers are drawn."), count, len(layers)),
        (translatable("Only the first {shown} of {all} samples are drawn."), samples, batch),
        (
            translatable("Only the first {shown} of {all} words are drawn."),
            model.MOST_WORDS,
            longest,
        ),
    ]
    notes = [tr(note, shown=most, all=whole) for note, most, whole in limits if most < whole]
    if features > model.MOST_FEATURES:
        notes.append(tr("The page has no room for the queries and keys, only for their products."))
    return count, samples, features <= model.MOST_FEATURES, notes


def _phrases() -> dict[str, str]:
    """All the words that the scripts write."""
    return {
        "title": tr("Layer {layer}, head {head}"),
        "story": tr("“{query}” gives most weight to “{key}”: {weight}."),
        "even": tr("“{query}” gives {count} words the same weight: {weight}."),
        "blind": tr("“{query}” is masked everywhere, so all its weights are 0."),
        "broken": tr("The weights of “{query}” are NaN."),
        "hint": tr("Point at a weight to see its calculation. Click to keep it."),
        "shares": tr("weights of “{query}”"),
        "next": tr("Likeliest after “{query}”"),
        "others": tr("all other words"),
        "said": tr("This word really came next"),
        "query": tr("query"),
        "key": ptr("in attention", "key"),
        "numbers": tr("{count} numbers"),
        "dot": tr("query · key"),
        "more": ptr("terms of a sum", "{count} more"),
        "scale": ptr("in attention", "scale"),
        "unscaled": tr("The dot product is not scaled."),
        "mask": tr("mask"),
        "kept": tr("This key is not masked, so the score stays {score}"),
        "masked": tr("This key is masked, so the score becomes {score}"),
        "changed": tr("A bias or a mask changes the score by {change}, to {score}"),
        "score": tr("score"),
        "unknown": tr("Not found to be a scaled dot product. The model computed {score}"),
        "softmax": tr("softmax"),
        "shifted": tr("With {top} taken from every score:"),
        "nowhere": tr("Every score is −∞, which gives"),
        "weight": tr("weight"),
        "unexplained": tr("Its row adds up to {total}, and is not one softmax of known scores."),
        "axis": tr("Check the axis of the softmax."),
        "altered": tr(
            "Dropout or a mask changed these weights before they were applied to the values."
        ),
    }


def _heads_pane(overviews: Sequence[Picture]) -> Markup:
    pictures = [overview.svg(tr("Every head")) for overview in overviews]
    name = tr("Heads. The arrow keys choose one.")
    return tag("div", *pictures, class_="tf-heads", tabindex=0, role="application", aria_label=name)


def _guesses_pane() -> Markup:
    slider = tag("input", type="range", name="temperature", min=0, max=2, step=0.1, value=1)
    return tag(
        "div",
        tag("div", class_="tf-next-title"),
        tag("div", class_="tf-next-words"),
        tag("label", tr("Temperature"), slider, tag("span", aria_hidden="true")),
        class_="tf-next",
    )


def _key() -> Picture:
    weights = [0, 0.05, 0.2, 0.5, 1]
    parts = [text(tr("weight"), 0, 11, "tf-note")]
    for x, weight in zip((44, 80, 134, 182, 230), weights):
        opacity = f"{shade(weight):.2f}"
        parts.append(tag("rect", x=x, y=1, width=12, height=12, class_="tf-solid", opacity=opacity))
        parts.append(text(str(weight), x + 16, 11, "tf-type"))
    parts += [tag("path", d="M268,7h0", class_="tf-masked"), text(tr("masked"), 278, 11, "tf-note")]
    return Picture(tag("g", *parts, class_="tf-forward"), 330, 14)


def _still_guess(guess: Guess, words: Words) -> Picture:
    heading = tr("Likeliest after “{query}”", query=bare(words.queries[-1]))
    parts = [text(heading, 0, 10, "tf-note")]
    total = guess.totals[model.TEMPERATURES.index(1)]
    left = max(text_width(word, 13) for word in guess.words) + 10
    for y, word, logit in zip(range(18, 999, 21), guess.words, guess.logits):
        chance = math.exp(logit) / total
        parts += [
            label(word, 0, y + 14),
            rect(left, y + 5, max(80 * chance, 1), 10, "tf-solid", 2),
            text(percent(chance), left + 80 * chance + 6, y + 14, "tf-type"),
        ]
    return Picture(tag("g", *parts, class_="tf-forward"), left + 120, 18 + 21 * len(guess.words))


def _stacked(above: Sequence[Picture], board: Picture, notes: Sequence[str]) -> Picture:
    parts, x, y = [], 14.0, 0.0
    for picture in above:
        parts.append(moved(x, 14, picture.elements))
        x, y = x + picture.width + 28, max(y, picture.height + 14)
    parts += [moved(0, y, board.elements), moved(14, y + board.height + 4, _key().elements)]
    y += board.height + 22
    for note in notes:
        y += 16
        parts.append(text(note, 14, y, "tf-note"))
    width = max(x, board.width, 360, *(28 + note_width(note, 6.1) for note in notes))
    return Picture(join(parts), width, y + 12)
