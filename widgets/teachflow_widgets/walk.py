"""The frame and the toolbar that the views with steps share, and that `static/walk.js` works."""

from markupsafe import Markup

from teachflow_widgets.markup import tag

FILES = ("controls.css", "walk.css", "element.js", "player.js", "walk.js")
BUTTONS = {  # what each does, its key, and its icon
    "First": ("Home", "M4 3v10M12 3L7 8l5 5"),
    "Previous": ("←", "M10.5 3l-5 5 5 5"),
    "Next": ("→", "M5.5 3l5 5-5 5"),
    "Last": ("End", "M12 3v10M4 3l5 5-5 5"),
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
    play = tag("button", "Play", type="button", name="play", title="Play or pause (Space)")
    buttons = [
        tag(
            "button",
            tag("svg", tag("path", d=icon), viewBox="0 0 16 16", aria_hidden="true"),
            type="button",
            name=action.lower(),
            aria_label=f"{action} step",
            title=f"{action} step ({key})",
        )
        for action, (key, icon) in BUTTONS.items()
    ]
    slider = tag("input", type="range", min=1, max=count, value=1, aria_label="Step")
    label = tag("label", tag("span", class_="tf-position"), slider)
    return tag("div", play, *buttons, label, after, class_="tf-toolbar")
