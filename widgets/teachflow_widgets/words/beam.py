"""Draws a beam search as a tree that grows to the right, by one column for each word.

A path is known by its words, so its parent is the path with one word less.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from markupsafe import Markup

from teachflow_widgets import walk
from teachflow_widgets.drawing import Drawing, Picture
from teachflow_widgets.markup import join, moved, rect, tag, text, text_width
from teachflow_widgets.prose import listed, note_width, sentences
from teachflow_widgets.translation import ntr, ptr, tr, translatable
from teachflow_widgets.words.wording import WORD_SIZE, brief, line, percent, word_width

FILES = (*walk.FILES, "words.css", "cues.css", "cues.js", "columns.js", "beam.js")
Words = tuple[str, ...]
Fate = Literal["kept", "finished", "dropped"]

MOST: dict[Fate, int] = {"kept": 8, "finished": 4, "dropped": 6}  # in one column
COUNTS = {
    "kept": translatable("{count} kept"),
    "finished": translatable("{count} finished"),
    "dropped": translatable("{count} dropped"),
}
MOST_WORDS, MOST_LISTED, MOST_GIVEN = 40, 8, 12
BOX, ROW, FAMILY_GAP, COLUMN_GAP, MARGIN, TOP = 22, 25, 7, 36, 16, 36


class Path(NamedTuple):
    words: Words  # after the prefix
    score: float
    fate: Fate


class Frame(NamedTuple):
    """What one press of the button shows."""

    column: int  # the last that has grown, from 1
    heading: str
    story: str
    lit: Sequence[Path]
    listed: Sequence[Path]


class Spot(NamedTuple):
    """Where a path's last word is drawn."""

    number: int
    x: float
    y: float  # of its middle
    width: float
    score: float


def draw_beam(
    prefix: Words, beam_size: int, steps: Sequence[Sequence[Path]], results: Sequence[Path]
) -> Drawing:
    """`steps` has every path that each step tried. All lists have their best path first."""
    best = _ancestors(results[:1])
    columns = _shown(steps[:MOST_WORDS], best)
    tree, spots = _tree(prefix, columns, steps, _ancestors(results), best)
    given = "… " * (len(prefix) > MOST_GIVEN) + line(prefix[-MOST_GIVEN:])
    summary = ntr(
        "Beam search from “{prefix}” with a beam of {size}: {n} step. Best: {best}",
        "Beam search from “{prefix}” with a beam of {size}: {n} steps. Best: {best}",
        len(steps),
        prefix=given,
        size=beam_size,
        best=line(results[0].words),
    )
    note = tr("The tree shows the first {count} words.", count=MOST_WORDS)
    note *= len(steps) > MOST_WORDS
    key = _key()
    controls = walk.frame(
        tr("Beam search"),
        "tf-words",
        walk.toolbar(2 * len(columns) + 1),
        walk.STORY,
        tag("div", tag("div", tree.svg(summary), class_="tf-canvas"), class_="tf-beside"),
        tag(
            "div",
            key.svg(ptr("of a picture", "Key")),
            tag("div", class_="tf-paths"),
            class_="tf-below",
        ),
        note=note,
    )
    frames = [
        {
            "column": frame.column,
            "story": (frame.heading, frame.story),
            "lit": [spots[words].number for words in _ancestors(frame.lit) if words in spots],
            "paths": [(p.fate, _score(p.score), line(p.words)) for p in _listed(frame.listed)],
            "unlisted": len(frame.listed) - len(_listed(frame.listed)),
        }
        for frame in _frames(beam_size, steps, results)
    ]
    data = {"prefix": given, "frames": frames}
    still = _still(tree, key, given, results, note)
    return Drawing(summary, still, controls, FILES, data)


def _frames(
    beam_size: int, steps: Sequence[Sequence[Path]], results: Sequence[Path]
) -> Iterator[Frame]:
    """Two for each word, and one for the result."""
    beam = [Path((), 0.0, "kept")]
    finished: list[Path] = []
    for column, tried in enumerate(steps[:MOST_WORDS], 1):
        story = _extending(beam_size, is_first=column == 1)
        yield Frame(
            column, ptr("in a beam search", "Extend"), story, [*tried, *finished], beam + finished
        )

        beam = [path for path in tried if path.fate == "kept"]
        finished += [path for path in tried if path.fate == "finished"]
        finished = sorted(finished, key=lambda path: -path.score)[:beam_size]
        fates = Counter(path.fate for path in tried)
        counts = listed(tr(COUNTS[fate], count=fates[fate]) for fate in MOST if fates[fate])
        story = ptr("how many paths met each fate", "{counts}.", counts=counts)
        if fates["dropped"] and beam:
            worst = tr(
                "The worst score to stay in the beam is {score}.", score=_score(beam[-1].score)
            )
            story = sentences(story, worst)
        elif fates["dropped"]:
            reason = tr("Scores only fall, so none of the others could exceed the finished paths.")
            story = sentences(story, reason)
        yield Frame(
            column, ptr("in a beam search", "Choose"), story, beam + finished, beam + finished
        )
    story = tr("The best path that the search found is filled in.")
    if any(path.fate == "kept" for path in results):
        cut = ntr(
            "Paths without <e> were cut off after {n} word.",
            "Paths without <e> were cut off after {n} words.",
            len(steps),
        )
        story = sentences(story, cut)
    yield Frame(min(len(steps), MOST_WORDS), tr("Result"), story, results, results)


def _extending(beam_size: int, is_first: bool) -> str:
    if is_first:
        tried = ntr(
            "Try the likeliest word after the prefix.",
            "Try the likeliest {n} words after the prefix.",
            beam_size,
        )
    else:
        tried = ntr(
            "Try the likeliest word after each kept path.",
            "Try the likeliest {n} words after each kept path.",
            beam_size,
        )
    return sentences(tried, tr("Each adds its ln p to the score."))


def _listed(paths: Sequence[Path]) -> list[Path]:
    """The first few of each fate, so that a wide beam does not crowd out the finished."""
    seen: Counter[Fate] = Counter()
    first = []
    for path in paths:
        seen[path.fate] += 1
        if seen[path.fate] <= MOST_LISTED:
            first.append(path)
    return first


def _ancestors(paths: Iterable[Path]) -> dict[Words, None]:
    """The paths and all that lead to them: a set that keeps its order."""
    return dict.fromkeys(p.words[:end] for p in paths for end in range(1, len(p.words) + 1))


def _shown(steps: Sequence[Sequence[Path]], best: dict[Words, None]) -> list[list[Path]]:
    """What there is room for, in the order of the parents, so that no two branches cross."""
    columns: list[list[Path]] = []
    rows: dict[Words, int] = {(): 0}
    for tried in steps:
        column, room = [], dict(MOST)
        for path in tried:
            if path.words[:-1] in rows and (room[path.fate] > 0 or path.words in best):
                room[path.fate] -= 1
                column.append(path)
        column.sort(key=lambda path: rows[path.words[:-1]])
        rows = {path.words: row for row, path in enumerate(column)}
        columns.append(column)
    return columns


def _tree(
    prefix: Words,
    columns: list[list[Path]],
    steps: Sequence[Sequence[Path]],
    lit: dict[Words, None],
    best: dict[Words, None],
) -> tuple[Picture, dict[Words, Spot]]:
    root, offsets = _root(prefix), [_offsets(column) for column in columns]
    tallest = max(root.height, *(2 * ys[-1] + BOX for ys in offsets if ys))
    middle = TOP + tallest / 2
    spots: dict[Words, Spot] = {(): Spot(0, MARGIN, middle, root.width, 0.0)}
    parts = [moved(MARGIN, middle - root.height / 2, root.elements, class_="tf-input")]
    parts.append(text(tr("prefix"), MARGIN, 22, "tf-note"))
    x = MARGIN + root.width + COLUMN_GAP
    for number, (column, ys, tried) in enumerate(zip(columns, offsets, steps), 1):
        width = max((_box_width(path) for path in column), default=80)
        twigs = []
        for path, y in zip(column, ys):
            spot = spots[path.words] = Spot(len(spots), x, middle + y, width, path.score)
            marks = " tf-lit" * (path.words in lit) + " tf-best" * (path.words in best)
            twigs.append(_twig(path, spot, spots[path.words[:-1]], marks))
        if left_out := len(tried) - len(column):
            below = middle + max(ys, default=0) + BOX + 4
            more = ptr("paths", "and {count:,} more", count=left_out)
            twigs.append(text(more, x + width / 2, below, "tf-note", "middle"))
        heading = tr("word {number}", number=number)
        parts += [text(heading, x, 22, "tf-note"), tag("g", *twigs, data_column=number)]
        x += width + COLUMN_GAP
    return Picture(join(parts), x - COLUMN_GAP + MARGIN, TOP + tallest + 26), spots


def _offsets(column: list[Path]) -> list[float]:
    """How far below the middle each path stands. Those with one parent stand closer together."""
    ys = [0.0] * bool(column)
    for above, path in pairwise(column):
        ys.append(ys[-1] + ROW + FAMILY_GAP * (above.words[:-1] != path.words[:-1]))
    return [y - ys[-1] / 2 for y in ys]


def _root(prefix: Words) -> Picture:
    lines = [""]
    for word in map(brief, prefix):
        if lines[-1] and text_width(f"{lines[-1]} {word}", WORD_SIZE) > 124:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    lines = lines if len(lines) <= 6 else ["…", *lines[-5:]]
    width, height = 20 + max(text_width(words, WORD_SIZE) for words in lines), 10 + 18 * len(lines)
    written = [text(words, 10, 18.5 + 18 * row, "tf-word") for row, words in enumerate(lines)]
    return Picture(rect(0, 0, width, height, "tf-box", 6) + join(written), width, height)


def _twig(path: Path, spot: Spot, parent: Spot, marks: str) -> Markup:
    """One path's last word, with the branch that leads to it."""
    start, bend = parent.x + parent.width, spot.x - COLUMN_GAP / 2
    curve = (
        f"M{start:.1f},{parent.y}C{bend:.1f},{parent.y} {bend:.1f},{spot.y} {spot.x:.1f},{spot.y}"
    )
    chance = path.score - parent.score
    tip = tr(
        "{before} so far, and {score} for this word ({chance})",
        before=_score(parent.score),
        score=_score(chance),
        chance=percent(math.exp(chance)),
    )
    label = text(brief(path.words[-1]), 9, 15.5, "tf-word")
    label += text(_score(path.score), spot.width - 8, 15, "tf-score", "end")
    return tag(
        "g",
        tag("title", f"{line(path.words)}\n{tip}"),
        tag("path", d=curve, class_="tf-line"),
        moved(spot.x, spot.y - BOX / 2, _box(path.fate, spot.width, BOX), label),
        class_=f"tf-twig tf-{path.fate}{marks}",
        data_twig=spot.number,
    )


def _box(fate: Fate, width: float, height: float) -> Markup:
    return rect(0, 0, width, height, "tf-box", height / 2 if fate == "finished" else 4)


def _box_width(path: Path) -> float:
    return word_width(path.words[-1]) + text_width(_score(path.score), 10) + 25


def _score(score: float) -> str:
    return f"{score:.2f}".replace("-", "−")


def _key() -> Picture:
    parts, x = [], 1.0
    names = [ptr("a path", "kept"), ptr("a path", "finished"), ptr("a path", "dropped")]
    for fate, name in zip(MOST, names):
        box = _box(fate, 20, 12) + text(name, 26, 10, "tf-note")
        parts.append(moved(x, 2, box, class_=f"tf-{fate} tf-lit"))
        x += 40 + note_width(name, 6)
    parts.append(text(tr("A score is ln p of the whole path."), x + 4, 12, "tf-note"))
    return Picture(join(parts), x + 196, 16)


def _still(tree: Picture, key: Picture, given: str, results: Sequence[Path], note: str) -> Picture:
    parts = [tree.elements, moved(MARGIN, tree.height + 2, key.elements)]
    y, width = tree.height + 22, max(tree.width, key.width + 2 * MARGIN)
    for path in results[:MOST_LISTED]:
        y += 20
        sentence = f"{given} {line(path.words[:MOST_WORDS])}"
        sentence += " …" * (len(path.words) > MOST_WORDS)
        parts.append(
            text(_score(path.score), MARGIN + 50, y, f"tf-number tf-tinted tf-{path.fate}", "end")
        )
        parts.append(text(sentence, MARGIN + 62, y, "tf-word"))
        width = max(width, 2 * MARGIN + 62 + text_width(sentence, WORD_SIZE))
    if len(results) > MOST_LISTED:
        best = tr("The best {shown} of {all:,} results.", shown=MOST_LISTED, all=len(results))
        note = f"{best} {note}"
    if note:
        y += 22
        parts.append(text(note, MARGIN, y, "tf-note"))
    return Picture(join(parts), width, y + MARGIN)
