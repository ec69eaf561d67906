"""What a student meets who reads the source, or asks a notebook about an op."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import IPython
import numpy as np
import pytest
from IPython.core.oinspect import Inspector

import teachflow as flow
from teachflow import ops
from teachflow.core.op import Op
from teachflow.core.tensor import OPS
from teachflow.dialects.paddle import fluid

PACKAGE = Path(flow.__file__).parent
CORE = PACKAGE / "core"
ARCHITECTURE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")


def opening(path):
    return ast.get_docstring(ast.parse(path.read_text(encoding="utf-8")))


def test_read_next_leads_through_the_main_files_in_the_order_of_its_contents():
    path, visited = CORE / "__init__.py", []
    while path.parent == CORE and visited.count(path.name) < 2:
        [following] = re.findall(r"Read `(\S+)` next\.", opening(path))
        path = (CORE / following).resolve()
        visited.append(path.name)
    assert path.is_file()
    main_files = opening(CORE / "__init__.py").partition("The others")[0]
    assert visited[:-1] == re.findall(r"^(\w+\.py) ", main_files, re.MULTILINE)


@pytest.mark.parametrize("folder", ["core", "graphs", "watching", "views", "notebook"])
def test_a_package_lists_its_files(folder):
    listed = re.findall(r"^(\w+\.py) ", opening(PACKAGE / folder / "__init__.py"), re.MULTILINE)
    assert {"__init__.py", *listed} == {path.name for path in (PACKAGE / folder).glob("*.py")}


@pytest.mark.parametrize("annotations", [False, True])
def test_no_import_circle_but_that_of_the_cores_annotations(annotations):
    graph = grimp.build_graph(
        "teachflow", exclude_type_checking_imports=not annotations, cache_dir=None
    )
    modules = {name for name in graph.modules if not (annotations and ".core." in name)}
    imports = {name: graph.find_modules_directly_imported_by(name) for name in modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 400  # a circle raises


def files_named_in(text):
    return set(re.findall(r"`((?!tests/)[\w/]+\.py)`", text))


def test_the_architecture_page_names_files_that_exist():
    named = files_named_in(ARCHITECTURE)
    assert len(named) > 20
    assert [name for name in named if not (PACKAGE / name).is_file()] == []


def test_the_run_of_the_architecture_page_goes_through_the_files_that_it_names():
    example = re.search(r"```python\n(.*?)```", ARCHITECTURE, re.DOTALL)[1]
    example = example.replace("teachflow.enable()\nimport paddle.fluid as fluid", "")
    building, _, running = example.strip().rpartition("\n")
    names, called, before = {"fluid": fluid}, set(), sys.getprofile()
    exec(building, names)
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code.co_filename))
    try:
        exec(running, names)
    finally:
        sys.setprofile(before)
    steps = ARCHITECTURE.partition("## The run")[2].partition("Two things")[0]
    assert len(files_named_in(steps)) > 5
    assert {str(PACKAGE / name) for name in files_named_in(steps)} <= called


def asked_about(thing):
    """What IPython prints for `thing??`."""
    plain = {"theme_name": "nocolor"} if IPython.version_info >= (9,) else {"scheme": "NoColor"}
    page = Inspector(**plain)._get_info(thing, detail_level=1)
    return page["text/plain"]


@pytest.mark.parametrize("name", sorted(set(ops.__all__)))
def test_two_question_marks_show_the_maths_of_every_public_op(name):
    shown = asked_about(getattr(ops, name))
    assert re.search(r"^ *out(\S*\[.*\])? = ", shown, re.MULTILINE)
    assert re.search(r"gradient( of .*| =.*|\.)", shown)
    assert "class Op" not in shown


def test_every_op_of_the_table_finds_its_source():
    for op in OPS.values():
        assert not re.search(r"<function|out = .*\{", op.getdoc()), op


@pytest.mark.parametrize(
    ("op", "lines"),
    [
        (ops.tanh, ["out = tanh(x)", "def tanh(x", "lambda g, out, x: g * (1 - square(out))"]),
        (ops.multiply, ["out = x · y", "return x * y", "y: g * y\n", "y: g * x"]),
        (ops.matmul, ["out = x @ y", "g @ matrix_transpose(right)"]),
        (ops.floor, ["gives its inputs no gradient"]),
        (OPS["sgd"], ["out = weight − rate · gradient", "There is no rule"]),
    ],
)
def test_an_op_shows_its_formula_kernel_and_gradient(op, lines):
    assert isinstance(op, Op)
    assert re.search(".*".join(map(re.escape, lines)), asked_about(op), re.DOTALL)


def test_a_students_op_shows_the_students_code():
    cube = flow.define_op("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2, formula="{0}³")
    for line in ["out = x³", "lambda x: x ** 3", "lambda g, out, x: g * 3 * x ** 2"]:
        assert line in asked_about(cube)
    bare = asked_about(flow.define_op("squash", np.tanh))
    assert "out = squash(x)" in bare and "<ufunc 'tanh'>" in bare and "There is no rule" in bare
