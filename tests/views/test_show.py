import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import teachflow as flow
from teachflow.watching.steps import steps


def words(thing):
    picture = ElementTree.fromstring(flow.show(thing).drawing.svg())
    return [text.text for text in picture.findall(".//{*}text")]


def test_a_program_draws_itself(fit):
    output = fit.program._repr_mimebundle_()
    assert output["text/plain"] == "Graph of ops: 4 forward, 5 backward, 1 update"
    assert set(output) == {"text/plain", "text/html", "image/png"}
    assert {"matmul", "matmul_grad", "w@GRAD", "[?, 1] float32", "□ ^ 2"} <= set(words(fit.program))


def test_save_writes_each_format(fit, tmp_path):
    view = flow.show(fit.program)
    for name in ("图 1.html", "graph.svg", "graph.PNG"):
        view.save(tmp_path / name)
    assert "matmul_grad" in (tmp_path / "图 1.html").read_text(encoding="utf-8")
    width = int(ElementTree.parse(tmp_path / "graph.svg").getroot().get("width"))
    assert Image.open(tmp_path / "graph.PNG").width == 2 * width


@pytest.mark.parametrize(("name", "fix"), [("graph.pdf", ".svg"), ("absent/graph.svg", "folder")])
def test_a_bad_path_is_refused(fit, tmp_path, name, fix):
    with pytest.raises(flow.TeachflowError, match=f"Fix: .*{fix}"):
        flow.show(fit.program).save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("thing", [None, {"a": 1}, "text", np.array(["a"]), flow.Program])
def test_what_cannot_be_drawn_is_refused(thing):
    with pytest.raises(flow.TeachflowError):
        flow.show(thing)


def test_tensors_parameters_and_arrays_get_cards(fit):
    assert words(fit.w) == ["w", "[1, 1] float32 · CPUPlace", "0"]
    assert words(fit.x) == ["x", "[?, 1] float32", "It has a value only while its Program runs."]
    assert words(np.array([7, 9])) == ["array", "[2] int64", "7 to 9, mean 8", "7", "9"]


def test_a_dialect_object_describes_itself(fit):
    class Wrapper:
        def _describe_(self):
            return fit.program

    assert words(Wrapper()) == words(fit.program)


def test_empty_things_say_so():
    assert words(flow.Program()) == ["no ops"]
    assert "Nothing ran" in repr(flow.show(flow.record()))


def test_branches_are_titled_and_their_tape_is_left_out():
    with flow.Program() as program:
        x = flow.input("x", [1])
        flow.cond(x < 0, lambda: -x, lambda: x * 2)
    assert {"cond", "if true", "if false", "negative"} <= set(words(program))
    assert "list of tensors" not in words(program)


@pytest.mark.parametrize("seed", range(10))
def test_a_random_graph_with_second_derivatives_has_every_op_drawn(seed):
    random = np.random.default_rng(seed)

    def tangle(x):
        values = [x, flow.Parameter(1.0, name="w")]
        for _ in range(8):
            a, b = (values[i] for i in random.integers(len(values), size=2))
            values.append([a * b, a + b, flow.ops.tanh(a)][random.integers(3)])
        return values[-1] * values[-2] * values[1] * x

    with flow.Program() as program:
        flow.optimizers.Adam(0.1).minimize(flow.grad(tangle)(flow.input("x", [])) ** 2)
    drawing = flow.show(program).drawing
    copies = [copy for group in drawing.data["groups"] for copy in group["copies"]]
    pictures = [drawing.svg(), *(drawing.data["pictures"][copy["picture"]] for copy in copies)]
    plain_ops = re.findall(r'class="tf-op tf-\w+"', "".join(pictures))
    assert len(plain_ops) == len(steps(program.nodes))


def test_graphviz_and_resvg_load_only_when_a_picture_needs_them(tmp_path):
    script = """
import sys
import teachflow as flow
import teachflow.notebook.magics

def loaded():
    print(*sorted({"pygraphviz", "resvg_py"} & set(sys.modules)), sep="+")

with flow.Program() as program:
    flow.input("x", [2]) * 2
flow.live, flow.playground, flow.show([1.0]), loaded()
view = flow.show(program)
loaded()
view.save("graph.png")
loaded()
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=tmp_path)
    assert printed.splitlines() == ["", "pygraphviz", "pygraphviz+resvg_py"]
