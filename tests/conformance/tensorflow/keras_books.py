"""Small names that books use when they write a layer of their own, or a self-normalizing network."""

import numpy as np
import tensorflow as tf
from tensorflow import keras


def case_initializers_under_their_tensorflow_names():
    layer = keras.layers.Layer()
    kinds = tf.zeros_initializer(), tf.ones_initializer(), tf.constant_initializer(0.5)
    fixed = [layer.add_weight(shape=[2], initializer=kind).numpy() for kind in kinds]
    normal = tf.random_normal_initializer(1.0, 0.02)(shape=(100, 100), dtype="float32").numpy()
    uniform = tf.random_uniform_initializer()(shape=(100, 100)).numpy()
    return fixed + [np.round([normal.mean(), normal.std(), uniform.min(), uniform.max()], 2)]


def case_moments():
    x = tf.constant([[1.0, 2.0, 6.0], [0.0, 0.0, 3.0]])
    found = *tf.nn.moments(x, axes=-1, keepdims=True), *tf.nn.moments(x, [0, 1])
    return [y.numpy() for y in found]


def case_alpha_dropout_gives_a_kept_and_a_dropped_value():
    layer, x = keras.layers.AlphaDropout(0.2), np.full((100, 100), 0.5, "float32")
    values, counts = np.unique(layer(x, training=True), return_counts=True)
    return [values, np.round(counts / x.size, 1), np.unique(layer(x))]


def case_output_names():
    x = keras.Input((2,))
    return keras.Model(x, [keras.layers.Dense(1, name=name)(x) for name in "ba"]).output_names
