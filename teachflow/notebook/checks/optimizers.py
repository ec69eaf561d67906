"""The checks of the lesson "Comparing optimizers"."""

from typing import Any

from teachflow.notebook.exercises import Mistake, call, exercise, expect


@exercise
def momentum_step(function: Any) -> str:
    answer = call(function, 1.0, -20.0, -10.0, 0.01)
    if not isinstance(answer, list | tuple) or len(answer) != 2:
        raise Mistake("Return two things: the new `w`, and the new velocity.")
    w, velocity = answer
    expect(
        velocity,
        -28,
        (1.28, "Return `w` first, and the velocity second."),
        (-20, "That is the old velocity. Return the new one, which the next step will need."),
        (-30, "That keeps all of the old velocity. Keep only 0.9 of the old one."),
        (-29, "The 0.9 belongs to the old velocity, and not to the gradient."),
        (-19, "That is a weighted average. Here the whole gradient is added."),
        (-8, "Add the gradient to the velocity. The minus sign comes later, in the step."),
        otherwise="A velocity of −20 and a gradient of −10 should give a velocity of −28.",
    )
    expect(
        w,
        1.28,
        (1.2, "You stepped with the old velocity. Update it first."),
        (1.1, "You stepped with the gradient, as SGD does. Step with the new velocity."),
        (0.72, "That raises the loss. Subtract the step."),
        (29, "Multiply the velocity by the learning rate."),
        otherwise="The velocity is right. Subtract `rate` times it from `w`.",
    )
    expect(
        call(function, 3.0, 10.0, 1.0, 0.5),
        [-2, 10],
        otherwise="That works only for some numbers. Use all four arguments, `rate` too.",
    )
    return "With a constant gradient this velocity grows until it is ten times the gradient."


@exercise
def scaled_loss(sgd: Any, adam: Any) -> str:
    expect(
        sgd,
        15,
        (0.15, "A loss 100 times as large has gradients 100 times as large, and SGD follows them."),
        (16, "That is where SGD ends. How far did it move?"),
        (-15, "The gradient is negative, so `w` goes up. Give the distance."),
        (1500, "That is the size of the gradient. SGD multiplies it by the learning rate."),
        otherwise="SGD moves by the learning rate times the gradient, which is now −1500.",
    )
    expect(
        adam,
        0.01,
        (1, "Adam divides the gradient by its typical size, and that has grown 100 times too."),
        (1.01, "That is where Adam ends. How far did it move?"),
        (0.1, "The root undoes the square, so the divisor grows 100 times, not 10."),
        otherwise="SGD is right. For Adam, what becomes of gradient / √(gradient²)?",
    )
    return "SGD's step is 100 times as long, and Adam's is unchanged."


@exercise
def schedule(boundaries: Any, values: Any) -> str:
    if not isinstance(boundaries, list | tuple) or not isinstance(values, list | tuple):
        raise Mistake("`boundaries` and `values` are both lists, even with one number in them.")
    expect(
        boundaries,
        [420],
        ([7], "A schedule counts steps, and not epochs. How many steps make an epoch?"),
        ([21000], "That counts samples. One step takes a batch of 50."),
        ([350], "50 is the size of a batch. How many batches make an epoch?"),
        ([0, 420], "List only the steps at which the rate changes, without the start."),
        ([420, 600], "List only the steps at which the rate changes, without the end."),
        otherwise="The rate changes once, after 7 epochs of 3000 / 50 steps each.",
    )
    expect(
        values,
        [0.005, 0.0005],
        ([0.0005, 0.005], "The large rate comes first."),
        ([0.005, 0.1], "The values are the rates themselves, and not factors."),
        ([0.0005], "Give the rate before the boundary too."),
        otherwise="One boundary makes two intervals. Give the rate for each: 0.005, then a tenth.",
    )
    return "An epoch is 60 steps, so the rate drops at step 420. Lesson 36 uses this schedule."
