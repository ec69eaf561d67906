"""The checks of the lesson "Predicting the next token"."""

from typing import Any

import numpy as np

from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def perplexity(function: Any) -> str:
    for p in (np.array([0.5, 0.125, 0.01]), np.array([[0.2, 0.1], [0.9, 0.3]])):
        surprise = -np.log(p)
        expect(
            call(function, p.copy()),
            np.exp(surprise.mean()),
            (surprise.mean(), "That is the cross-entropy. Raise e to that power."),
            (np.exp(-surprise.mean()), "The surprise has a minus sign: it is −ln p."),
            (np.exp(surprise.sum()), "Take the mean of the surprises, and not their sum."),
            (1 / p.mean(), "Take the logarithms first, and the mean after that."),
            otherwise="Take −ln of each probability, then the mean of them all, and then `np.exp`.",
        )
    return "A model that always gives the true token a probability of 1/k has a perplexity of k."


@exercise
def probabilities(function: Any) -> str:
    logits = np.array([1.0, 3.0, 2.0])

    def softmax(z: Any) -> Any:
        return np.exp(z - z.max()) / np.exp(z - z.max()).sum()

    for temperature in (2.0, 0.5, 0.001):
        result = call(function, logits.copy(), temperature)
        if np.isnan(result).any():
            raise Mistake("The powers became too large. Subtract the largest logit from them all.")
        expect(
            result,
            softmax(logits / temperature),
            (softmax(logits), "The temperature has no effect yet."),
            (softmax(logits * temperature), "Divide the logits by the temperature."),
            (softmax(logits) / temperature, "Divide before the softmax, and not after it."),
            otherwise="The result must add up to 1: divide the powers by their sum.",
        )
    return "A lower temperature gives more of the probability to the likeliest token."


@exercise
def greedy(function: Any) -> str:
    def next_token(ids: Any) -> Any:
        """The likeliest token depends on the whole text."""
        return np.roll([0.4, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1], sum(ids))

    prompt = [1, 2]
    result = call(function, next_token, prompt, 3)
    if prompt != [1, 2]:
        raise Mistake("Your function changed the list that it was given. Start with `list(ids)`.")
    expect(
        result,
        [1, 2, 3, 6, 5],
        ([3, 6, 5], "Those are the new ids. Return the given ones too."),
        ([1, 2, 3, 3, 3], "Ask again in each step, with the new token added to the text."),
        ([1, 2, 2, 2, 2], "Give `next_token` the whole text, and not only its last token."),
        otherwise="`count` times, append the position of the largest probability, its `argmax`.",
    )
    return "Each new token is a part of the next input."
