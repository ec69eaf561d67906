"""The checks of the lesson "A language model"."""

from importlib import import_module
from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, as_function, call, exercise, expect, tr


@exercise
def targets(answer: Any) -> str:
    if isinstance(answer, list | tuple) and any(isinstance(part, str) for part in answer):
        raise Mistake("Targets are ids, like the inputs. `<e>` has one too.")
    expect(
        answer,
        [40, 12, 1],
        ([7, 40, 12], "Those are the inputs. A target is the word that comes next."),
        ([40, 12], "Three inputs need three targets. What comes after the last word?"),
        ([40, 12, 0], "0 is `<unk>`. The end of a sentence, `<e>`, has another id."),
        ([7, 40, 12, 1], "The first word is never a target, since nothing comes before it."),
        otherwise="Write a list with, for each of the three words, the id that follows it.",
    )
    return "The targets are the inputs moved along by one, with `<e>` at the end."


@exercise
def perplexity(answer: Any) -> str:
    expect(
        answer,
        4,
        (5, "That is the plain mean of 2 and 8. Take the mean of their logarithms."),
        (3.2, "That is 1 over the mean probability. Take logarithms before the mean."),
        (16, "That comes from the sum of the two surprises. Perplexity uses their mean."),
        (np.log(4), "That is the mean surprise. Perplexity is e to that power."),
        (0.25, "Check the sign: a surprise is −ln p, which is positive."),
        otherwise="The surprises are ln 2 and ln 8. Take their mean, and raise e to it.",
    )
    return "√(2 × 8) = 4. The model is as unsure as if it chose among four words each time."


@exercise
def note_error(handler: Any) -> str:
    event = import_module("paddle.v2").event  # the student's own, whose classes they test for
    errors: list[Any] = []

    def tell(happening: Any) -> list[Any]:
        handler(happening, errors)
        return errors

    as_function(handler)
    name = "classification_error_evaluator"
    try:
        for number, error in enumerate([0.8, 0.7]):
            call(tell, event.BeginPass(number))
            call(tell, event.EndIteration(number, 0, 50.0, {name: 0.9}))
            call(tell, event.EndPass(number, {name: error}))
    except AttributeError as lack:
        if lack.name not in ("cost", "metrics"):
            raise
        raise Mistake(
            "Only an EndIteration has a `cost`, and a BeginPass has no `metrics`."
        ) from None
    if not errors:
        raise Mistake("Nothing was appended. Test `isinstance(event, paddle.event.EndPass)`.")
    if any(isinstance(noted, dict) for noted in errors):
        raise Mistake(tr("`metrics` is a dictionary. Take {name!r} out of it.", name=name))
    expect(
        errors,
        [0.8, 0.7],
        ([0.9, 0.9], "Those are the errors of single batches. Wait for the end of the epoch."),
        ([0.9, 0.8, 0.9, 0.7], "That appends the batches as well. Only an EndPass should count."),
        otherwise="Test the event with `isinstance`, and append one number for each epoch.",
    )
    return "Every event comes to the one handler, which selects those that it needs."
