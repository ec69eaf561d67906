"""The lesson on one's own data: wrong answers, its claims, and its cells for a student's files."""

import json

import numpy as np
from PIL import Image

from teachflow.data import Dataset
from teachflow.notebook.checks.your_own_data import moved, read_fruit, standardized, steps
from tests.lessons.test_notebooks import printed_after


def reading(target="fruit", **options):
    return lambda path: Dataset.from_csv(path, target, **options)


WRONG = {
    read_fruit: [
        (reading(drop=["id"]), "Row 3 of the table, column 'weight'"),
        (reading(missing="mean"), "only the number of the row"),
        (reading("colour", drop=["id"], missing="mean"), "column to predict"),
        (reading(drop=["id"], missing="drop"), "A row was dropped"),
        (reading(drop=["id"], missing=0), "mean of the other weights"),
        (reading(drop=["id", "weight"]), "Keep `weight` and `colour`"),
        (lambda path: reading(drop=["id"], missing="mean")(path).batch(2), "no further steps"),
        (lambda path: Dataset.from_csv("fruit.csv", "fruit"), "the argument `path`"),
        (lambda path: None, "`return`"),
    ],
    steps: [
        (500 // 32 * 10, "shorter batch"),
        (500 / 32 * 10, "still a whole step"),
        (5000 // 32, "still a whole step"),
        (157, "round up before"),
        (16, "one epoch"),
        (15, "make a batch too"),
        (500 * 10, "counts samples"),
        (32 * 10, "multiply by the number of epochs"),
    ],
    standardized: [
        (lambda new, train: (train - train.mean(0)) / train.std(0), "same shape as `new`"),
        (lambda new, train: (new - new.mean(0)) / new.std(0), "from `train`"),
        (lambda new, train: (new - train.mean(0)) / new.std(0), "from `train`"),
        (lambda new, train: (new - train.mean()) / train.std(), "`axis=0`"),
        (lambda new, train: new - train.mean(0), "Now divide"),
        (lambda new, train: new / train.std(0), "Subtract the mean"),
        (lambda new, train: new - train.mean(0) / train.std(0), "brackets"),
        (lambda new, train: (new - train.mean(0)) / train.var(0), "variance"),
        (lambda new, train: new / train.max(0), "Subtract `train.mean(axis=0)`"),
    ],
    moved: [
        (lambda x, y: np.roll(x, 2, axis=2), "two things"),
        (lambda x, y: (y, np.roll(x, 2, axis=2)), "must come first"),
        (lambda x, y: (x, y), "has not changed"),
        (lambda x, y: (np.roll(x, -2, axis=2), y), "to the left"),
        (lambda x, y: (np.roll(x, 2, axis=1), y), "moved down"),
        (lambda x, y: (np.roll(x, 2, axis=0), y), "channels"),
        (lambda x, y: (np.roll(x, 2), y), "Without `axis=`"),
        (lambda x, y: (np.roll(x, 1, axis=2), y), "a shift of 2"),
        (lambda x, y: (np.roll(x, 2, axis=2), y + 2), "Keep its label"),
    ],
}

MEASURE = """
import json
def accuracy(model, samples):
    return flow.evaluate(model, nn.CrossEntropyLoss(), samples.batch(100), ["accuracy"])["accuracy"]
mirrored = shoe_validation.map(mirror)
flow.seed(0)
overfit = fit(make_shoe_net(), shoe_train, shoe_validation, epochs=30)
flow.save_checkpoint("mine.safetensors", table_run.model)
print(json.dumps({
    "raw": accuracy(raw_net, train),
    "standardized": accuracy(net, train.map(standardize)),
    "shoes": [accuracy(shoe_net, shoe_validation), accuracy(shoe_net, mirrored)],
    "augmented": accuracy(augmented_net, mirrored),
    "overfit": overfit.scores,
    "mine": [accuracy(table_run.model, my_table), accuracy(picture_run.model, my_pictures)],
}))
"""


def test_its_claims_hold_and_it_trains_on_files_beside_the_notebook(tmp_path):
    random = np.random.default_rng(0)
    rows = [f"{1000 * (n % 2) + random.integers(500)};7;北;{1 + n % 2}" for n in range(60)]
    table = "\n".join(["重量;year;产地;label", *rows, ";7;北;1"])
    (tmp_path / "my_table.csv").write_text(table, "utf-8-sig")
    for name, colour in {"cup": (200, 40, 40), "钥匙": (40, 40, 200)}.items():
        (folder := tmp_path / "my_pictures" / name).mkdir(parents=True)
        for n in range(30):
            shade = tuple(int(value + random.integers(50)) for value in colour)
            Image.new("RGB", (40 + n, 50), shade).save(folder / f"IMG {n}.jpg")

    start = f"import os; os.chdir({str(tmp_path)!r})"
    found = json.loads(printed_after("your_own_data", MEASURE, before=start))
    assert found["raw"] < 0.85 < 0.95 < found["standardized"]
    assert found["shoes"][1] < 0.65 < 0.75 < min(found["shoes"][0], found["augmented"])
    losses = found["overfit"]["val_loss"]
    assert found["overfit"]["accuracy"][-1] > 0.99 and losses[-1] > min(losses[:20])
    assert found["mine"] == [1, 1]
    assert (tmp_path / "mine.safetensors").exists()
