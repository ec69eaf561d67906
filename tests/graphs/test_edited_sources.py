"""A trace follows the code that is running, whatever has become of its source."""

import importlib
import linecache
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell

import teachflow as flow
from teachflow.dialects import mindspore as ms
from teachflow.dialects import tensorflow as tf

BRANCHES = "def f(x):\n    if x > 0:\n        return x + 1\n    return x - 1\n"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield tmp_path / "edited.py"
    sys.modules.pop("edited", None)


def imported(file, source):
    file.write_text(source)
    importlib.invalidate_caches()
    return importlib.import_module("edited")


class Calling(ms.nn.Cell):
    def __init__(self, f):
        super().__init__()
        self.f = f

    def construct(self, x):
        return self.f(x)


def in_graph_mode(f):
    ms.set_context(mode=ms.GRAPH_MODE)
    return Calling(f)(ms.Tensor(1.0))


@pytest.fixture(
    params=[
        lambda f: tf.function(f)(tf.constant(1.0)),
        lambda f: tf.function(lambda x: f(x))(tf.constant(1.0)),
        lambda f: ms.jit(f)(ms.Tensor(1.0)),
        in_graph_mode,
    ],
    ids=["tf.function", "helper", "jit", "graph mode"],
)
def at_one(request):
    return lambda f: float(request.param(f))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def f(x):\n    return x + 1\n", "def f(x):\n    return x + 9\n"),
        ("def f(x):\n    return 3 - x\n", "def f(x):\n    return x - 3\n"),
        ("f = lambda x: x + 1\n", "f = lambda x: x * 1\n"),
        ("def f(x):\n    return (lambda: x + 1)()\n", "def f(x):\n    return (lambda: x + 9)()\n"),
        ("def f(x):\n    return x + 1\n", "def f(x:\n"),
    ],
)
def test_an_edit_after_the_import_changes_nothing(file, at_one, before, after):
    module = imported(file, before)
    file.write_text(after)
    assert at_one(module.f) == 2


def test_an_edited_function_that_branches_on_a_tensor_is_refused(file, at_one):
    module = imported(file, BRANCHES)
    file.write_text(BRANCHES.replace("1", "9"))
    with pytest.raises(flow.TeachflowError, match="source of f is missing or was edited"):
        at_one(module.f)


def test_a_function_that_only_moved_is_still_rewritten(file, at_one):
    module = imported(file, BRANCHES)
    file.write_text("import math\n\n\n" + BRANCHES)
    assert at_one(module.f) == 2


def test_a_reloaded_module_is_read_again(file, at_one):
    module = imported(file, BRANCHES)
    assert at_one(module.f) == 2
    file.write_text(BRANCHES.replace("1", "100"))
    assert at_one(importlib.reload(module).f) == 101


def test_a_cell_whose_name_was_used_again(at_one, monkeypatch):
    names = {}
    exec(compile("def f(x):\n    return x + 1\n", "<cell 1>", "exec"), names)
    later = ["def f(x):\n", "    return x + 9\n"]
    monkeypatch.setitem(linecache.cache, "<cell 1>", (0, None, later, "<cell 1>"))
    assert at_one(names["f"]) == 2


def test_a_notebook_cell_with_imports_and_magics_is_rewritten(at_one, monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell replaces it
    shell = InteractiveShell()
    shell.run_cell("from __future__ import annotations").raise_error()
    cell = "import math\n%pwd\n" + BRANCHES.replace("+ 1", "+ math.cos(0)")
    shell.run_cell(cell).raise_error()
    assert at_one(shell.user_ns["f"]) == 2
