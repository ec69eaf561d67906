"""The frame and the toolbar that the views with steps share, and that `static/walk.js` works."""

from markupsafe import Markup

from teachflow_widgets.markup import tag
from teachflow_widgets.translation import ptr, tr, translatable

FILES = ("controls.css", "walk.css", "element.js", "player.js", "walk.js")
BUTTONS = {  # for each name: what it does, its key, and its icon
    "first": (translatable("First step"), "Home", "M4 3v10M12 3L7 8l5 5"),
    "previous": (translatable("Previous step"), "←", "M10.5 3l-5 5 5 5"),
    "next": (translatable("Next step"), "→", "M5.5 3l5 5-5 5"),
    "last": (translatable("Last step"), "End", "M12 3v10M4 3l5 5-5 5"),
}
STORY = tag("div", class_="tf-story", aria_live="polite")  # the line that tells the step


def frame(name: str, style: str, *parts: Markup, note: str = "") -> Markup:
    return tag(
        "div",
        *parts,
        tag("div", note, class_="tf-footnote") if note else "",
        class_=f"tf-walk {style}",
        tabindex=0,
        role="group",
        aria_label=name,
    )


def toolbar(count: int, after: str = "") -> Markup:
    play = tag("button", tr("Play"), type="button", name="play", title=tr("Play or pause (Space)"))
    buttons = [
        tag(
            "button",
            tag("svg", tag("path", d=icon), viewBox="0 0 16 16", aria_hidden="true"),
            type="button",
            name=name,
            aria_label=tr(action),
            title=tr("{action} ({key})", action=tr(action), key=key),
        )
        for name, (action, key, icon) in BUTTONS.items()
    ]
    slider = tag(
        "input", type="range", min=1, max=count, value=1, aria_label=ptr("a slider", "Step")
    )
    label = tag("label", tag("span", class_="tf-position"), slider)
    return tag("div", play, *buttons, label, after, class_="tf-toolbar")
