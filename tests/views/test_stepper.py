import re

import numpy as np
import pytest

import teachflow as flow
from teachflow.views import stepper


@pytest.fixture
def stepped(stepper_data):
    """Runs a function under a recording, and gives the stepper's page and its data."""

    def run(function):
        with flow.record() as recording:
            function()
        page = flow.show(recording).drawing.page()
        return page, stepper_data(page)

    return run


def test_a_step_has_its_line_and_its_numbers(fit, stepped):
    _, data = stepped(fit.train)
    first = data["steps"][0]
    listing = data["listings"][first["listing"]]
    assert listing["label"] == "line_fit.py"
    assert dict(listing["lines"])[first["line"]].strip() == "prediction = x @ w"
    assert data["tables"][first["inputs"][0]]["rows"] == [["1"], ["2"], ["3"], ["4"]]


def test_a_tiny_update_gets_enough_digits_to_be_seen(stepped):
    w = flow.Parameter([1.0], name="w")
    _, data = stepped(lambda: w.assign([1.00002]))
    [change] = data["steps"][-1]["changes"]
    assert [data["tables"][number]["rows"] for number in change] == [[["1"]], [["1.00002"]]]


def test_a_loop_shows_each_turn_forwards_and_backwards(stepped):
    with flow.Program() as program:
        w = flow.Parameter([2.0], name="w")
        _, power = flow.while_loop(lambda i, p: i < 2, lambda i, p: [i + 1, p * w], [0, [1.0]])
        flow.optimizers.SGD(0.1).minimize(flow.ops.mean(power))
    page, data = stepped(lambda: flow.Executor().run(program))
    turns = [step["context"] for step in data["steps"] if step["name"].startswith("multiply")]
    assert turns == [["iteration 1"], ["iteration 2"], ["iteration 2"], ["iteration 1"]]
    for step in data["steps"]:
        assert re.search(rf'data-op="{step["op"]}"[^>]*><title>{step["name"]}\n', page)


def test_runs_of_one_program_share_a_graph(fit, stepped):
    page, data = stepped(lambda: fit.train(3))
    assert page.count('class="tf-picture"') == 1
    assert data["steps"][-1]["context"] == ["run 3 of 3"]


def test_a_long_recording_is_cut_and_says_so(fit, stepped, monkeypatch):
    monkeypatch.setattr(stepper, "MOST_STEPS", 15)
    page, data = stepped(lambda: fit.train(3))
    assert len(data["steps"]) == 15
    assert "these are the first 15 steps" in page


def test_an_optimizers_memory_goes_by_its_short_name(stepped):
    w = flow.Parameter([1.0], name="a_long_name")
    _, data = stepped(lambda: flow.optimizers.Momentum(0.1, 0.5).minimize(flow.ops.mean(w)))
    update = data["steps"][-1]
    assert update["formula"].endswith("\nvelocity = 0.5 · velocity + a_long_name@GRAD")
    names = [data["tables"][before]["name"] for before, _ in update["changes"]]
    assert names == ["a_long_name before", "velocity before"]


@pytest.mark.parametrize(
    ("shape", "note"),
    [
        ((8, 1, 28, 28), "3 of 8 pictures"),
        ((8, 4, 26, 26), "3 of 32 slices"),
        ((8, 10), "heat map"),
        ((16, 8, 3, 3), "heat map, averaged"),
        ((1, 784), "heat map, averaged"),
    ],
)
def test_a_large_tensor_with_an_empty_corner_is_pictured(stepped, shape, note):
    array = np.zeros(shape, "float32")
    array.flat[-9:] = 1
    _, data = stepped(lambda: flow.ops.relu(flow.Tensor(array)))
    for table in data["tables"]:
        assert table["images"][0].startswith("data:image/png")
        assert table["notes"][:2] == [note, "0 to 1"]


def test_labels_and_a_visible_update_keep_their_numbers(stepped):
    w = flow.Parameter(np.ones((20, 20), "float32"), name="w")
    _, data = stepped(lambda: (flow.Tensor(np.arange(99)) + 1, w.assign(2 * w.numpy())))
    assert all("rows" in table for table in data["tables"])


def test_pictures_stop_before_the_page_grows_large(stepped):
    noise = np.random.default_rng(0).random((150, 3, 3, 32, 32), "float32")
    page, data = stepped(lambda: [flow.ops.relu(flow.Tensor(batch)) for batch in noise])
    assert "images" in data["tables"][0] and "rows" in data["tables"][-1]
    assert len(page) < 900_000
