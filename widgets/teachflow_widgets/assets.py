"""Where do the views get their styles and scripts? From the files in `static/`."""

import re
from functools import cache
from importlib.resources import files


@cache
def read(*names: str) -> str:
    """The files, joined. Every output embeds them, so comment lines and indentation stay behind."""
    folder = files("teachflow_widgets") / "static"
    source = "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
    return re.sub(r"(?m)^\s*(//.*\n|/\*[\s\S]*?\*/\n?)?", "", source)


def page_style() -> str:
    """The style for views inside a page, where colours follow the page's theme."""
    return read(
        "theme.css",
        "picture.css",
        "view.css",
        "graph.css",
        "stepper.css",
        "workings.css",
        "pipeline.css",
        "words.css",
        "boxes.css",
    )


@cache
def picture_style() -> str:
    """The style for a picture on its own: the light theme, spelt out for any SVG reader."""
    light = dict(re.findall(r"(--tf-[\w-]+): (?:light-dark\()?(#\w+|[^;]+)", read("theme.css")))
    return re.sub(r"var\((--tf-[\w-]+)\)", lambda use: light[use[1]], read("picture.css"))
