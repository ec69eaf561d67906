"""Write `api.md`, the API reference, from the docstrings: `uv run python docs/api.py`."""

import inspect
import re
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path
from typing import Any

import teachflow
from teachflow.core.autodiff import flat
from teachflow.core.op import Op

PAGE = Path(__file__).with_name("api.md")

OPENING = """\
# API reference

Every public name of `teachflow`. [The core](core.md) says how they fit together, and the dialects'
names are in [a table of their own](names.md). In a notebook, `name?` shows this text with the
types, and `name??` the source.

`uv run python docs/api.py` writes this page from the code, and a test fails while it is stale.
"""

SECTIONS = {
    "Tensors": ["Tensor", "Parameter"],
    "Programs": ["Program", "input", "Executor", "CPUPlace", "CUDAPlace", "cond", "while_loop"],
    "Tracing and the compiler": ["jit", "optimize", "python_code", "recompute"],
    "Gradients": ["grad", "value_and_grad", "gradients", "no_grad", "jvp"],
    "Gradients of your own": ["define_op", "check_gradient"],
    "Training": ["fit", "evaluate", "save_checkpoint", "load_checkpoint"],
    "Views": [
        "show",
        "record",
        "live",
        "check_numerics",
        "playground",
        "attention_maps",
        "profile",
        "show_passes",
    ],
    "Files": ["save", "load", "export_onnx"],
    "The session": ["seed", "reset", "enable", "set_language", "TeachflowError"],
}
# The public methods. A class's others serve teachflow itself.
METHODS = {
    "Tensor": [
        "numpy", "item", "tolist", "astype", "copy", "reshape", "flatten", "squeeze", "transpose",
        "swapaxes", "sum", "prod", "cumsum", "mean", "var", "std", "max", "min", "argmax", "argmin",
        "argsort", "any", "all", "clip", "round",
    ],
    "Parameter": ["assign", "numpy", "item"],
    "Program": ["clone", "find"],
    "Executor": ["run"],
    "optimizers.Optimizer": ["minimize", "apply"],
    "nn.Module": [
        "forward", "parameters", "named_parameters", "register_buffer", "state_dict",
        "load_state_dict", "train", "eval", "to",
    ],
    "data.Dataset": [
        "from_arrays", "from_generator", "from_csv", "from_picture_folder", "map", "filter",
        "shuffle", "batch", "take", "split", "to_arrays",
    ],
    "models.GPT": ["loss", "generate", "next_word", "without_head", "from_pretrained"],
    "text.Vocabulary": ["build", "encode", "decode", "save", "load"],
}  # fmt: skip
MODULES = {
    "nn": "The names, arguments and weights are those of `torch.nn`.",
    "nn.init": "Each changes a Parameter, and returns it.",
    "models": "Whole models, built from `nn`.",
    "optimizers": "Each has the options and the methods of `Optimizer`.",
    "schedules": "Pass one as an optimizer's `learning_rate`.",
    "callbacks": "Pass them to `fit`.",
    "ops": "In the formulas, *out* is the result and *g* is its gradient.",
    "data": "See [Data](data.md).",
    "datasets": 'All come with teachflow. `split` is `"train"` or `"test"`.',
    "text": "`next_word` is your model: from the ids so far to a probability for each word.",
    "parallel": "See [Several processes](parallel.md).",
}  # fmt: skip
TABLE = "| Name | What it is |\n| --- | --- |\n"


def page() -> str:
    contents = " · ".join(
        f"[{t}](#{re.sub('[.]', '', t.lower()).replace(' ', '-')})" for t in [*SECTIONS, *MODULES]
    )
    parts = [OPENING.rstrip(), contents]
    for title, names in SECTIONS.items():
        parts += [f"## {title}", *(part for name in names for part in entry(name))]
    for module, note in MODULES.items():
        names = [f"{module}.{name}" for name in find(module).__all__ if name != "init"]
        table = TABLE + "\n".join(row for name in names for row in rows(name))
        parts += [f"## {module}", note, table]
    return "\n\n".join(parts) + "\n"


def entry(name: str) -> Iterator[str]:
    yield f"### {name}"
    yield f"`{call(name)}`"
    for paragraph in paragraphs(name):
        is_example = paragraph.startswith(">>>")
        yield f"```pycon\n{paragraph}\n```" if is_example else prose(paragraph)
    if name in METHODS:
        yield TABLE + "\n".join(row(f"{name}.{method}") for method in METHODS[name])


def rows(name: str) -> list[str]:
    return [row(name), *(row(f"{name}.{method}") for method in METHODS.get(name, []))]


def row(name: str) -> str:
    lines = [line for p in paragraphs(name) if not p.startswith(">>>") for line in as_lines(p)]
    return "| `{}` | {} |".format(call(name), "<br>".join(lines).replace("|", r"\|"))


def as_lines(paragraph: str) -> list[str]:
    """Formulas keep their lines, and sentences are run together."""
    if not paragraph.startswith(("out = ", "out[", "out.", "    ")):
        return [" ".join(prose(paragraph).split())]
    return [f"*{' '.join(escaped(line).split())}*" for line in paragraph.splitlines()]


def find(name: str) -> Any:
    return attrgetter(name)(teachflow)


def parameters(thing: Any) -> list[inspect.Parameter]:
    found = inspect.signature(thing.kernel if isinstance(thing, Op) else thing).parameters
    return [p.replace(annotation=p.empty) for p in found.values() if p.name != "self"]


def call(name: str) -> str:
    if not callable(thing := find(name)):
        return name
    # A default that is an object would print its address.
    return name + re.sub("=<.*?>", "=...", str(inspect.Signature(parameters(thing))))


def paragraphs(name: str) -> list[str]:
    thing = find(name)
    if isinstance(thing, Op):
        arguments = [parameter.name for parameter in parameters(thing)]
        formula = thing.formula.format(*arguments) or f"{thing.name}({', '.join(arguments)})"
        return [f"out = {formula}", *(["It has no gradient."] if thing.gradient is flat else [])]
    if not callable(thing):
        return [", ".join(thing)]
    return (inspect.getdoc(thing) or "").split("\n\n")


def escaped(text: str) -> str:
    """Docstrings use no Markdown but `code`."""
    return re.sub(r"`[^`]*`|([*<])", lambda found: "\\" + found[1] if found[1] else found[0], text)


def prose(paragraph: str) -> str:
    """A hanging indent makes a list of a paragraph."""
    text = escaped(paragraph)
    if "\n    " not in text:
        return text
    return "\n".join(f"- {' '.join(item.split())}" for item in re.split(r"\n(?! )", text))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
