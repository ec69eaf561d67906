import pytest

import teachflow as flow
from teachflow.views.report import report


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


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (
            ValueError("<b>oops"),
            'role="alert">The script stopped early.\nValueError: &lt;b&gt;oops',
        ),
        (KeyboardInterrupt(), 'role="alert">The script stopped early.\nKeyboardInterrupt<'),
        (SystemExit(3), 'role="alert">The script exited with status 3.'),
        (SystemExit("no data"), 'role="alert">The script exited with status 1.\nno data'),
        (SystemExit(), "<p>The script exited with status 0."),
    ],
)
def test_it_is_written_however_the_script_ends(path, stepper_data, ending, words, monkeypatch):
    monkeypatch.chdir(path.parent)
    with pytest.raises(type(ending)), report(path.name):
        flow.Tensor([1.0]) + 1
        monkeypatch.chdir(path.parent.parent)
        raise ending
    page = path.read_text(encoding="utf-8")
    assert "What ran" in page and [step["name"] for step in stepper_data(page)["steps"]] == ["add"]
    assert words in page and "ran to its end" not in page


def test_the_earlier_report_stays_until_the_new_one_is_ready(path):
    path.write_text("yesterday's")
    with report(path):
        assert [file.read_text() for file in path.parent.iterdir()] == ["yesterday's"]
    assert "The script ran to its end." in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["train.py", "absent/report.html"])
def test_a_bad_path_is_refused_before_the_script_runs(tmp_path, name):
    with pytest.raises(flow.TeachflowError), report(tmp_path / name):
        pytest.fail("the script ran")
    assert list(tmp_path.iterdir()) == []


def test_an_op_that_fails_later_stays_out_of_the_first_step(path):
    w, optimizer = flow.Parameter([3.0]), flow.optimizers.SGD(0.1)
    with pytest.raises(flow.TeachflowError), report(path):
        for _ in range(3):
            optimizer.minimize(flow.ops.mean(w * w))
        w @ flow.Tensor([1.0, 2.0])
    page = path.read_text(encoding="utf-8").partition("<h2>Graph")[2]
    before, stopped = page.split("<h2>Where it stopped")
    assert ">matmul" not in before and ">matmul" in stopped
