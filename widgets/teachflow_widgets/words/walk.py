"""What do the two views of words share? A toolbar, a line that tells the step, and word widths."""

from collections.abc import Sequence

from markupsafe import Markup

from teachflow_widgets.markup import shorten, tag, text_width
from teachflow_widgets.stepper import toolbar

WORD_SIZE = 13  # as in picture.css. Any smaller, and Chinese characters blur


def walk(name: str, steps: int, *panes: Markup, picker: str = "", note: str = "") -> Markup:
    return tag(
        "div",
        toolbar(steps, after=picker),
        tag("div", class_="tf-story", aria_live="polite"),
        *panes,
        tag("div", note, class_="tf-footnote") if note else "",
        class_="tf-stepper tf-in-forward tf-walk",
        tabindex=0,
        role="group",
        aria_label=name,
        data_lm_suppress_shortcuts="true",  # or JupyterLab would take the arrow keys
    )


def brief(word: str) -> str:
    return shorten(word, 17)


def word_width(word: str) -> float:
    return text_width(brief(word), WORD_SIZE)


def line(words: Sequence[str]) -> str:
    return " ".join(map(brief, words))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(probability: float) -> str:
    if probability < 0.0001:
        return "0%"
    return f"{probability:.0%}" if probability >= 0.0095 else f"{100 * probability:.1g}%"
