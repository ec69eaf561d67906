"""The checks of the lesson "Inside Keras's fit"."""

from typing import Any

import numpy as np

from teachflow.core.journal import undone
from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras
from teachflow.dialects.tensorflow.keras.layers._core import Input
from teachflow.dialects.tensorflow.keras.models import Sequential
from teachflow.notebook.exercises import Mistake, call, exercise, expect, hinting


@exercise
def second_kernel(answer: Any) -> str:
    expect(
        answer,
        2.05,
        (1.8, "That is the kernel after the first step. Take one more."),
        (2.6, "The gradient is no longer −8. Compute it from the new errors."),
        (1.55, "Subtract the gradient times the rate. The gradient is negative."),
        (2.3, "The loss is a mean, so divide the sum by the 2 samples."),
        (2.2, "The bias has changed too. The predictions are 1.8x + 0.5."),
        (1.925, "The derivative of error² is 2 × error."),
        (1.96, "For the kernel, multiply each error by its x."),
        (-2.5, "That is the gradient. Now update the kernel with it."),
        otherwise="Start with the predictions, 1.8x + 0.5, and subtract y to get the errors.",
    )
    return "The errors are −0.7 and −0.9, so the gradient is −2.5, and 1.8 + 0.25 = 2.05."


@exercise
def step_count(answer: Any) -> str:
    expect(
        answer,
        65,
        (13, "That is one epoch. There are five."),
        (60, "The 32 samples that are left over make a last, smaller batch."),
        (62.5, "There is no half step: the samples that are left over make a whole one."),
        (80, "The validation samples are not trained on. Set them aside first."),
        (85, "Validation only measures. It updates no weight."),
        (5, "The weights are updated after each batch, and not only after each epoch."),
        otherwise="Count the training samples, then the batches that they make, then the epochs.",
    )
    return "800 samples make 12 full batches and one of 32. That is 13 steps in each of 5 epochs."


@exercise
def own_step(step: Any) -> str:
    x, y = tf.constant([[1.0], [2.0]]), tf.constant([[3.0], [5.0]])
    modes = []

    def note_mode(inputs: Any, training: Any = None) -> Any:
        modes.append(training)
        return inputs

    dense = keras.layers.Dense(1, kernel_initializer="ones")
    model = Sequential([Input((1,)), dense, keras.layers.Lambda(note_mode)])
    hint = "Compute the loss inside the `with` block, with `model(...)` and not with `predict`."
    with hinting(ValueError, "No gradients", hint):
        loss = call(step, model, keras.optimizers.SGD(0.1), x, y)
    if model.optimizer:
        raise Mistake("Use no `compile` and no `fit`. Take the step with the tape yourself.")
    expect(
        [weight.item() for weight in model.get_weights()],
        [1.8, 0.5],
        ([1, 0], "No weight has changed. Pass the gradients to `optimizer.apply_gradients`."),
        ([2.6, 1], "The step is twice too long. Use `tf.reduce_mean`, so that the loss is a mean."),
        ([1.8, 0], "The bias has not changed. Use all of `model.trainable_weights`."),
        otherwise="The loss is the mean of (prediction − y)². Apply its gradients once.",
    )
    expect(loss, 6.5, otherwise="The weights are right. Return the loss that the tape recorded.")
    if not any(modes):
        raise Mistake("Call `model(x, training=True)`. Otherwise dropout would stay off.")
    return "Your function takes the same step as `fit`."


@exercise
def compiled(prepare: Any) -> str:
    with undone():  # the student's random stream stays put
        model = Sequential([Input((3,)), keras.layers.Dense(3)])
    model.set_weights([np.eye(3), np.zeros(3)])
    call(prepare, model)
    if model.optimizer is None:
        raise Mistake("Call `model.compile(...)` on the model that your function is given.")
    if model.loss is None:
        raise Mistake("Give `compile` a `loss`.")
    scores, labels = np.log([[6, 2, 2], [2, 2, 6]]), np.array([0, 1])
    hint = "The labels are class numbers, so use the sparse categorical cross-entropy."
    with hinting(ValueError, "cannot pair", hint):
        logs = model.evaluate(scores, labels, verbose=0, return_dict=True)
    expect(
        logs.pop("loss"),
        -np.log([0.6, 0.2]).mean(),
        otherwise="The model gives scores, and not probabilities. Use the class of the sparse "
        "cross-entropy, in `keras.losses`, with `from_logits=True`.",
    )
    if not isinstance(model.optimizer, keras.optimizers.Adam):
        raise Mistake("The loss is right. Now make the optimizer Adam.")
    if 0.5 not in logs.values():
        raise Mistake('Add `metrics=["accuracy"]`.')
    return "With `from_logits=True`, the loss applies softmax to the scores itself."
