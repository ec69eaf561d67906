"""What stands around a graph: buttons to zoom and save it, and a panel for the open group."""

from markupsafe import Markup

from teachflow_widgets.markup import tag
from teachflow_widgets.translation import ptr, tr, translatable

# The scripts define exploreGraph(root, data).
FILES = ("controls.css", "graph.css", "scrolling.js", "zoom.js", "saving.js", "groups.js")
ZOOMS = {  # what each button does, its key, and its icon
    translatable("Zoom out"): ("−", "M3.5 8h9"),
    translatable("Zoom in"): ("+", "M3.5 8h9M8 3.5v9"),
    translatable("Fit"): ("0", "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10"),
}


def controls(overview: Markup, has_groups: bool) -> Markup:
    hint = tag("span", tr("Click a box marked + to open it.") * has_groups, class_="tf-hint")
    parts = [_sheet(tr("Graph"), overview, hint)]
    if has_groups:
        heading = tag(
            "span",
            tag("nav"),
            tag("select", aria_label=ptr("one of a repeated block", "Copy")),
            class_="tf-crumbs",
        )
        close = _button(translatable("Close"), "Esc", "M4 4l8 8M12 4l-8 8")
        parts.append(
            _sheet(
                ptr("the one that is open", "Open group"),
                Markup(),
                heading,
                close,
                " tf-opened tf-hidden",
            )
        )
    return tag("div", *parts, class_="tf-graph")


def _sheet(label: str, picture: Markup, before: str, after: str = "", style: str = "") -> Markup:
    zooms = [_button(action, key, icon) for action, (key, icon) in ZOOMS.items()]
    saves = [
        tag(
            "button",
            form,
            type="button",
            data_save=form.lower(),
            aria_label=tr("Save as {format}", format=form),
        )
        for form in ("SVG", "PNG")
    ]
    return tag(
        "div",
        tag("div", before, *zooms, tag("span", tr("Save")), *saves, after, class_="tf-tools"),
        tag("div", picture, class_="tf-window", tabindex=0),
        class_=f"tf-sheet{style}",
        role="group",
        aria_label=label,
    )


def _button(action: str, key: str, icon: str) -> Markup:
    picture = tag("svg", tag("path", d=icon), viewBox="0 0 16 16", aria_hidden="true")
    name = tr(action)
    title = tr("{action} ({key})", action=name, key=key)
    return tag("button", picture, type="button", data_does=action, aria_label=name, title=title)
