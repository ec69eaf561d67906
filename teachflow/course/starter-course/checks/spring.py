"""The checks of 01_spring.ipynb. Students get this file, and can read it."""

import numpy as np

from teachflow.notebook.exercises import call, exercise, expect


@exercise
def prediction(answer):
    expect(answer, 7, (5.5, "That is the sum."), otherwise="Multiply the mass by `w`.")
    return "The model predicts 7 cm."


@exercise(points=2)
def loss(function):
    expect(
        call(function, np.array([1.0, 2.0]), np.array([0.0, 5.0])),
        5,
        (10, "That is the sum of the squared errors. Take their mean."),
        otherwise="Subtract, square, and take the mean.",
    )
    return "The errors 1 and -3 give (1 + 9) / 2 = 5."
