"""The checks of the lesson "Classifying clothes"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def top_edges(answer: Any) -> str:
    weights = np.asarray(answer)
    if weights.shape != (3, 3) or weights.dtype.kind not in "iuf":
        raise Mistake("Write the filter as 3 rows of 3 numbers.")
    if not np.isfinite(weights).all():
        raise Mistake("Every weight must be a finite number.")
    if not np.isclose(weights.sum(), 0, atol=1e-6):
        raise Mistake("A uniform bright area should give 0, so the nine weights must add up to 0.")
    if not np.allclose(np.cumsum(weights.sum(axis=0)), 0, atol=1e-6):
        raise Mistake("This detects vertical edges. Make each column add up to 0.")
    # The edge can lie under the first row of the window, or under the second.
    responses = weights[1:].sum(), weights[2:].sum()
    if min(responses) < -1e-6:
        raise Mistake("This is negative where it is dark above and bright below. Swap the signs.")
    if max(responses) < 1e-6:
        raise Mistake("This gives 0 on the edge too. Add the bottom row, and subtract the top.")
    return "It subtracts what is above from what is below. Try it: `slide(clothes, top_edges)`."


@exercise
def shape(answer: Any) -> str:
    if not isinstance(answer, list | tuple) or len(answer) != 3:
        raise Mistake("Give three sizes: `[channels, height, width]`.")
    expect(
        answer,
        [6, 11, 11],
        ([6, 22, 22], "That is the shape after the convolution. Now pool it."),
        ([6, 14, 14], "The convolution shrinks the picture too: the window must fit inside."),
        ([6, 10, 10], "A window of 7 has 28 − 7 + 1 positions. Remember the + 1."),
        ([6, 10.5, 10.5], "A window of 7 has 28 − 7 + 1 positions. Remember the + 1."),
        ([1, 11, 11], "Each filter makes a channel of its own."),
        ([11, 11, 6], "The sizes are right. In Fluid the channels come first."),
        otherwise="Count the positions for a window of 7 in a row of 28, and then halve that.",
    )
    return (
        "The window has 22 positions each way, pooling halves that, and each filter is a channel."
    )


@exercise
def accuracy(function: Any) -> str:
    probabilities = np.array(
        [[0.7, 0.2, 0.1], [0.1, 0.5, 0.4], [0.2, 0.2, 0.6], [0.4, 0.35, 0.25], [0.1, 0.8, 0.1]]
    )
    expect(
        call(function, probabilities, np.array([[0], [2], [2], [0], [1]])),
        0.8,
        (4, "That is how many are right. Divide by the number of pictures."),
        (80, "That is a percentage. Return a fraction, between 0 and 1."),
        (0.2, "That is the fraction that is wrong."),
        (0, "None match. The guess is the class with the largest probability."),
        *[
            (
                wrong,
                "Your guesses have shape [5] and the labels [5, 1], so NumPy compared every "
                "guess with every label. Give the two the same shape first.",
            )
            for wrong in (8 / 25, 8 / 5)
        ],
        otherwise="Take `argmax` along each row, compare with the labels, and take the mean.",
    )
    return "Four of the check's five guesses were right. `layers.accuracy` does this in a Program."
