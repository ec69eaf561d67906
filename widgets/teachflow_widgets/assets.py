"""Reads the views' styles and scripts from the files in `static/`."""

import re
from functools import cache
from importlib.resources import files

_CLASS = re.compile(r"tf-[\w-]+")


@cache
def read(*names: str) -> str:
    """The files, joined. Every output embeds them, so comment lines and indentation stay behind."""
    folder = files("teachflow_widgets") / "static"
    source = "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
    return re.sub(r"(?m)^\s*(//.*\n|/\*[\s\S]*?\*/\n?)?", "", source)


def style(*names: str) -> str:
    """The style that every view has, and then the stylesheets among these files."""
    return read(*_only(".css", "theme.css", "picture.css", "view.css", *names))


def script(*names: str) -> str:
    return read(*_only(".js", *names))


def picture_style(svg: str) -> str:
    """The rules that this picture uses, in the light theme, spelt out for any SVG reader."""
    used = {"tf-picture", "tf-paper", *_CLASS.findall(svg)}
    return "".join(rule for needs, rule in _picture_rules() if any(map(used.issuperset, needs)))


def light_theme() -> dict[str, str]:
    """The value of each CSS variable, such as `--tf-forward`."""
    return dict(re.findall(r"(--tf-[\w-]+): (?:light-dark\()?(#\w+|[^;]+)", read("theme.css")))


@cache
def _picture_rules() -> list[tuple[list[list[str]], str]]:
    """Each rule, after the classes that each of its selectors needs."""
    light = light_theme()
    css = re.sub(r"var\((--tf-[\w-]+)\)", lambda use: light[use[1]], read("picture.css"))
    rules = re.finditer(r"(\.[^{]+)\{[^}]*\}", css)
    return [([_CLASS.findall(one) for one in rule[1].split(",")], rule[0]) for rule in rules]


def _only(suffix: str, *names: str) -> list[str]:
    return [name for name in dict.fromkeys(names) if name.endswith(suffix)]
