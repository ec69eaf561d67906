"""In marking, these replace the checks of the same names. Students never get this folder."""

import numpy as np

from teachflow.notebook.exercises import call, exercise, expect


@exercise
def loss(function):
    predicted, measured = np.random.default_rng(0).normal(size=(2, 20))
    expect(
        call(function, predicted, measured),
        np.square(predicted - measured).mean(),
        otherwise="It must give the mean squared error of any two arrays.",
    )
    return "It is right for other arrays too."
