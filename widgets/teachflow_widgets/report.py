"""The page about a script that has run: its graph, its first step and its loss curve."""

from collections.abc import Sequence
from dataclasses import dataclass

from teachflow_widgets.drawing import Drawing, page
from teachflow_widgets.markup import tag
from teachflow_widgets.translation import tr


@dataclass(frozen=True)
class Section:
    heading: str
    explanation: str
    drawing: Drawing


def report_page(title: str, sections: Sequence[Section], outcome: str, failed: bool) -> str:
    content = [tag("h1", title), tag("p", tr("A teachflow report"))]
    content.append(tag("pre", outcome, role="alert") if failed else tag("p", outcome))
    for section in sections:
        content += [tag("h2", section.heading), tag("p", section.explanation)]
        content.append(section.drawing.inline())
    files = [name for section in sections for name in section.drawing.files]
    return page(tr("{title}: teachflow report", title=title), files, *content)
