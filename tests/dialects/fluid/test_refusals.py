import importlib
import sys
from pathlib import Path

import numpy as np
import pytest

import teachflow as flow
from teachflow.dialects.paddle import fluid
from tests.conformance import run

MISTAKES = Path(run.__file__).parent / "fluid" / "mistakes.py"
flow.enable()
mistakes = run.load(MISTAKES)


@pytest.mark.parametrize("name", [name for name in mistakes if name.startswith("refuses_")])
def test_a_beginners_mistake_gets_a_short_answer_with_their_line_and_a_fix(name):
    with pytest.raises(flow.TeachflowError) as caught:
        mistakes[name]()
    text = str(caught.value)
    assert len(text.splitlines()) <= 7  # and one more for the name of the class
    assert "mistakes.py, line" in text
    assert "Fix: " in text


@pytest.mark.parametrize(
    ("mistake", "kind", "says"),
    [
        (lambda: fluid.layers.fill_constnat, AttributeError, "Did you mean 'fill_constant'"),
        (lambda: fluid.layers.yolo_box, AttributeError, "exists in the real framework"),
        (lambda: importlib.import_module("paddle.fluid.contrib"), ImportError, "real framework"),
        (lambda: exec("from paddle.fluid import layer"), ImportError, "Did you mean 'layers'"),
        (lambda: fluid.layers.mean(None, axis=1), TypeError, "takes: x, name"),
        (lambda: fluid.layers.relu(np.ones(2)), TypeError, "fluid.data"),
        (lambda: fluid.layers.fc(fluid.data("x", [1, 1]), 1, act="rleu"), ValueError, "'relu'"),
        (lambda: fluid.optimizer.Adam(lazy_mode=True), ValueError, "lazy_mode"),
        (lambda: fluid.Executor(fluid.CPUPlace), TypeError, "brackets"),
        (lambda: fluid.io.batch([1, 2], 2), TypeError, "without calling it"),
    ],
)
def test_what_is_not_supported_says_so(mistake, kind, says):
    with pytest.raises(kind, match=says) as caught:
        mistake()
    assert isinstance(caught.value, flow.TeachflowError)


def test_a_refused_run_leaves_the_parameters_as_they_were():
    fluid.optimizer.SGD(0.1).minimize(mistakes["classifier"]())
    fluid.layers.gather(fluid.layers.zeros([2], "float32"), fluid.data("row", [1], "int64"))
    exe, before = mistakes["start"](), np.array(fluid.global_scope().var("fc_0.w_0").get_tensor())
    feed = {"x": np.ones((1, 3), "float32"), "label": np.array([[1]]), "row": np.array([5])}
    with pytest.raises(flow.TeachflowError, match="gather"):
        exe.run(feed=feed)
    assert np.array(fluid.global_scope().var("fc_0.w_0").get_tensor()).tolist() == before.tolist()


def test_every_alias_is_the_one_module():
    importlib.import_module("paddle.fluid.layers")
    assert sys.modules["paddle.fluid.layers"] is fluid.layers
