"""The checks of the lesson "Your own data"."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from teachflow.core.errors import TeachflowError
from teachflow.data import Dataset
from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr
from teachflow_widgets.translation import ptr

_FRUIT = """\
id,weight,colour,fruit
1,150,red,apple
2,,green,apple
3,110,yellow,lemon
4,100,green,lemon
"""


@exercise
def read_fruit(function: Any) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder, "fruit.csv")
        path.write_text(_FRUIT, encoding="utf-8")
        try:
            fruit = call(function, path)
        except Mistake:
            raise
        except TeachflowError as error:
            if "There is no file" in error.problem:
                raise Mistake("Give `from_csv` the argument `path`, with no quotes.") from None
            problem = error.problem.replace(repr(str(path)), "the table")
            quoted = ptr("an error in reading a table", "{error}", error=f"{problem} {error.fix}")
            raise Mistake(quoted) from None
    if not isinstance(fruit, Dataset) or fruit.features is None or fruit.is_batched:
        raise Mistake("Return what `Dataset.from_csv` gives, with no further steps.")
    if fruit.classes != ["apple", "lemon"]:
        raise Mistake('The second argument names the column to predict, which is `"fruit"`.')
    if "id" in fruit.features:
        raise Mistake('`id` is only the number of the row. Leave it out with `drop=["id"]`.')
    if len(fruit) < 4:
        raise Mistake('A row was dropped. To fill the empty cell, pass `missing="mean"`.')
    if fruit.features != ["weight", "colour=green", "colour=red", "colour=yellow"]:
        raise Mistake(
            tr("The features are {features}. Keep `weight` and `colour`.", features=fruit.features)
        )
    expect(
        sorted(fruit.to_arrays()[0][:, 0]),
        [100, 110, 120, 150],
        otherwise='Fill the empty cell with the mean of the other weights: `missing="mean"`.',
    )
    return "The empty cell got 120, the mean of the others, and `colour` became three features."


@exercise
def steps(answer: Any) -> str:
    expect(
        answer,
        160,
        (150, "The last 20 samples of each epoch make a shorter batch, which is a step too."),
        (156.25, "Count one epoch first. Its last batch is shorter, and is still a whole step."),
        (156, "Count one epoch first. Its last batch is shorter, and is still a whole step."),
        (157, "A batch never spans two epochs, so round up before you multiply."),
        (16, "That is one epoch. There are 10."),
        (15, "The last 20 samples make a batch too, and there are 10 epochs."),
        (5000, "That counts samples. A step trains on a whole batch."),
        otherwise="Count the batches of one epoch, and multiply by the number of epochs.",
    )
    return "Each epoch has 15 batches of 32 and one of 20, so 16 steps."


@exercise
def standardized(function: Any) -> str:
    train = np.array([[1, 100], [2, 400], [6, 700], [3, 200]], "float32")
    new = np.array([[4, 900], [0, 500], [5, 100]], "float32")
    mean, std = train.mean(axis=0), train.std(axis=0)
    result = np.asarray(call(function, new.copy(), train.copy()))
    if result.shape != new.shape:
        raise Mistake("Return `new`, standardized: an array of the same shape as `new`.")
    own = "Take both the mean and the standard deviation from `train`, as in training."
    by_column = "Each column needs its own mean and standard deviation. Pass `axis=0` to both."
    expect(
        result,
        (new - mean) / std,
        ((new - new.mean(axis=0)) / new.std(axis=0), own),
        ((new - mean) / new.std(axis=0), own),
        ((new - new.mean(axis=0)) / std, own),
        ((new - train.mean()) / train.std(), by_column),
        ((new - mean) / train.std(), by_column),
        ((new - train.mean()) / std, by_column),
        (new - mean, "Now divide by the standard deviation."),
        (new / std, "Subtract the mean before you divide."),
        (new - mean / std, "Python divides before it subtracts. Add brackets."),
        ((new - mean) / std**2, "That divides by the variance. Use `.std(axis=0)`."),
        otherwise="Subtract `train.mean(axis=0)`, and divide by `train.std(axis=0)`.",
    )
    return "A measurement now becomes the same number as it would have in training."


@exercise
def moved(function: Any) -> str:
    picture = np.arange(60, dtype="float32").reshape(3, 4, 5)
    result = call(function, picture.copy(), np.int64(2))
    if not isinstance(result, tuple) or len(result) != 2:
        raise Mistake("Return two things: the new picture, and then the label.")
    if np.shape(result[0]) != picture.shape:
        raise Mistake("The picture must come first, and keep its shape: [channels, height, width].")
    expect(
        result[0],
        np.roll(picture, 2, axis=2),
        (picture, "The picture has not changed. `np.roll` returns a new array."),
        (np.roll(picture, -2, axis=2), "It moved to the left. Use a positive shift."),
        (np.roll(picture, 2, axis=1), "It moved down. Axis 1 is the height, and 2 the width."),
        (np.roll(picture, 2, axis=0), "Axis 0 holds the channels. The width is axis 2."),
        (np.roll(picture, 2), "Without `axis=`, pixels move from one row into the next."),
        otherwise="Use `np.roll(x, shift, axis)`, with a shift of 2 along the width.",
    )
    expect(result[1], 2, otherwise="A shoe that has moved is the same shoe. Keep its label.")
    return "With a random shift for each sample, this is another common augmentation."
