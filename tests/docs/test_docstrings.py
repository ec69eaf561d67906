"""Each example in a docstring runs, with the names of its own module, and prints what it shows."""

import ast
import doctest
import textwrap
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["teachflow", "kernels/teachflow_kernels", "widgets/teachflow_widgets"]
SOURCES = {
    ".".join(path.relative_to(package.parent).with_suffix("").parts): path.read_text("utf-8")
    for package in (ROOT / name for name in PACKAGES)
    for path in sorted(package.rglob("*.py"))
}


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if ">>> " in source])
def test_the_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if "export_onnx(" in SOURCES[name]:
        pytest.importorskip("onnxruntime")
    module = import_module(name.removesuffix(".__init__"))
    # teachflow tells the user's code from its own by the module's name.
    failed, attempted = doctest.testmod(module, extraglobs={"__name__": "__main__"})
    assert attempted and not failed


def is_code(paragraph):
    try:
        statements = ast.parse(textwrap.dedent(paragraph))
    except SyntaxError:
        return False
    return any(isinstance(node, ast.Call) for node in ast.walk(statements))


def test_no_example_escapes_by_lacking_its_prompt():
    unprompted = [
        f"{name}: {paragraph}"
        for name, source in SOURCES.items()
        for paragraph in (ast.get_docstring(ast.parse(source)) or "").split("\n\n")[1:]
        if is_code(paragraph)
    ]
    assert not unprompted, "Write these with `>>>`, so that they run:\n" + "\n".join(unprompted)
