"""Words that double as data must work in any language."""

import re

import numpy as np
import pytest

import teachflow as flow
from teachflow import ops
from teachflow.core.tensor import OPS
from teachflow.views import graph, pipeline
from teachflow.views.origins.terms import in_readers_words
from teachflow_widgets.translation import tr


@pytest.fixture(autouse=True)
def chinese():
    flow.set_language("zh")
    yield
    flow.set_language("en")


def test_a_translated_formula_has_the_same_blanks_for_each_output():
    def blanks(formula):
        return [sorted(re.findall(r"\{.*?\}", line)) for line in formula.splitlines()]

    assert tr(OPS["conv2d"].formula) != OPS["conv2d"].formula
    for op in OPS.values():
        assert blanks(tr(op.formula)) == blanks(op.formula), op


def test_a_working_translates_its_terms_but_no_function_or_variable():
    assert (
        in_readers_words("mean(g) − mean · new mean_square") == "mean(g) − 均值 · 新的 mean_square"
    )
    assert in_readers_words("forget gate · previous c") == "遗忘门 · 上一步的 c"


def test_one_filled_number_is_captioned_with_its_value():
    with flow.Program() as program:
        ops.fill([1], 0), ops.fill([2], 0)
    one, two = (op.caption for op in graph.Graph(program.nodes).ops)
    assert one.startswith("= 0")
    assert two.startswith("全为 0")


def test_titles_are_translated_only_where_they_are_drawn():
    assert graph._title("gradient of loop body") == "循环体（梯度）"
    assert pipeline._title("reader rows, 3 of 4") == "读取器 rows，取 3/4"
    assert pipeline._title("batch(3)") == "batch(3)"


def test_the_step_before_a_spike_is_found():
    w, optimizer = flow.Parameter(np.ones(1, "float32")), flow.optimizers.SGD(0.001)
    with flow.live(keep_steps=True) as run:
        for step in range(24):
            x = flow.Tensor([1000.0 if step == 20 else 1.0])
            optimizer.minimize(
                ops.mean(1 + 0.1 * x * (w - ops.stop_gradient(w)) * x + (w - 1) ** 2)
            )
    assert [stop.landmark for stop in run._history._stops() if stop.landmark] == [
        "尖峰之前",
        "尖峰",
    ]
