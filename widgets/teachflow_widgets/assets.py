"""Reads the views' styles and scripts from the files in `static/`."""

import json
import re
from functools import cache
from importlib.resources import files

from teachflow_widgets import fonts
from teachflow_widgets.translation import ptr, tr

_CLASS = re.compile(r"tf-[\w-]+")
_LITERAL = r'"(?:[^"\\\n]|\\.)*"'
# A script's words, as tr("Play") or ptr("a context", "Play"). The catalog is made with this too.
MESSAGE = re.compile(rf"\b(?:tr\(|ptr\((?P<context>{_LITERAL}),)\s*(?P<text>{_LITERAL})")


@cache
def read(*names: str) -> str:
    """The files, joined. Every output embeds them, so comment lines and indentation stay behind."""
    folder = files("teachflow_widgets") / "static"
    source = "\n".join((folder / name).read_text(encoding="utf-8") for name in names)
    return re.sub(r"(?m)^\s*(//.*\n|/\*[\s\S]*?\*/\n?)?", "", source)


def style(*names: str) -> str:
    """The style that every view has, and then the stylesheets among these files."""
    css = read(*_only(".css", "theme.css", "picture.css", "view.css", *names))
    if "playground.css" in names:  # only a style can still speak when the kernel has gone
        words = tr("The kernel has restarted. To play again, run the notebook down to this cell.")
        words = re.sub(r'["\\<\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", words)
        css += f'.tf-playground {{ --tf-restarted: "{words}"; }}{fonts.rule(words)}'
    return css


def script(*names: str) -> str:
    """The scripts among these files, with their words in the current language, which they keep."""
    return MESSAGE.sub(_translated, read(*_only(".js", "translation.js", *names)))


def quoted(value: object) -> str:
    """As JavaScript. With no "<" left in it, it cannot close the script that it sits in."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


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


def _translated(call: re.Match[str]) -> str:
    text = json.loads(call["text"])
    words = ptr(json.loads(call["context"]), text) if call["context"] else tr(text)
    return f"tr({quoted(words)}"


def _only(suffix: str, *names: str) -> list[str]:
    return [name for name in dict.fromkeys(names) if name.endswith(suffix)]
