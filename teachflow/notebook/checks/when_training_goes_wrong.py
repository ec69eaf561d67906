"""The patients and the checks of the lesson "When training goes wrong". They give it all away."""

from typing import Any

import numpy as np

from teachflow import ops
from teachflow.core.tensor import Tensor
from teachflow.data.datasets import Samples, fashion_mnist
from teachflow.notebook.exercises import Mistake, call, exercise, expect

DIAGNOSES = (
    "rate too high", "rate too low", "vanishing gradients", "dead units", "bad data", "overfitting",
)  # fmt: skip
BLACK_PICTURE = 2617


def patient(letter: str) -> dict[str, Any]:
    """The settings that make this patient ill."""
    x, y = fashion_mnist()
    spoilt = x.copy()
    spoilt[BLACK_PICTURE] = 0
    patients: dict[str, dict[str, Any]] = {
        "A": {"rate": 1.5, "activation": ops.tanh},
        "B": {"depth": 8, "activation": ops.sigmoid},
        "C": {"bias": -2.0},
        "D": {"data": Samples(spoilt, y)},
        "E": {"data": Samples(x[:100], y[:100]), "steps": 600},
    }
    return patients[letter]


def _diagnose(answer: Any, right: str, hints: dict[str, str], otherwise: str) -> None:
    words = " ".join(answer.lower().split()) if isinstance(answer, str) else None
    if words not in DIAGNOSES:
        raise Mistake(f"Give one of these, in quotes: {', '.join(DIAGNOSES)}.")
    if words != right:
        raise Mistake(hints.get(words, otherwise))


@exercise
def patient_a(answer: Any) -> str:
    hints = {
        "rate too low": "A low rate gives a smooth, slow fall. This loss rises above its start.",
        "vanishing gradients": "These gradients are not far from the healthy run's, or larger.",
        "dead units": "A dead unit does not move. Look at how far these weights move.",
        "overfitting": "Then the training loss would be low. Here both losses are high.",
    }
    _diagnose(answer, "rate too high", hints, "Compare update ÷ weight with the healthy run's.")
    return "Each step changes the last layer by about a quarter, and leaps across the valley."


@exercise
def patient_b(answer: Any) -> str:
    hints = {
        "rate too low": "The last layer moves as fast as a healthy one. Only the others crawl.",
        "rate too high": "Then the updates would be large. Read the lowest ones.",
        "dead units": "A dead unit's gradient is exactly 0. These are small, but they are there.",
        "overfitting": "It has not even learnt the training pictures.",
    }
    otherwise = "Read the gradient sizes from the last layer to the first."
    _diagnose(answer, "vanishing gradients", hints, otherwise)
    return "The gradient shrinks at every layer on its way back, so the first layers barely move."


@exercise
def patient_c(answer: Any) -> str:
    hints = {
        "vanishing gradients": "Those shrink layer by layer. These are exactly 0. Why?",
        "rate too low": "No rate would help: any rate times a gradient of 0 is 0.",
        "rate too high": "That can lead here, but this loss never jumps. It is stuck at once.",
        "overfitting": "It has not even learnt the training pictures.",
    }
    _diagnose(answer, "dead units", hints, "Look at the bottom panel.")
    return "No unit of layer 2 fires for any picture, so nothing passes it in either direction."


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
    pictures = np.array([[0.1, 0.5, 0.25], [0, 0, 0], [0.02, 0.01, 0]], "float32")
    result = np.asarray(call(function, Tensor(pictures)))
    if result.shape == pictures.shape and not np.isfinite(result).all():
        raise Mistake("A black picture still gives 0 / 0. Keep the divisor above 0.")
    right = [[0.2, 1, 0.5], [0, 0, 0], [1, 0.5, 0]]
    expect(
        result.round(2),  # what is added to the divisor may show in the third digit
        right,
        (pictures, "That is safe, but nothing gets brighter. Is your divisor always 1?"),
        (pictures / 0.5, "That divides by the brightest pixel of the whole batch. Use axis=1."),
        otherwise="Black should stay 0, and each other picture's brightest pixel should become 1. "
        "Keep whatever you add to the divisor tiny.",
    )
    return "Black stays black, and the other pictures hardly notice."


@exercise
def patient_e(answer: Any) -> str:
    hints = {
        "rate too high": "Then the training loss would suffer too, and it is nearly 0.",
        "rate too low": "The training loss has gone as low as it can. Which loss has not?",
        "vanishing gradients": "Then the training loss would be stuck, and it is nearly 0.",
        "dead units": "A dead network learns nothing. This one has learnt something very well.",
        "bad data": "The pictures are sound, though something else about them may be lacking.",
    }
    _diagnose(answer, "overfitting", hints, "Compare the two losses.")
    return "It gets ever better on the pictures that it has seen, and worse on the others."
