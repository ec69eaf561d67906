"""Places where a plausible Keras would give other numbers than the real one, and say nothing."""

import glob

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K
from tensorflow.keras import layers, metrics

X = np.float32(np.random.RandomState(0).randn(8, 3))


def pin(model):
    model.set_weights([np.random.RandomState(n).randn(*w.shape) for n, w in enumerate(model.weights)])
    return model


def case_binary_accuracy_counts_flat_predictions_one_by_one():
    uneven, y, p = metrics.BinaryAccuracy(), np.float32([1, 0, 1]), np.float32([0.9, 0.9, 0.9])
    uneven(y, p), uneven(y[:1], 1 - p[:1])
    weighted = metrics.BinaryAccuracy()(y, p, sample_weight=np.float32([1, 5, 1]))
    return [uneven.result().numpy(), weighted.numpy(), metrics.binary_accuracy(y[None], p[None]).numpy()]


def case_cosine_similarity_has_the_other_sign_as_a_metric():
    model = pin(keras.Sequential([keras.Input((3,)), layers.Dense(3)]))
    model.compile("sgd", "cosine_similarity", metrics=["cosine_similarity"])
    return np.float32(model.evaluate(X, X, verbose=0))


def case_the_order_of_the_scores_of_two_outputs():
    x = keras.Input((3,))
    model = pin(keras.Model(x, [layers.Dense(1, name=name)(x) for name in "ba"]))
    model.compile("sgd", ["mse", "mae"], metrics=["mae", "mse"])
    return np.float32(model.evaluate(X, [X[:, :1], X[:, 1:2]], verbose=0))


def case_a_setting_changes_between_steps():
    results = []
    for optimizer, name in [(keras.optimizers.SGD(0.1, 0.9), "momentum"), (keras.optimizers.Adam(0.1), "beta_1")]:
        w = tf.Variable(1.0)
        optimizer.apply_gradients([(tf.constant(1.0), w)])
        setattr(optimizer, name, 0.1)
        optimizer.apply_gradients([(tf.constant(3.0), w)])
        results.append(w.numpy())
    return results


def case_an_inner_layer_freezes_the_variables_that_it_holds():
    class Scale(layers.Layer):
        def __init__(self):
            super().__init__()
            self.factor = keras.Variable(1.0)

        def call(self, x):
            return x * self.factor

    model = keras.Sequential([keras.Input((3,)), Scale(), layers.Dense(1)])
    model.layers[0].trainable = False
    return [len(model.trainable_weights), len(model.non_trainable_weights)]


def case_the_backend_makes_floats_and_multiplies_as_numpy_does():
    x = tf.constant(X.reshape(2, 4, 3))
    return [
        K.constant([1, 2]).numpy(),
        K.variable(np.ones(2)).numpy(),
        K.dot(x, tf.transpose(x, [0, 2, 1])).numpy(),
        keras.ops.sum(x > 0).numpy(),
    ]


def case_a_mask_ends_at_time_distributed():
    row = [layers.Embedding(4, 2, mask_zero=True), layers.TimeDistributed(layers.Dense(2)), layers.GRU(2)]
    return pin(keras.Sequential([keras.Input((3,)), *row]))(np.array([[1, 2, 0], [3, 0, 0]])).numpy()


def saved():
    return sorted({name.split(".")[0] for name in glob.glob("*-[0-9]*")})


def case_a_manager_spares_the_checkpoints_of_another():
    checkpoint = tf.train.Checkpoint(w=tf.Variable(1.0))
    usual, best = (tf.train.CheckpointManager(checkpoint, ".", 1, checkpoint_name=name) for name in ("ckpt", "best"))
    best.save(), usual.save(), usual.save()
    return [saved(), best.latest_checkpoint, usual.checkpoints]


def case_a_manager_spares_what_was_saved_by_hand():
    checkpoint = tf.train.Checkpoint(w=tf.Variable(1.0))
    checkpoint.save("./ckpt"), checkpoint.save("./ckpt")
    tf.train.CheckpointManager(checkpoint, ".", 1).save()
    return saved()
