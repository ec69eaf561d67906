"""The extension in a real kernel, seen through the outputs that a notebook would store."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from teachflow.notebook._reruns import NOTICE


@pytest.fixture(scope="module")
def run():
    notebook = nbformat.v4.new_notebook()
    client = NotebookClient(
        notebook, kernel_name="python3", allow_errors=True, coalesce_streams=True
    )

    def run(source):
        cell = nbformat.v4.new_code_cell(source)
        notebook.cells.append(cell)
        client.execute_cell(cell, len(notebook.cells) - 1)
        return cell

    with client.setup_kernel():
        assert run("%load_ext teachflow").outputs == []
        assert run("%load_ext teachflow").outputs == []  # a first cell, run again
        run("%reload_ext teachflow")
        assert run((Path(__file__).parents[1] / "support/line_fit.py").read_text()).outputs == []
        yield run


def kinds(cell):
    return [output.output_type for output in cell.outputs]


def traceback(output):
    return re.sub(r"\x1b\[[\d;]*m", "", "\n".join(output.traceback))


@pytest.mark.parametrize("above", ["%%step\n", "\n%%step\n\n\n", "%%live\n%%step\n# note\n"])
def test_step_keeps_the_line_numbers_and_the_last_value(run, stepper_data, above):
    cell = run(above + "a = flow.Tensor([1.0])\nfloat(a + 2)")
    data = stepper_data(cell.outputs[-2].data["text/html"])
    [step], [listing] = data["steps"], data["listings"]
    assert step["line"] == above.count("\n") + 2
    assert dict(listing["lines"])[step["line"]] == "float(a + 2)"
    assert listing["label"] == f"Cell In[{cell.execution_count}]"
    assert cell.outputs[-1].data["text/plain"] == "3.0"


@pytest.mark.parametrize("magic", ["%%step\n", "%%live\n%%step\n"])
def test_a_stored_cell_output_has_only_the_statements_that_ran_ops(run, magic):
    cell = run(magic + "%env KEY=(secret\nkey = 'secret'; a = flow.Tensor([1.0]) + 2  # secret")
    html = cell.outputs[-1].data["text/html"]
    assert "a = flow.Tensor([1.0]) + 2" in html and "secret" not in html


def test_names_outlive_the_magic_and_a_semicolon_silences_it(run):
    assert kinds(run("%%step\nkept = train()\nkept;")) == ["display_data"]
    assert run("len(kept)").outputs[0].data["text/plain"] == "1"


@pytest.mark.parametrize(("magic", "summary"), [("step", "Stepper"), ("live", "Loss curve")])
def test_the_view_stays_after_an_exception(run, magic, summary):
    view, error = run(f"%%{magic}\ntrain()\n1 / 0").outputs
    assert view.data["text/plain"].startswith(summary) and "image/png" in view.data
    assert "----> 3 1 / 0" in traceback(error) and "magics.py" not in traceback(error)


def test_live_leaves_a_lasting_picture_and_the_prints(run):
    curve, printed = run("%%live\ntrain(5)\nprint('done')").outputs
    assert set(curve.data) == {"text/plain", "text/html", "image/png"}
    assert "5 steps" in curve.data["text/html"] and printed.text == "done\n"


@pytest.mark.parametrize("above", ["# plain\n", "%%step\n"])
def test_a_shape_error_is_short_and_drawn(run, above):
    source = "def f(a):\n    return a @ a\nf(flow.Tensor([[1.0, 2.0]], name='a'))"
    *steppers, error, picture = run(above + source).outputs
    assert len(steppers) == above.count("%%step")
    lines = traceback(error).splitlines()
    assert error.ename == "ShapeError" and len(lines) <= 8
    assert "line 4:  f(flow" in lines[0] and "line 3:  return a @ a" in traceback(error)
    assert ".py" not in traceback(error)
    assert picture.data["text/plain"] == "Shapes: a [1, 2], a [1, 2]"


def test_a_refusal_fails_its_cell(run):
    nested = run("get_ipython().run_cell('flow.show(None)').success")
    assert nested.outputs[-1].data["text/plain"] == "False"


def test_code_on_the_magic_line_is_refused(run):
    [error] = run("%%step train()\npass").outputs
    assert "Put the code on the lines below" in error.evalue


def test_only_adding_to_the_same_program_again_gets_the_notice(run):
    fresh, more = "with flow.Program() as p:\n    flow.input('x', [1]) * 2", "with p:\n    w + 1"
    assert [run(source).outputs for source in (fresh, fresh, more)] == [[], [], []]
    assert [output.text for output in run(more).outputs] == [NOTICE + "\n"]
    assert run(fresh).outputs == run(more).outputs == []


def test_a_function_in_a_cell_is_rewritten_and_keeps_its_lines(run, stepper_data):
    source = "%%step\nimport tensorflow as tf\n@tf.function\ndef fold(x):\n    if x < 0:\n"
    cell = run(source + "        x = -x\n    return x\nint(fold(tf.constant(-2)))")
    steps = stepper_data(cell.outputs[-2].data["text/html"])["steps"]
    assert {step["name"]: step["line"] for step in steps}["negative"] == 6
    assert cell.outputs[-1].data["text/plain"] == "2"
    run("def one_way(x):\n    if x < 0:\n        y = x\n    return y")
    [error] = run("tf.function(one_way)(tf.constant(1))").outputs
    assert re.search(r"At Cell In\[\d+\], line 4:  return y", traceback(error))


def test_the_notice_sends_the_student_back_to_the_start_of_the_network():
    assert "go back to the cell that starts the network" in " ".join(NOTICE.split())


@pytest.mark.parametrize("above", ["%%live\n", "%%step\n", "# plain\n"])
def test_an_interrupt_shows_only_the_students_lines(run, above):
    run(
        "import functools, signal\n"
        "class Stop(flow.core.watch.Observer):  # interrupts, with no Python frame of its own\n"
        "    run_started = staticmethod(functools.partial(signal.default_int_handler, 2))"
    )
    error = run(above + "with Stop():\n    train(5)").outputs[-1]
    lines = [line for line in traceback(error).splitlines() if not line.startswith("    ")]
    assert error.ename == "KeyboardInterrupt" and len(lines) == 3
    assert lines[0].endswith("line 3:  train(5)") and "flow.Executor().run(" in lines[2]
    assert ".py" not in traceback(error)


def test_long_error_lines_are_wrapped_between_words(run):
    [error] = run("raise flow.TeachflowError('wordy-word ' * 30, 'mend it ' * 30)").outputs
    assert max(map(len, traceback(error).splitlines())) <= 92
    assert traceback(error).split() == ["TeachflowError:", *error.evalue.split()]


def test_formatting_an_array_of_one_element_gets_a_fix_where_numpy_refuses(run):
    output = run("import numpy\n'%.1f' % numpy.ones(1)").outputs[-1]
    if output.output_type == "error":
        assert output.ename == "TypeError" and "loss.item()" in traceback(output)
    else:
        assert output.data["text/plain"] == "'1.0'"
    [other] = run("len(3)").outputs
    assert "has no len" in traceback(other) and "Fix" not in traceback(other)


def test_a_mode_that_one_cell_opens_holds_in_the_next(run):
    run("opened = flow.Program()\nopened.__enter__();")
    run("flow.input('x', [1]) * 2;")
    [count] = run("opened.__exit__(None, None, None)\nlen(opened.nodes) > 0").outputs
    assert count.data["text/plain"] == "True"


def test_a_line_is_known_by_its_cell_whatever_surrounds_it(run):
    defining = run("\n\n%env NAME=value\ndef refuse():\n    flow.show(None)\n\n\n")
    [error] = run("refuse()").outputs
    assert f"At Cell In[{defining.execution_count}], line " in traceback(error)


def test_a_magics_error_does_not_point_into_ipython(run):
    [error] = run("%%live colour=1\npass").outputs
    assert "no option" in error.evalue
    assert "  At " not in error.evalue
