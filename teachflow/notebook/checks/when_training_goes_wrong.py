"""The hidden settings and the checks of the lesson "When training goes wrong"."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.errors import ShapeError
from teachflow.core.tensor import Tensor
from teachflow.data.datasets import Samples, fashion_mnist
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting, tr

DIAGNOSES = (
    "rate too high", "rate too low", "vanishing gradients", "dead units", "bad data", "overfitting",
)  # fmt: skip
BLACK_PICTURE = 2617


def patient(letter: str) -> dict[str, Any]:
    """The settings of the run with this letter."""
    x, y = fashion_mnist()
    with_black = x.copy()
    with_black[BLACK_PICTURE] = 0
    settings: dict[str, dict[str, Any]] = {
        "A": {"rate": 1.5, "activation": ops.tanh},
        "B": {"depth": 8, "activation": ops.sigmoid},
        "C": {"bias": -2.0},
        "D": {"data": Samples(with_black, y)},
        "E": {"data": Samples(x[:100], y[:100]), "steps": 600},
    }
    return settings[letter]


def _diagnose(answer: Any, right: str, hints: dict[str, str], otherwise: str) -> None:
    words = " ".join(str(answer).lower().split()).removeprefix("learning ")
    named = [name for name in DIAGNOSES if words in (name, name.removesuffix("s"))]
    if not named:
        raise Mistake(
            tr("Give one of these, in quotes: {diagnoses}.", diagnoses=", ".join(DIAGNOSES))
        )
    if named != [right]:
        raise Mistake(hints.get(named[0], otherwise))


@exercise
def patient_a(answer: Any) -> str:
    hints = {
        "rate too low": "A low rate gives a smooth, slow fall. This loss rises above its start.",
        "vanishing gradients": "These gradients are not far from the normal run's, or larger.",
        "dead units": "A dead unit's weights do not change. Look at how much these do.",
        "overfitting": "Then the training loss would be low. Here both losses are high.",
    }
    _diagnose(answer, "rate too high", hints, "Compare update ÷ weight with the normal run's.")
    return "Each step changes the last layer by about a quarter, which is far too much."


@exercise
def patient_b(answer: Any) -> str:
    hints = {
        "rate too low": "The last layer's updates are normal. Only the others are small.",
        "rate too high": "Then the updates would be large. Read the lowest ones.",
        "dead units": "A dead unit's gradient is exactly 0. These are small, but not 0.",
        "overfitting": "It has not even learned the training pictures.",
    }
    otherwise = "Read the gradient sizes from the last layer to the first."
    _diagnose(answer, "vanishing gradients", hints, otherwise)
    return "Each layer makes the gradient smaller, so the first layers hardly change."


@exercise
def patient_c(answer: Any) -> str:
    hints = {
        "vanishing gradients": "Those shrink layer by layer. These are exactly 0. Why?",
        "rate too low": "No rate would help: any rate times a gradient of 0 is 0.",
        "rate too high": "That can cause this, but this loss is flat from the first step.",
        "overfitting": "It has not even learned the training pictures.",
    }
    _diagnose(answer, "dead units", hints, "Look at the bottom panel.")
    return "Every unit of layer 2 gives 0 for every picture, so no gradient gets past it."


@exercise
def culprit(answer: Any) -> str:
    expect(
        answer,
        BLACK_PICTURE,
        (17, "That is its row in the batch. Add the pictures of the batches before it."),
        (53, "That is the step. Each step takes 50 pictures."),
        (2667, "Step 53 has only 52 whole batches before it."),
        (2567, "The curve ends at step 52, which went well. It is the next batch that fails."),
        (2600, "That is the first picture of the right batch. The error also gives the row."),
        (2616, "The row in the error counts from 0 already."),
        (2618, "Count from 0, as the error does."),
        otherwise="Each step takes the next 50 pictures. The error gives the row in that batch.",
    )
    return "52 batches of 50, and then row 17."


@exercise
def brighten(function: Any) -> str:
    pictures = np.array([[0.1, 0.5, 0.25, 0], [0, 0, 0, 0], [0.02, 0.01, 0, 0]], "float32")
    with hinting(ShapeError, "", "The divisor needs the shape [pictures, 1]. Use `keepdims=True`."):
        result = np.asarray(call(function, Tensor(pictures)))
    if result.shape == pictures.shape and not np.isfinite(result).all():
        raise Mistake("A black picture still gives 0 / 0. Keep the divisor above 0.")
    right = [[0.2, 1, 0.5, 0], [0, 0, 0, 0], [1, 0.5, 0, 0]]
    expect(
        result.round(2),  # what is added to the divisor may show in the third digit
        right,
        (pictures, "That is safe, but nothing gets brighter. Is your divisor always 1?"),
        (pictures / 0.5, "That divides by the brightest pixel of the whole batch. Use axis=1."),
        otherwise="Black should stay 0, and each other picture's brightest pixel should become 1. "
        "Keep whatever you add to the divisor tiny.",
    )
    return "A black picture stays black, and the others are scaled as before."


@exercise
def patient_e(answer: Any) -> str:
    hints = {
        "rate too high": "Then the training loss would be high too, and it is nearly 0.",
        "rate too low": "The training loss has gone as low as it can. Which loss has not?",
        "vanishing gradients": "Then the training loss would stay high, and it is nearly 0.",
        "dead units": "With dead units, the training loss would not fall to nearly 0.",
        "bad data": "No picture is wrong. Are there enough of them?",
    }
    _diagnose(answer, "overfitting", hints, "Compare the two losses.")
    return "The loss keeps falling on the training pictures, and rises on the others."
