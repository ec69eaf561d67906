"""What a recording keeps when an exception or an interrupt ends it."""

import contextlib

import numpy as np
import pytest

import teachflow as flow
from teachflow.core.watch import Observer
from teachflow.dialects import tensorflow as tf
from teachflow.views.report import report


def last_step(data):
    step = data["steps"][-1]
    return step, [data["tables"][number]["name"] for number in step["inputs"]]


class Interrupter(Observer):
    def ran(self, node, inputs, outputs):
        if node.op.name == "subtract":
            raise KeyboardInterrupt


@pytest.mark.parametrize("tensor", [flow.Tensor, tf.constant])
@pytest.mark.parametrize("max_ops", [1, 100])
def test_the_op_that_failed_is_the_last_step(tensor, max_ops):
    two, three = tensor([1.0, 2.0]), tensor([1.0, 2.0, 3.0])
    with pytest.raises(flow.TeachflowError), flow.record(max_ops) as recording:
        two * 2, three * 2
        two + three
    assert {event.op for event in recording.events} == {"multiply"}
    drawing = flow.show(recording).drawing
    step, inputs = last_step(drawing.data)
    assert (step["name"], inputs, step["outputs"]) == ("add", ["two", "three"], [])
    assert "do not broadcast" in step["error"]
    assert ("and the one that failed" in drawing.summary) == (max_ops == 1)
    assert f"data-op='{step['op']}'" in drawing.svg()


def test_in_a_loop_it_is_the_op_in_the_body_and_its_turn():
    with flow.Program() as program:
        rows = flow.Tensor([1.0, 2.0], name="rows")
        flow.while_loop(lambda i, x: i < 5, lambda i, x: [i + 1, flow.ops.take(rows, i)], [0, 0.0])
    with pytest.raises(IndexError), flow.record() as recording:
        flow.Executor().run(program)
    step, _ = last_step(flow.show(recording).drawing.data)
    assert (step["name"], step["context"]) == ("take", ["iteration 3"])
    assert recording.failure.event.inputs[1].value == 2


@pytest.mark.parametrize("recorded_first", [False, True])
def test_an_interrupt_marks_its_op_once(fit, recorded_first):
    recording = flow.record()
    first, second = (recording, Interrupter())[:: 1 if recorded_first else -1]
    with pytest.raises(KeyboardInterrupt), first, second:
        fit.train()
    steps = flow.show(recording).drawing.data["steps"]
    assert [(s["name"], s["error"]) for s in steps] == [
        ("matmul", ""),
        ("subtract", "KeyboardInterrupt"),
    ]


def test_check_numerics_marks_the_op_that_it_refuses():
    with pytest.raises(flow.TeachflowError), flow.record() as recording, flow.check_numerics():
        flow.ops.log(flow.Tensor([1.0]) - 2)
    step, inputs = last_step(flow.show(recording).drawing.data)
    assert (step["name"], inputs) == ("log", ["subtract_0"]) and "NaN" in step["error"]


def test_an_error_that_was_caught_is_not_blamed_for_a_later_one():
    x = flow.Tensor([[1.0, 2.0]])
    with pytest.raises(KeyError), flow.record() as recording:
        with contextlib.suppress(flow.TeachflowError):
            x @ x
        x + 1
        raise KeyError("oops")
    drawing = flow.show(recording).drawing
    assert [step["error"] for step in drawing.data["steps"]] == [""]
    assert "stopped between ops. KeyError: 'oops'" in drawing.summary


def test_a_report_shows_a_failure_long_after_the_first_training_step(fit, tmp_path, stepper_data):
    with pytest.raises(flow.TeachflowError), report(tmp_path / "report.html"):
        fit.train(600)  # more ops than a recording has room for
        flow.Executor().run(fit.program, {"x": fit.xs, "y": np.ones((3, 1), "float32")})
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    step, inputs = last_step(stepper_data(page, 1))
    assert "Where it stopped" in page and len(stepper_data(page)["steps"]) == 10
    assert (step["name"], inputs) == ("subtract", ["prediction", "y"])
