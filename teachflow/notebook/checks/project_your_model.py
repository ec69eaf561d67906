"""These checks test properties and not values, because each student has other data."""

from typing import Any

import numpy as np

from teachflow.data import Dataset
from teachflow.notebook.checks._projects import beside, close, needs, written
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr
from teachflow.notebook.projects import autodiff, modules

_FEWEST_SAMPLES, _FEWEST_OF_A_CLASS = 50, 5
_ROW_NUMBERS = {"", "id", "index", "no", "no.", "row", "unnamed: 0", "序号", "编号", "学号"}


def _refuse_first(*hints: tuple[Any, str]) -> None:
    for is_wrong, hint in hints:
        if is_wrong:
            raise Mistake(hint)


def _leaks(x: Any, y: Any) -> Any:
    """The columns of a table that only repeat the target."""
    if y.ndim == 2:
        correlations = np.array([np.corrcoef(column, y[:, 0])[0, 1] for column in x.T])
        return np.flatnonzero(abs(correlations) > 0.99999)
    by_class = [x[y == label] for label in np.unique(y)]
    is_fixed = np.all([np.ptp(rows, axis=0) == 0 for rows in by_class], axis=0)
    columns = np.flatnonzero(is_fixed & (np.ptp(x, axis=0) > 0))
    tell_all_apart = len({tuple(rows[0, columns]) for rows in by_class}) == len(by_class)
    return columns if tell_all_apart else []


@exercise
def load(function: Any) -> str:
    written(function)
    dataset = call(function)
    if not isinstance(dataset, Dataset) or not (dataset.features or dataset.classes):
        raise Mistake("Return the Dataset that `from_csv` or `from_picture_folder` gives.")
    if not isinstance(arrays := dataset.to_arrays(), tuple):
        raise Mistake("The samples have no target. Name the column that you want to predict.")
    x, y = arrays
    _refuse_first(
        (
            len(x) < _FEWEST_SAMPLES,
            tr(
                "There are {count} samples. Collect {fewest}.",
                count=len(x),
                fewest=_FEWEST_SAMPLES,
            ),
        ),
        (not np.isfinite(x).all(), "Some features are NaN or infinite. Remove those samples."),
        (not np.ptp(y), "Every sample has the same target, so there is nothing to learn."),
    )
    if dataset.classes:
        counts = np.bincount(y, minlength=len(dataset.classes))
        if counts.min() < _FEWEST_OF_A_CLASS:
            hint = tr(
                "The class {name!r} has too few samples: {count}. Collect {fewest} or more, or "
                "leave the class out.",
                name=dataset.classes[counts.argmin()],
                count=counts.min(),
                fewest=_FEWEST_OF_A_CLASS,
            )
            if x.ndim == 2:
                hint = tr(
                    '{hint} If the target is a quantity, pass `task="regression"`.', hint=hint
                )
            raise Mistake(hint)
    if names := dataset.features:
        if leaks := [names[column] for column in _leaks(x, y)]:
            raise Mistake(
                tr(
                    "The features {leaks} only repeat the target. Drop their column.",
                    leaks=leaks[:5],
                )
            )
        for name, column in zip(names, x.T):
            if name.lower() in _ROW_NUMBERS and len(np.unique(column)) == len(x):
                raise Mistake(
                    tr("{name!r} only numbers the rows. Pass `drop=[{name!r}]`.", name=name)
                )
    task = (
        tr("classification into {count} classes", count=len(dataset.classes))
        if dataset.classes
        else tr("regression")
    )
    return tr(
        "You have {count} samples of shape {shape}, and the task is {task}.",
        count=len(x),
        shape=x.shape[1:],
        task=task,
    )


@exercise
def split(function: Any) -> str:
    written(function)
    groups = np.random.default_rng(0).permutation(np.repeat([0, 1, 2, 3], [103, 50, 12, 5]))
    sets = call(function, given := groups.copy())
    if not close(given, groups):
        raise Mistake("`groups` is changed. Shuffle the positions, and not the groups.")
    if len(sets) != 3 or any(np.asarray(rows, object).ndim != 1 for rows in sets):
        raise Mistake("Return three flat arrays: for training, for validation and for the test.")
    if any(np.asarray(rows).dtype.kind not in "iu" for rows in sets):
        raise Mistake(
            "Each set must hold positions, as integers. `np.append` to `[]` gives floats."
        )
    every = np.concatenate(sets)
    _refuse_first(
        (len(set(every)) < len(every), "A position appears twice. The sets must not overlap."),
        (sorted(every) != list(range(len(groups))), "Put every sample into one of the sets."),
    )
    for group, size in enumerate(np.bincount(groups)):
        counts = np.array([np.sum(groups[rows] == group) for rows in sets])
        if not counts.all() or (abs(counts - size * np.array([0.6, 0.2, 0.2])) >= 2).any():
            raise Mistake(
                tr(
                    "A group of {size} samples is divided into {counts}. Divide each group "
                    "separately, into 60%, 20% and 20%.",
                    size=size,
                    counts=counts.tolist(),
                )
            )
    largest = np.flatnonzero(groups == 0)
    if np.isin(largest[:40], sets[0]).all():
        raise Mistake("The first rows all go to training. Files are often sorted, so shuffle.")
    return "Even a class of 5 samples is in all three sets."


@exercise
def scaler(kind: Any) -> str:
    written(kind)
    table, new = np.array([[10.0, 1], [30, 5]]), np.array([[40.0, 3], [20, -1], [0, 9]])
    made, right = kind(table.copy()), (new - [20, 3]) / [10, 2]
    answer = call(made.transform, given := new.copy())
    if not close(given, new):
        raise Mistake("`transform` changes the array that it was given. Return a new one.")
    expect(
        answer,
        right,
        ((new - new.mean(0)) / new.std(0), "Use the statistics of the training samples."),
        ((new - table.mean()) / table.std(), "Each column has its own mean and deviation."),
        ((new - [20, 3]) / [100, 4], "That divides by the variance. Use `std`."),
        otherwise="Subtract each column's training mean, and divide by its standard deviation.",
    )
    expect(call(made.inverse, right), new, otherwise="`inverse` multiplies first, and then adds.")
    fixed = kind(np.full((3, 1), 0.1))  # rounding makes its deviation tiny, and not 0
    if not close(fixed.transform(np.array([[0.1], [2.1]])).round(6), [[0], [2]]):
        raise Mistake("A column never varies in training. Divide by 1 if `std` is below 1e-8.")
    pictures = np.random.default_rng(0).normal(size=(5, 3, 2, 4))
    centred = pictures - pictures.mean((0, 2, 3), keepdims=True)
    with hinting(ValueError, "broadcast", "For pictures, keep the axes: `keepdims=True`."):
        made = kind(pictures.copy())
        answer = made.transform(pictures.copy())
        undone = made.inverse(answer.copy())
    if not close(answer, centred / centred.std((0, 2, 3), keepdims=True)):
        raise Mistake("For pictures, reduce over the axes 0, 2 and 3: one mean for each channel.")
    expect(undone, pictures, otherwise="`inverse` must undo `transform` for pictures too.")
    return "No number of the validation set or the test set affects the training."


@exercise
def baseline(error: Any, function: Any) -> str:
    written(error, function)
    expect(
        call(error, np.array([0, 3, 1, 1]), np.array([0, 1, 1, 1])),
        0.25,
        (0.75, "That is the accuracy. The error is the fraction that is wrong."),
        (1, "That is the number of wrong labels. Divide by the number of samples."),
        (0.5, "A label is not a quantity. Compare labels with `!=`."),
        otherwise="For labels, the error is the fraction that differ.",
    )
    expect(
        call(error, np.array([[2.0], [2.0]]), np.array([[1.0], [5.0]])),
        2,
        (5, "That is the mean squared error. Take absolute values."),
        (-1, "Errors of opposite signs cancel. Take absolute values before the mean."),
        otherwise="If `y` has two axes, the error is the mean of the absolute differences.",
    )
    labels = np.asarray(call(function, np.array([0, 1, 2, 4, 4]), 3))
    targets = np.asarray(call(function, np.array([[1.0], [9.0], [2.0]]), 4))
    columns = function(np.array([[1.0, 10], [9, 30], [2, 20]]), 1)
    _refuse_first(
        (
            labels.shape != (3,),
            tr("For labels and a count of 3, the shape is {shape}, not (3,).", shape=labels.shape),
        ),
        (not close(labels, [4] * 3), "Predict the most common label. `np.bincount` counts them."),
        (
            targets.shape != (4, 1),
            tr("For 4 targets, the shape is {shape}, not (4, 1).", shape=targets.shape),
        ),
        (not close(targets, [[2]] * 4), "For regression, predict the median, and not the mean."),
        (not close(columns, [[2, 20]]), "Take the median of each column, with `axis=0`."),
    )
    return "A model that does not beat this has learned nothing useful from the features."


def _data(answer: Any) -> Any:
    needs(answer, 1, load, "load")
    needs(answer, 2, split, "split")
    needs(answer, 3, scaler, "Scaler")
    return beside(answer, "Data")()


def _try_loss(function: Any, y: Any, outputs: int) -> None:
    tensor = beside(function, "Tensor")

    def loss_of(output: Any, targets: Any = y) -> float:
        loss = call(function, given := tensor(output), targets)
        if not isinstance(loss, tensor) or given not in autodiff.topological_order(loss):
            raise Mistake("Compute the loss with tensors, and not `.data`, or it has no gradient.")
        if loss.data.shape:
            raise Mistake("The loss must be one number. Take the mean over the batch.")
        return float(loss.data)

    right = 4 * np.eye(outputs)[y] if y.ndim == 1 else y
    wrong = [np.roll(right, 1, axis=1), right * 0] if y.ndim == 1 else [y - 1, y + 1]
    if not all(loss_of(right) < loss_of(output) for output in wrong):
        raise Mistake(
            "Right outputs must have a lower loss than wrong ones. Use `cross_entropy` for "
            "classification. For regression, square each difference before the mean."
        )
    if not close(
        loss_of(np.concatenate([wrong[0]] * 2), np.concatenate([y, y])), loss_of(wrong[0])
    ):
        raise Mistake("The loss changes with the size of the batch. Take the mean, not the sum.")


@exercise
def model(make_model: Any, loss_function: Any) -> str:
    written(make_model, loss_function)
    data = _data(make_model)
    x, y = (array[:7] for array in data.training)
    made = call(make_model, data.shape, data.outputs)
    if not callable(made) or not hasattr(made, "parameters"):
        raise Mistake("`make_model` must return a Module, such as a `Sequential`.")
    hint = tr(
        "A batch of shape {shape} does not fit the layers. Check the inputs of each `Linear`.",
        shape=x.shape,
    )
    if x.ndim > 2:
        hint = tr("{hint} Pictures need `flatten` first.", hint=hint)
    with hinting(ValueError, "matmul", hint):
        output = call(made, x)
    if not isinstance(output, beside(make_model, "Tensor")):
        raise Mistake("The model must return a Tensor of your framework.")
    graph, parameters = autodiff.topological_order(output), made.parameters()
    unused = [name for name, p in parameters.items() if p not in graph]
    again = make_model(data.shape, data.outputs).parameters().values()
    found, right = output.data.shape, (len(x), data.outputs)
    _refuse_first(
        (
            found != right,
            tr(
                "For {count} samples, the output has the shape {found}, not {right}.",
                count=len(x),
                found=found,
                right=right,
            ),
        ),
        (not parameters, "The model has no parameters. Keep its layers in its attributes."),
        (
            unused,
            tr(
                "The output does not depend on {unused}, so they would get no gradient.",
                unused=unused,
            ),
        ),
        (type(output.op).__name__ == "ReLU", "Remove the last `relu`: outputs can be negative."),
        (set(again) & set(parameters.values()), "Make new layers in each call of `make_model`."),
    )
    _try_loss(loss_function, y, data.outputs)
    return tr(
        "The model has {count:,} weights to learn.",
        count=sum(p.data.size for p in parameters.values()),
    )


def _far_apart(x: Any, count: int) -> list[int]:
    """Rows that differ most. No model can memorize two equal samples with different targets."""
    flat, rows = x.reshape(len(x), -1), [0]
    distances: Any = np.full(len(x), np.inf)
    while len(rows) < count:
        distances = np.minimum(distances, abs(flat - flat[rows[-1]]).sum(axis=1))
        if not distances.any():
            break
        rows.append(int(distances.argmax()))
    return rows


@exercise
def overfit(function: Any) -> str:
    written(function)
    data = _data(function)
    needs(function, 5, model, "make_model", "loss_function")
    rows = _far_apart(data.training[0], 8)
    x, y = (array[rows] for array in data.training)
    made = beside(function, "make_model")(data.shape, data.outputs)

    def loss() -> float:
        output = made(x).data
        if data.classes:
            return float(modules.CrossEntropy(y).forward(output))
        return float(np.mean((output - y) ** 2))

    before, goal = loss(), 0.1 if data.classes else 0.02
    function(made, x.copy(), y.copy())
    after = loss()
    went = tr(
        "The loss went from {before:.3g} to {after:.3g}, and must be below {goal}.",
        before=before,
        after=after,
        goal=goal,
    )
    _refuse_first(
        (after == before, "The model has not changed. Train the one that you were given."),
        (not after < before, tr("{went} Lower the learning rate.", went=went)),
        (
            after >= goal,
            tr(
                "{went} Try more steps, another learning rate, or a larger hidden layer.", went=went
            ),
        ),
    )
    return "The model, the loss and the optimizer work together."


def _try_fit(function: Any, script: list[float], epochs: int, rate: float = 0.01) -> Any:
    """Fit a model whose validation losses are `script`, with a patience of 3.

    Returns what `fit` returns, the weight after each epoch, and the weight at the end.
    """
    stand_in, tensor = beside(function, "Linear")(1, 1), beside(function, "Tensor")
    stand_in.weight.data = np.ones((1, 1))
    training, validation = np.ones((40, 1)), -np.ones((5, 1))
    linear = stand_in.forward
    seen: list[Any] = []
    weights: dict[int, float] = {}

    def forward(x: Any) -> Any:
        signs = np.asarray(x.data if isinstance(x, tensor) else x)
        if (signs > 0).all():
            seen.extend(signs)
            return linear(x)
        epoch, rest = divmod(len(seen), len(training))
        if (signs > 0).any() or rest or not 0 < epoch <= len(weights) + 1:
            raise Mistake(
                "Train for one epoch on `training` alone, and then validate. Repeat that."
            )
        weights[epoch] = stand_in.weight.data.item()
        return tensor([[script[min(epoch, len(script)) - 1]]])

    def loss_function(output: Any, y: Any) -> Any:
        return beside(function, "mean")(output)

    stand_in.forward = forward
    sets = (training, training), (validation, validation)
    losses = call(function, stand_in, loss_function, *sets, rate, epochs, 3)
    if not weights:
        raise Mistake("The model never sees `validation`. Compute its loss after each epoch.")
    if not all(isinstance(loss, float | np.ndarray) for loss in losses):
        raise Mistake("Return the losses as numbers: `float(loss.data)`.")
    if not close(losses, script[: len(weights)]):
        raise Mistake("Return a list with the validation loss of every epoch, the last one too.")
    return losses, weights, stand_in.weight.data.item()


@exercise
def fit(function: Any) -> str:
    written(function)
    script = [5, 4, 4.5, 4.2, 3, 3.5, 3.2, 3.1, 2, 1, 6, 7]
    for epochs, stop, best in [(12, 8, 5), (4, 4, 2)]:
        losses, weights, last = _try_fit(function, script, epochs)
        tried = tr(
            "With a patience of 3, epochs={epochs} and the validation losses {script}",
            epochs=epochs,
            script=script[:epochs],
        )
        if len(losses) != stop:
            raise Mistake(
                tr(
                    "{tried}, you train for {count} epochs, not {stop}. Count the epochs since "
                    "the best loss so far, and stop when there are `patience`.",
                    tried=tried,
                    count=len(losses),
                    stop=stop,
                )
            )
        _refuse_first(
            (weights[1] == weights[2], "The weights do not change. Train in every epoch."),
            (
                last != weights[best],
                tr(
                    "{tried}, put back the weights of epoch {best} at the end.",
                    tried=tried,
                    best=best,
                ),
            ),
        )
    if _try_fit(function, script, 4, rate=0.1)[1] == weights:
        raise Mistake("Give the argument `rate` to the optimizer.")
    return "The model keeps its best weights, however long the training goes on."


@exercise
def experiments(function: Any) -> str:
    written(function)
    data = _data(function)
    needs(function, 4, baseline, "error", "baseline")
    needs(function, 5, model, "make_model", "loss_function")
    needs(function, 7, fit, "fit")
    models = call(function)
    if not isinstance(models, dict) or not all(hasattr(m, "parameters") for m in models.values()):
        raise Mistake("Return a dictionary from descriptions to the models themselves.")
    if len(models) < 3:
        raise Mistake(
            tr(
                "You have {count} of 3 models. Give each a different description.",
                count=len(models),
            )
        )
    x, y = data.validation
    for name, made in models.items():
        if all(p.grad is None for p in made.parameters().values()):
            raise Mistake(
                tr("The model {name!r} has not been trained. Call `fit` on it.", name=name)
            )
    if len({made(x).data.tobytes() for made in models.values()}) < 3:
        raise Mistake("Some of the models are equal. Make a new one each time, with one change.")
    error, truth = beside(function, "error"), data.original(y)
    guesses = beside(function, "baseline")(data.original(data.training[1]), len(y))
    errors = [error(data.predict(made, x), truth) for made in models.values()]
    if not np.isfinite(errors).all():
        raise Mistake("One of the models predicts NaN or infinity. Lower its learning rate.")
    scores = tr(
        "The best validation error is {best:.4g}, and the baseline's is {baseline:.4g}.",
        best=min(errors),
        baseline=error(guesses, truth),
    )
    if min(errors) > 0.9 * error(guesses, truth):
        raise Mistake(
            tr(
                "{scores} It must be at least a tenth lower. Look at the curves of stage 7. If no "
                "setting helps, you may need more samples, or features that say more about the "
                "target.",
                scores=scores,
            )
        )
    return scores
