import pytest

import teachflow as flow
from teachflow.notebook.report import report


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def test_the_first_training_step_is_found_after_much_else(fit, path, stepper_data):
    predictor = fit.program.clone(for_test=True)
    with report(path):
        for _ in range(1300):  # more ops than a recording has room for
            flow.Executor().run(predictor, {"x": fit.xs, "y": fit.xs})
        fit.train(20)
    page = path.read_text(encoding="utf-8")
    data = stepper_data(page)
    assert len(data["steps"]) == 10
    assert [data["tables"][n]["rows"] for n in data["steps"][-1]["changes"][0]] == [
        [["0"]],
        [["0.3"]],
    ]
    assert "First training step" in page and "20 steps" in page
    assert page.count('class="tf-picture"') == 3
    assert "<iframe" not in page and "<img" not in page


@pytest.mark.parametrize("prepares", [False, True])
def test_eager_training_gives_one_step(path, stepper_data, prepares):
    w, optimizer = flow.Parameter([3.0], name="w"), flow.optimizers.SGD(0.1)
    with report(path):
        if prepares:
            flow.Tensor([1.0]) + 1
        for _ in range(3):
            optimizer.minimize(flow.ops.mean(w * w))
    names = [step["name"] for step in stepper_data(path.read_text(encoding="utf-8"))["steps"]]
    assert (names[-1], names.count("multiply"), names.count("multiply_grad")) == ("sgd", 1, 1)


@pytest.mark.parametrize("ending", [ValueError("<b>oops"), SystemExit(3), KeyboardInterrupt()])
def test_it_is_written_however_the_script_ends(path, stepper_data, ending, monkeypatch):
    monkeypatch.chdir(path.parent)
    with pytest.raises(type(ending)), report(path.name):
        flow.Tensor([1.0]) + 1
        monkeypatch.chdir(path.parent.parent)
        raise ending
    page = path.read_text(encoding="utf-8")
    assert "What ran" in page and [step["name"] for step in stepper_data(page)["steps"]] == ["add"]
    assert ('<pre role="alert">' in page) != isinstance(ending, SystemExit)
    assert "<b>oops" not in page


@pytest.mark.parametrize("name", ["train.py", "absent/report.html"])
def test_a_bad_path_is_refused_before_the_script_runs(tmp_path, name):
    with pytest.raises(flow.TeachflowError), report(tmp_path / name):
        pytest.fail("the script ran")
    assert list(tmp_path.iterdir()) == []
