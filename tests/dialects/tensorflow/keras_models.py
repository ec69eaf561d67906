"""Models for the exchange of files with the real Keras.

With the real one installed, `python keras_models.py write DIR` makes the files in `keras_files/`,
and `python keras_models.py read DIR` checks files that teachflow wrote.
"""

import json
import sys
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers


def numbers(*shape):
    return np.random.RandomState(0).randn(*shape).astype(np.float32)


@keras.utils.register_keras_serializable()
class Net(keras.Model):
    def __init__(self, width, **kwargs):
        super().__init__(**kwargs)
        self.blocks = [layers.Dense(width, "tanh"), layers.Dense(width)]
        self.head, self.top = layers.LayerNormalization(), layers.Dense(1)

    def get_config(self):
        return {**super().get_config(), "width": self.blocks[0].units}

    def call(self, x):
        return self.top(self.head(self.blocks[1](self.blocks[0](x))))


def pictures():
    model = keras.Sequential([
        keras.Input((4, 4, 1)), layers.RandomZoom((0.1, 0.1)), layers.Rescaling(0.5),
        layers.Conv2D(2, 2, kernel_regularizer="l2"), layers.BatchNormalization(),
        layers.LeakyReLU(), layers.MaxPooling2D(), layers.Conv2DTranspose(1, 2),
        layers.Flatten(), layers.Dense(3, "softmax"),
    ])  # fmt: skip
    rate = keras.optimizers.schedules.ExponentialDecay(0.1, 2, 0.5)
    loss = keras.losses.SparseCategoricalCrossentropy()
    model.compile(keras.optimizers.Adam(rate), loss, metrics=["accuracy"])
    return model, numbers(6, 4, 4, 1), np.arange(6) % 3


def branches():
    words = keras.Input((None,), dtype="int32", name="words")
    x = layers.Embedding(5, 2, mask_zero=True)(words)
    x = layers.Bidirectional(layers.GRU(1))(layers.MultiHeadAttention(1, 2)(x, x))
    shared, inner = layers.Dense(2), keras.Input((2,))
    head = keras.Model(inner, layers.Dense(1)(inner))
    model = keras.Model(words, head(layers.Add()([shared(shared(x) * 2), x[:, ::-1]])))
    model.compile(keras.optimizers.RMSprop(0.05, momentum=0.5), "mse", metrics=["mae"])
    return model, np.arange(12).reshape(4, 3) % 5, numbers(4)


def texts():
    x = tf.constant([["a good film"], ["a bad, bad film"], ["good"]])
    words, scale = layers.TextVectorization(output_mode="tf_idf"), layers.Normalization()
    words.adapt(x)
    scale.adapt(words(x))
    model = keras.Sequential([keras.Input((1,), dtype="string"), words, scale, layers.Dense(1)])
    model.compile("nadam", keras.losses.BinaryCrossentropy(from_logits=True))
    return model, x, np.array([1, 0, 1])


def subclass():
    model = Net(3)
    model.compile(keras.optimizers.SGD(0.1, 0.9), "mae")
    return model, numbers(4, 2), numbers(4)


FILES = {
    "pictures.keras": pictures, "branches.keras": branches, "texts.keras": texts,
    "subclass.keras": subclass, "subclass.weights.h5": subclass, "pictures.h5": pictures,
}  # fmt: skip


def answers(model, x, y):
    """The predictions now, and after a step that depends on the optimizer's memory."""
    before = model.predict(x, verbose=0)
    model.train_on_batch(x, y)
    return [before.tolist(), model.predict(x, verbose=0).tolist()]


def write(folder):
    expected = {}
    for name, make in FILES.items():
        model, x, y = make()
        model.fit(x, y, epochs=2, verbose=0)
        (model.save_weights if "weights" in name else model.save)(folder / name)
        expected[name] = answers(model, x, y)
    (folder / "answers.json").write_text(json.dumps(expected) + "\n")


def check(folder, name, steps=2):
    model, x, y = FILES[name]()
    if "weights" in name:
        model.fit(x, y, verbose=0)
        model.load_weights(folder / name)
    else:
        model = keras.models.load_model(folder / name, compile=steps > 1)
    expected = json.loads((folder / "answers.json").read_text())[name]
    found = answers(model, x, y) if steps > 1 else [model.predict(x, verbose=0)]
    np.testing.assert_allclose(found, expected[:steps], rtol=1e-4, atol=1e-4, err_msg=name)


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    if sys.argv[1] == "write":
        write(folder)
    else:
        for name in FILES:  # the real Keras 3 leaves the optimizer's memory in an older file
            check(folder, name, steps=1 if name == "pictures.h5" else 2)
            print(name, "agrees")
