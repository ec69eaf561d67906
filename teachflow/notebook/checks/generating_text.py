"""The checks of the lesson "Generating text"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect, tr
from teachflow.text import Continuation


@exercise
def score(answer: Any) -> str:
    expect(
        np.round(answer, 2) if isinstance(answer, float | np.floating) else answer,
        -3.22,
        (0.04, "That is the probability. The score is its natural logarithm."),
        (3.22, "A probability is at most 1, so its logarithm is never above 0."),
        (-1.4, "That is the logarithm to base 10. Use `np.log`."),
        (-2.3, "That is the score of `again` alone. Add the score of `rains`."),
        (2.11, "The logarithms add. It is the probabilities that multiply."),
        (0.41, "Take the logarithm of each probability first, and add afterwards."),
        otherwise="Follow `after` from `it`, and add up ln p of the three words, to two decimals.",
    )
    return "ln 0.4 + ln 0.1 + ln 1 = −3.22. A word that is certain adds 0."


@exercise
def choose(function: Any) -> str:
    # Neither this order nor the alphabet's starts or ends with the best two, or the worst two.
    scores = {"late": -0.5, "cold": -2.5, "dark": -1.5, "so": -4.0}
    paths = [Continuation((word,), score) for word, score in scores.items()]
    for beam_size in (2, 3):
        kept = call(function, list(paths), beam_size)
        if not isinstance(kept, list | tuple) or not all(path in paths for path in kept):
            raise Mistake("Return a list of the paths themselves.")
        if len(kept) != beam_size:
            raise Mistake(
                tr(
                    "With a beam of {beam_size}, that keeps {count} paths.",
                    beam_size=beam_size,
                    count=len(kept),
                )
            )
        ranked = sorted(paths, key=lambda path: path.log_probability)
        if set(kept) == set(ranked[:beam_size]):
            raise Mistake("Those are the worst. Scores are negative, and the best is nearest 0.")
        if set(kept) in (set(sorted(paths)[:2]), set(sorted(paths)[2:])):
            raise Mistake("That sorts them by their words. Give `sorted` a `key`.")
        if set(kept) != set(ranked[-beam_size:]):
            raise Mistake("Sort the paths by their `log_probability` before you take any.")
    return "That is the whole step. A path that it drops is never extended again."


@exercise
def reweigh(function: Any) -> str:
    p = np.array([0.6, 0.3, 0.1])
    for temperature in (0.5, 3):
        weights = p ** (1 / temperature)
        expect(
            call(function, p.copy(), temperature),
            weights / weights.sum(),
            (weights, "Those no longer add up to 1. Divide them by their sum."),
            (p**temperature / (p**temperature).sum(), "The power is 1 / temperature."),
            (p, "Nothing changed. Dividing every p by one number cancels out; use a power."),
            (p / temperature, "The temperature goes into a power, p ** (1 / temperature)."),
            otherwise="Raise each p to the power 1 / temperature, then divide by the new sum.",
        )
    return "At a temperature of 0.5, the probabilities 60%, 30% and 10% become 78%, 20% and 2%."
