"""The lesson on Keras: wrong answers with their hints, and its claims about its picture."""

from teachflow.dialects import tensorflow as tf
from teachflow.dialects.tensorflow import keras
from teachflow.notebook.checks.keras import compiled, own_step, second_kernel, step_count
from tests.lessons.test_notebooks import printed_after

FOR_SCORES = keras.losses.SparseCategoricalCrossentropy(from_logits=True)


def stepping(
    predict=lambda model, x: model(x, training=True),
    measure=lambda error: tf.reduce_mean(error**2),
    pick=slice(None),
    result=lambda loss: loss,
):
    def step(model, optimizer, x, y):
        with tf.GradientTape() as tape:
            loss = measure(predict(model, x) - y)
        if weights := model.trainable_weights[pick]:
            optimizer.apply(tape.gradient(loss, weights), weights)
        return result(loss)

    return step


def with_fit(model, optimizer, x, y):
    model.compile(optimizer, "mse")
    return model.fit(x, y, verbose=0).history["loss"][0]


def preparing(optimizer="adam", loss=FOR_SCORES, metrics=("accuracy",)):
    def prepare(model):
        model.compile(optimizer, loss, metrics=list(metrics))
        return model

    return prepare


WRONG = {
    second_kernel: [
        (1 + 0.1 * 8, "Take one more"),
        (1.8 + 0.1 * 8, "no longer"),
        (1.8 - 0.1 * 2.5, "is negative"),
        (1.8 + 0.1 * 2 * (0.7 + 0.9 * 2), "is a mean"),
        (1.8 + 0.1 * (1.2 + 1.4 * 2), "bias has changed"),
        (1.8 + 0.1 * (0.7 + 0.9 * 2) / 2, "2 × error"),
        (1.8 + 0.1 * (0.7 + 0.9), "by its x"),
        (-0.7 - 0.9 * 2, "That is the gradient"),
        (2, "Start with"),
    ],
    step_count: [
        (13, "one epoch"),
        (800 // 64 * 5, "smaller batch"),
        (800 / 64 * 5, "no half step"),
        (16 * 5, "aside first"),
        ((13 + 4) * 5, "only measures"),
        (5, "each batch"),
        (800 * 5, "Count the training samples"),
    ],
    own_step: [
        (stepping(pick=slice(0)), "No weight has changed"),
        (stepping(pick=slice(1)), "bias has not changed"),
        (stepping(measure=tf.square), "twice too long"),
        (stepping(measure=lambda error: tf.reduce_mean(abs(error))), "the mean of"),
        (stepping(lambda model, x: model.predict(x, verbose=0)), "not with `predict`"),
        (stepping(lambda model, x: model(x)), "training=True"),
        (stepping(result=lambda loss: 0), "Return the loss"),
        (stepping(result=lambda loss: None), "`return`"),
        (with_fit, "no `fit`"),
    ],
    compiled: [
        (lambda model: model, "Call `model.compile"),
        (preparing(loss=None), "a `loss`"),
        (preparing(loss=keras.losses.CategoricalCrossentropy(from_logits=True)), "class numbers"),
        (preparing(loss="sparse_categorical_crossentropy"), "from_logits=True"),
        (preparing("sgd"), "Adam"),
        (preparing(metrics=()), "metrics="),
    ],
}


def test_other_right_answers_pass():
    def by_hand(labels, scores):
        return tf.nn.sparse_softmax_cross_entropy_with_logits(tf.cast(labels, "int32"), scores)

    accuracy = keras.metrics.SparseCategoricalAccuracy()
    assert compiled(preparing(keras.optimizers.Adam(0.1), by_hand, [accuracy])).outcome == "Correct"
    assert own_step(stepping(result=float)).outcome == "Correct"


def test_the_classifier_overfits():
    code = """losses, held = history.history["loss"], history.history["val_loss"]
print(losses[-1] < 0.1, 2 < np.argmin(held) < 20, held[-1] > 1.1 * min(held))"""
    assert printed_after("keras", code).split() == ["True"] * 3
