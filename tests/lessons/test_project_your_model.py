"""Wrong answers to the open project, and right ones for each kind of data."""

import numpy as np
import pytest
from PIL import Image

import teachflow as flow
from lessons.store import execute
from teachflow.data import Dataset
from teachflow.notebook.checks import project_your_model as check
from tests.lessons.projects import solutions_of
from tests.lessons.test_notebooks import exercises, read, verdicts

changed = solutions_of("project_your_model")
MODEL, BASELINE = "make_model loss_function", "error baseline"
PENGUINS = 'Dataset.from_csv(table, "sex", drop=["island", "year"], missing="drop")'
MASS = '"sex", drop', '"body_mass_g", drop'
SHUFFLED = "np.random.permutation(np.flatnonzero(groups == group))"
LAST_LAYER = "Linear(hidden, outputs))"
VERSIONS = "[(4, 0.003), (32, 0.003), (32, 0.0001)]"
FIT = "fit(model, loss_function, data.training, data.validation, rate, epochs=50)"
STOP = "epoch - best_epoch >= patience"

WRONG = {
    check.load: [
        (changed("load", PENGUINS, "table"), "Return the Dataset"),
        (changed("load", PENGUINS, f"{PENGUINS}.take(30)"), "There are 30 samples"),
        (changed("load", PENGUINS, f"{PENGUINS}.filter(lambda x, y: y == 0)"), "same target"),
        (changed("load", '"sex", drop', "None, drop"), "no target"),
        (changed("load", '"sex",', '"body_mass_g", task="classification",'), "is a quantity"),
        (changed("load", PENGUINS, 'Dataset.from_csv(table, "sex")'), "value is missing"),
    ],
    check.split: [
        (changed("split", SHUFFLED, "np.flatnonzero(groups == group)"), "so shuffle"),
        (changed("split", SHUFFLED, "np.random.permutation(sum(groups == group))"), "overlap"),
        (changed("split", "rows[first:second]", "rows[:second]"), "overlap"),
        (changed("split", "rows[second:]", "rows[second + 1 :]"), "every sample"),
        (changed("split", "0.6 * len", "0.7 * len"), "60%, 20% and 20%"),
        (
            changed("split", "np.unique(groups)", "[0]", "groups == group", "groups >= 0"),
            "each group separately",
        ),
        (changed("split", "np.array(training)", "np.array(training, float)"), "as integers"),
    ],
    check.scaler: [
        (
            changed("Scaler", "self.mean) / self.std", "samples.mean(0)) / samples.std(0)"),
            "of the training samples",
        ),
        (changed("Scaler", "(0, *range(2, samples.ndim))", "None"), "Each column"),
        (changed("Scaler", "(0, *range(2, samples.ndim))", "0"), "each channel"),
        (changed("Scaler", "samples.std(", "samples.var("), "variance"),
        (changed("Scaler", "std < 1e-8", "std == 0"), "never varies"),
        (changed("Scaler", "mean(axis=axes, keepdims=True)", "mean(axis=axes)"), "keepdims"),
        (
            changed("Scaler", "samples * self.std + self.mean", "(samples + self.mean) * self.std"),
            "multiplies first",
        ),
    ],
    check.baseline: [
        (changed(BASELINE, "np.mean(predicted != y)", "np.mean(predicted == y)"), "the accuracy"),
        (changed(BASELINE, "np.mean(predicted != y)", "np.sum(predicted != y)"), "number of wrong"),
        (changed(BASELINE, "np.abs(predicted - y)", "predicted - y"), "cancel"),
        (changed(BASELINE, "np.abs(predicted - y)", "(predicted - y) ** 2"), "squared"),
        (changed(BASELINE, "(training_y).argmax()", "(training_y).max()"), "most common"),
        (changed(BASELINE, "np.median", "np.mean"), "not the mean"),
        (changed(BASELINE, "(count, 1))", "count)"), "not (4, 1)"),
    ],
    check.model: [
        (changed(MODEL, LAST_LAYER, "Linear(hidden, 1))"), "not (7, 2)"),
        (changed(MODEL, LAST_LAYER, "Linear(hidden, outputs), relu)"), "last `relu`"),
        (changed(MODEL, LAST_LAYER, "Linear(features, outputs))"), "does not fit"),
        (changed(MODEL, "relu, Linear(hidden", "lambda h: h.data, Linear(hidden"), "no gradient"),
        (changed(MODEL, "def make_model", "@cache\ndef make_model"), "new layers"),
        (
            changed(MODEL, "cross_entropy(output, y)", "cross_entropy(output.data, y)"),
            "not `.data`",
        ),
        (
            changed(MODEL, "cross_entropy(output, y)", "cross_entropy(output, y) * len(y)"),
            "not the sum",
        ),
        (changed(MODEL, *MASS, "difference * difference", "difference"), "square each"),
        (changed(MODEL, *MASS, "mean(difference * difference)", "difference"), "one number"),
        (changed(MODEL, "0.6 * len", "0.7 * len"), "uses stage 2"),
    ],
    check.overfit: [
        (changed("overfit", "epochs=500", "epochs=0"), "has not changed"),
        (changed("overfit", "epochs=500", "epochs=2"), "more steps"),
        (
            changed(
                "overfit", *MASS, "epochs=500", "epochs=5", "0.01)\n    train", "50)\n    train"
            ),
            "Lower the",
        ),
        (changed("overfit", LAST_LAYER, "Linear(hidden, 1))"), "uses stage 5"),
    ],
    check.fit: [
        (changed("fit", STOP, "False"), "12 epochs, not 8"),
        (changed("fit", STOP, "True"), "3 epochs, not 8"),
        (changed("fit", ">= patience", "> patience"), "12 epochs, not 8"),
        (changed("fit", "min(losses[:-1])", "losses[-2]"), "since the best loss"),
        (changed("fit", "p.data = best[name]", "pass"), "weights of epoch 5"),
        (changed("fit", "x, y = validation", "x, y = training"), "never sees `validation`"),
        (changed("fit", "*training, epochs=1", "*validation, epochs=1"), "`training` alone"),
        (changed("fit", "*training, epochs=1", "*training, epochs=epochs"), "for one epoch"),
        (changed("fit", "Adam(parameters, rate)", "Adam(parameters, 0.01)"), "argument `rate`"),
        (changed("fit", "return losses", "return losses[:-1]"), "the last one too"),
    ],
    check.experiments: [
        (changed("experiments", VERSIONS, "[(4, 0.003)]"), "1 of 3"),
        (changed("experiments", FIT, "pass"), "has not been trained"),
        (changed("experiments", '{rate}"] = model', '{rate}"] = 0.1', FIT, "pass"), "themselves"),
        (changed("experiments", VERSIONS, "[(4, 0), (5, 0), (6, 0)]", *MASS), "a tenth lower"),
        (changed("experiments", "data.outputs, hidden)", "data.outputs)"), "are equal"),
        (changed("experiments", STOP, "False"), "uses stage 7"),
    ],
}


@pytest.mark.parametrize(
    ("name", "column", "target", "hint"),
    [
        ("fen", lambda n, size: size * 100, lambda size: size, "['fen'] only repeat the target"),
        ("code", lambda n, size: size % 3, lambda size: "abc"[size % 3], "['code'] only repeat"),
        ("序号", lambda n, size: n, lambda size: size, "drop=['序号']"),
    ],
)
def test_a_column_that_cannot_be_a_feature_is_named(tmp_path, name, column, target, hint):
    sizes = np.random.default_rng(0).integers(10, 99, 60)
    rows = [f"{column(n, size)},{n % 7},{target(size)}" for n, size in enumerate(sizes)]
    table = tmp_path / "table.csv"
    table.write_text("\n".join([f"{name},day,y", *rows]), encoding="utf-8")
    assert hint in check.load(lambda: Dataset.from_csv(table, "y")).message
    assert check.load(lambda: Dataset.from_csv(table, "y", drop=[name])).outcome == "Correct"


def masses(folder):
    return PENGUINS.replace(*MASS)


def pictures(folder):
    pixels, labels = flow.datasets.fashion_mnist("test")
    for label in (0, 2, 6):
        (folder / str(label)).mkdir()
        for number, picture in enumerate(pixels[labels[:, 0] == label][:30]):
            Image.fromarray(np.uint8(picture[0] * 255)).save(folder / f"{label}/{number}.png")
    return f"Dataset.from_picture_folder({str(folder)!r}, size=12)"


@pytest.mark.parametrize("data", [masses, pictures])
def test_the_solutions_pass_on_other_kinds_of_data(data, tmp_path):
    project = read("solutions/29_project_your_model.ipynb")
    first = exercises(project)["load"]
    assert PENGUINS in first.source
    first.source = first.source.replace(PENGUINS, data(tmp_path))
    execute(project)
    assert [verdict for verdict in verdicts(project) if not verdict.startswith("Correct")] == []
    assert "test samples" in project.cells[-1].outputs[0].text
