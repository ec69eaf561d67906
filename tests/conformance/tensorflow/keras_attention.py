"""Keras's attention and layer normalization: masks, settings, and a transformer's block."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers


def numbers(*shape, seed=0):
    return np.float32(np.random.RandomState(seed).randn(*shape))


def pin(layer):
    for index, weight in enumerate(layer.trainable_weights):
        weight.assign(0.4 * numbers(*weight.shape, seed=index + 1))
    return layer


def probe(layer, *inputs, **keywords):
    """The results, and the gradients of their weighted sum, which also tell the weights' shapes."""
    inputs = tf.nest.map_structure(tf.constant, inputs)
    layer(*inputs, **keywords)
    sources = pin(layer).trainable_weights
    with tf.GradientTape() as tape:
        results = tf.nest.flatten(layer(*inputs, **keywords))
        total = sum(tf.reduce_sum(y * numbers(*y.shape, seed=9)) for y in results)
    slopes = tape.gradient(total, sources) if sources else []
    return [y.numpy() for y in results] + [tf.convert_to_tensor(g).numpy() for g in slopes]


STEPS, OTHER = numbers(2, 3, 2), numbers(2, 4, 3, seed=5)
SOME = np.array([[[0, 0, 0, 0], [1, 0, 1, 1], [0, 1, 1, 0]]] * 2)  # one query may look nowhere


def case_a_query_that_may_look_nowhere():
    mask = tf.constant(SOME)
    return [
        probe(layers.MultiHeadAttention(2, 1), STEPS, OTHER, attention_mask=mask, use_causal_mask=True),
        probe(layers.MultiHeadAttention(2, 1), STEPS, OTHER, attention_mask=mask, return_attention_scores=True),
        probe(layers.MultiHeadAttention(2, 1, dropout=0.5), STEPS, OTHER, attention_mask=mask),
    ]


def case_masks_of_two_and_four_axes():
    masks = [SOME[0] == 0, numbers(2, 2, 3, 4) > -0.5]
    return [probe(layers.MultiHeadAttention(2, 1), STEPS, OTHER, attention_mask=tf.constant(x)) for x in masks]


def case_settings():
    return [
        probe(layers.MultiHeadAttention(2, 2, 1, use_bias=False, output_shape=(2, 2)), STEPS, OTHER, OTHER[..., :1]),
        probe(layers.MultiHeadAttention(1, 2), STEPS, OTHER, use_causal_mask=True),
        probe(layers.Attention(use_scale=True), [STEPS, OTHER, OTHER[..., :2]], use_causal_mask=True),
        probe(layers.LayerNormalization(center=False), OTHER),
        probe(layers.LayerNormalization(scale=False, epsilon=0.5), OTHER),
    ]


def case_a_transformer_block_trains():
    words = keras.Input((None,), dtype="int64")
    x = layers.Embedding(5, 4, mask_zero=True)(words)
    x = layers.LayerNormalization()(x + layers.MultiHeadAttention(2, 2)(x, x, use_causal_mask=True))
    model = pin(keras.Model(words, layers.Dense(1)(x[:, 1])))
    model.compile(keras.optimizers.SGD(0.05), "mse")
    ids = np.array([[1, 3, 2, 0], [2, 4, 0, 0]])
    losses = model.fit(ids, numbers(2, 1), epochs=3, shuffle=False, verbose=0).history["loss"]
    return losses, model.predict(ids[:, :3], verbose=0), model.count_params()
