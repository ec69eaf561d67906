"""Write `names.md`, the table of each dialect's names: `uv run python docs/names.py`."""

import pkgutil
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

PAGE = Path(__file__).with_name("names.md")
PREFIX = "teachflow.dialects."

OPENING = """\
# Supported names

Every name that each dialect has. Any other is refused, and the message says whether the real
framework has it. In a notebook, `name?` shows the arguments. Each dialect's page has its limits.

`uv run python docs/names.py` writes this page from the code, and a test fails while it is stale.
"""

# A module belongs to the dialect with the longest matching start.
DIALECTS = {
    "[Paddle Fluid](fluid.md)": ["paddle"],
    "[Paddle v2](paddle_v2.md)": ["paddle.v2", "paddle.trainer_config_helpers"],
    "[TensorFlow](tensorflow.md)": ["tensorflow"],
    "[MindSpore](mindspore.md)": ["mindspore"],
}
# The classes that are used mostly through their methods.
CLASSES = [
    "paddle.v2.parameters.Parameters",
    "paddle.v2.trainer.SGD",
    "tensorflow.GradientTape",
    "tensorflow.TensorArray",
    "tensorflow.data.Dataset",
    "mindspore.Tensor",
    "mindspore.nn.Cell",
    "mindspore.dataset.Dataset",
    "mindspore.train.Model",
]


def page() -> str:
    tables = {title: ["| In | Names |", "| --- | --- |"] for title in DIALECTS}
    for owner, names in sorted(rows()):
        tables[dialect_of(owner)].append(f"| `{owner}` | {names} |")
    sections = [f"## {title}\n\n" + "\n".join(lines) + "\n" for title, lines in tables.items()]
    return "\n".join([OPENING, *sections])


def rows() -> Iterator[tuple[str, str]]:
    modules = {name: contents(module) for name, module in published().items()}
    for name, things in modules.items():
        if things and not repeats_a_parent(name, modules):
            yield name, listed(things)
    for name in CLASSES:
        kind = pkgutil.resolve_name(PREFIX + name)
        members = set(dir(kind)) - set(dir(tuple) if issubclass(kind, tuple) else [])
        yield name, listed(member for member in members if not member.startswith("_"))


def published() -> dict[str, ModuleType]:
    """The modules that programs import. `publish` has given each of them a `__getattr__`."""
    found = pkgutil.walk_packages(import_module("teachflow.dialects").__path__, PREFIX)
    modules = [import_module(info.name) for info in found if "._" not in info.name]
    return {m.__name__.removeprefix(PREFIX): m for m in modules if "__getattr__" in vars(m)}


def contents(module: ModuleType) -> dict[str, object]:
    things = {name: getattr(module, name) for name in module.__all__}
    return {name: thing for name, thing in things.items() if not isinstance(thing, ModuleType)}


def repeats_a_parent(name: str, modules: dict[str, dict[str, object]]) -> bool:
    """As `mindspore.nn.optim` does, whose names are all in `mindspore.nn`."""
    parent = modules.get(name.rpartition(".")[0], {})
    return all(key in parent and parent[key] is thing for key, thing in modules[name].items())


def dialect_of(name: str) -> str:
    starts = {start: title for title, starts in DIALECTS.items() for start in starts}
    return starts[max((start for start in starts if name.startswith(start)), key=len)]


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in sorted(names, key=lambda name: (name.lower(), name)))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
